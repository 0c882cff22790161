//! The audio backend for real devices.

use std::{sync::Arc, time::Duration};

use cpal::{
    BufferSize, Device, Error, ErrorKind, FromSample, Host, SampleFormat, SizedSample, Stream,
    StreamConfig, SupportedBufferSize,
    traits::{DeviceTrait, HostTrait, StreamTrait},
};

use super::{AudioBackend, AudioStream, Mixer, Resampler, StreamStatus};

pub(super) struct CpalBackend;

impl AudioBackend for CpalBackend {
    fn get_default_device_id(&mut self) -> Option<String> {
        Some(find_default_device()?.id().ok()?.to_string())
    }

    fn open_stream(
        &mut self,
        mixer: &Mixer,
        period: Duration,
        status: Arc<StreamStatus>,
    ) -> Result<AudioStream, String> {
        let device = find_default_device().ok_or("there is no default output device")?;
        let stream = start_stream(&device, mixer, period, &status);
        Ok(Box::new(stream.map_err(|error| error.to_string())?))
    }
}

/// `cpal::default_host` is not used, because it panics on an invalid ALSA configuration.
fn find_default_device() -> Option<Device> {
    suppress_alsa_log();
    let mut hosts = cpal::available_hosts().into_iter().flat_map(cpal::host_from_id);
    hosts.find_map(|host: Host| host.default_output_device())
}

/// Redirects this thread's alsa-lib messages to a new buffer. By default each failed call writes
/// several lines to stderr.
fn suppress_alsa_log() {
    #[cfg(target_os = "linux")]
    drop(alsa::Output::local_error_handler());
}

fn start_stream(
    device: &Device,
    mixer: &Mixer,
    period: Duration,
    status: &Arc<StreamStatus>,
) -> Result<Stream, Error> {
    let supported = device.default_output_config()?;
    let build = match supported.sample_format() {
        SampleFormat::F32 => build_stream::<f32>,
        SampleFormat::F64 => build_stream::<f64>,
        SampleFormat::I8 => build_stream::<i8>,
        SampleFormat::I16 => build_stream::<i16>,
        SampleFormat::I24 => build_stream::<cpal::I24>,
        SampleFormat::I32 => build_stream::<i32>,
        SampleFormat::U8 => build_stream::<u8>,
        SampleFormat::U16 => build_stream::<u16>,
        SampleFormat::U24 => build_stream::<cpal::U24>,
        SampleFormat::U32 => build_stream::<u32>,
        format => {
            let message = format!("sample format {format} is not supported");
            return Err(Error::with_message(ErrorKind::UnsupportedConfig, message));
        }
    };
    let mut frame_count = (period.as_secs_f64() * f64::from(supported.sample_rate())) as u32;
    if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
        frame_count = frame_count.min(max).max(min);
    }
    let config = StreamConfig { buffer_size: BufferSize::Fixed(frame_count), ..supported.config() };
    // Some devices accept only their own buffer size.
    let stream = build(device, config, mixer, status)
        .or_else(|_| build(device, supported.config(), mixer, status))?;
    stream.play()?;
    Ok(stream)
}

fn build_stream<T: SizedSample + FromSample<f32>>(
    device: &Device,
    config: StreamConfig,
    mixer: &Mixer,
    status: &Arc<StreamStatus>,
) -> Result<Stream, Error> {
    let mut resampler = Resampler::new(mixer.decoder(), config.sample_rate, config.channels);
    let (data_status, error_status) = (status.clone(), status.clone());
    let mut is_log_suppressed = false;
    let on_data = move |buffer: &mut [T], _: &_| {
        if !std::mem::replace(&mut is_log_suppressed, true) {
            suppress_alsa_log();
        }
        data_status.record_callback();
        resampler.fill_buffer(buffer);
    };
    let on_error = move |error: Error| {
        // Replacing the buffer keeps it from growing while errors repeat.
        suppress_alsa_log();
        match error.kind() {
            ErrorKind::Xrun => error_status.record_underrun(),
            // The stream continues after these.
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            _ => error_status.record_error(error),
        }
    };
    device.build_output_stream(config, on_data, on_error, None)
}
