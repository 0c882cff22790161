//! Decoding audio files. The files in `samples/` are 0.5 s of 440 Hz at 8 kHz, with amplitudes of
//! 0.5 on the left and 0.25 on the right, encoded by ffmpeg.

use std::f32::consts::TAU;

use glam::Vec2;

use super::{SoundFile, strip_sound_tags};
use crate::{
    Game,
    art::sound::Clip,
    content::{Content, Pack},
    diagnostic::{Diagnostic, Report},
    support::{ROOM_LEVEL, TestDirectory, assert_contains_all},
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const ENCODED_FILES: [(&str, &[u8]); 3] = [
    ("ogg", include_bytes!("samples/tone.ogg")),
    ("mp3", include_bytes!("samples/tone.mp3")),
    ("flac", include_bytes!("samples/tone.flac")),
];
const PCM_TAG: u16 = 1;
const FLOAT_TAG: u16 = 3;

/// 1 s of the same tone, with the tags `ARTIST=Jane Doe`, `LOOPSTART=1000` and `LOOPLENGTH=2000`.
const TAGGED_FILES: [&[u8]; 3] = [
    include_bytes!("samples/tagged.ogg"),
    include_bytes!("samples/tagged.mp3"),
    include_bytes!("samples/tagged.flac"),
];

fn create_file(bytes: &[u8]) -> SoundFile {
    let pack = Pack::load_built_in().with_file("tone", bytes);
    SoundFile(pack.get_file("tone").unwrap().clone())
}

fn decode_file(bytes: &[u8]) -> Result<Clip, Diagnostic> {
    create_file(bytes).decode_clip()
}

fn read_looping_frames(bytes: &[u8], frame_count: usize) -> Vec<Vec2> {
    create_file(bytes).open_looping().unwrap().take(frame_count).collect()
}

/// Builds a WAV file whose sample at each index is `index / 2^24`, with a `smpl` loop from `first`
/// to `last` and an artist after the samples.
fn build_ramp_wav(frame_count: u32, first: u32, last: u32) -> Vec<u8> {
    let data: Vec<u8> = (0..frame_count).flat_map(|index| (index << 7).to_le_bytes()).collect();
    let mut file = build_wav(PCM_TAG, 8000, 32, None, &data);
    file.extend(b"LIST\x15\0\0\0INFOIART\x09\0\0\0Jane Doe\0\0smpl");
    file.extend(
        [60, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, first, last, 0, 0].map(u32::to_le_bytes).concat(),
    );
    let riff_length = file.len() as u32 - 8;
    file[4..8].copy_from_slice(&riff_length.to_le_bytes());
    file
}

fn convert_to_indices(frames: &[Vec2]) -> Vec<u32> {
    frames.iter().map(|frame| (frame.x * 16_777_216.0) as u32).collect()
}

/// Builds a mono WAV file. With `valid_bits` it is `WAVE_FORMAT_EXTENSIBLE`.
fn build_wav(tag: u16, rate: u32, bits: u16, valid_bits: Option<u16>, data: &[u8]) -> Vec<u8> {
    let build_chunk =
        |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_le_bytes(), body].concat();
    let mut format = [valid_bits.map_or(tag, |_| 0xfffe), 1].map(u16::to_le_bytes).concat();
    format.extend([rate, rate * u32::from(bits / 8)].map(u32::to_le_bytes).concat());
    format.extend([bits / 8, bits].map(u16::to_le_bytes).concat());
    if let Some(valid_bits) = valid_bits {
        format.extend([22, valid_bits, 4, 0, tag].map(u16::to_le_bytes).concat());
        format.extend(b"\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71");
    }
    let chunks = [b"WAVE".to_vec(), build_chunk(b"fmt ", &format), build_chunk(b"data", data)];
    build_chunk(b"RIFF", &chunks.concat())
}

#[test]
fn pack_loads_ogg_mp3_and_flac_as_mono() {
    let game = ENCODED_FILES.iter().fold(Game::new(), |game, (extension, bytes)| {
        game.with_file(&format!("assets/sounds/{extension}.{extension}"), bytes)
    });
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    for (extension, _) in ENCODED_FILES {
        let clip = content.sounds.get(extension).expect(extension).render_clip();
        assert_eq!((clip.sample_rate, clip.samples.len()), (8000, 4000), "{extension}");
        for (index, sample) in clip.samples.iter().enumerate().take(3500).skip(500) {
            let expected = 0.375 * (TAU * 440.0 * index as f32 / 8000.0).sin();
            assert!((sample - expected).abs() < 0.05, "{extension} at {index}");
        }
    }
}

#[test]
fn decode_scales_every_wav_sample_format() {
    let int32 = [1i32 << 30, -1 << 29].map(i32::to_le_bytes).concat();
    let float64 = [0.5f64, -0.25].map(f64::to_le_bytes).concat();
    for (tag, bits, valid_bits, data) in [
        (PCM_TAG, 8, None, &[192, 96][..]),
        (PCM_TAG, 16, None, &[0, 0x40, 0, 0xe0]),
        (PCM_TAG, 24, Some(20), &[0, 0, 0x40, 0, 0, 0xe0]),
        (PCM_TAG, 32, Some(24), &int32),
        (PCM_TAG, 32, Some(16), &int32),
        (FLOAT_TAG, 64, None, &float64),
        (FLOAT_TAG, 64, Some(64), &float64),
    ] {
        let clip = decode_file(&build_wav(tag, 8000, bits, valid_bits, data)).unwrap();
        assert_eq!(clip.samples, [0.5, -0.25], "{bits} bits, {valid_bits:?} valid");
    }
}

#[test]
fn decode_reads_wav_of_unknown_length() {
    let mut file = build_wav(PCM_TAG, 8000, 16, None, &[0, 0x40].repeat(5000));
    file[4..8].fill(0xff);
    file[40..44].fill(0xff);
    assert_eq!(decode_file(&file).unwrap().samples, [0.5; 5000]);
}

#[test]
fn decode_reads_every_stream_of_chained_ogg() {
    assert_eq!(decode_file(&ENCODED_FILES[0].1.repeat(2)).unwrap().samples.len(), 8000);
}

#[test]
fn decode_replaces_non_finite_samples() {
    let data = [f32::NAN, f32::INFINITY, -7.0].map(f32::to_le_bytes).concat();
    let clip = decode_file(&build_wav(FLOAT_TAG, 8000, 32, None, &data)).unwrap();
    assert_eq!(clip.samples, [0.0, 1.0, -1.0]);
}

#[test]
fn decode_rejects_zero_sample_rate() {
    let error = decode_file(&build_wav(PCM_TAG, 0, 8, None, &[128; 2])).unwrap_err();
    assert_contains_all(&error.to_string(), &["0 Hz"]);
}

#[test]
fn decode_returns_error_or_valid_clip_for_corrupt_files() {
    let wav_files = [None, Some(16)].map(|bits| build_wav(PCM_TAG, 8000, 16, bits, &[7; 400]));
    let encoded_files = ENCODED_FILES.map(|(_, bytes)| bytes.to_vec());
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for original in wav_files.iter().chain(&encoded_files) {
        for _ in 0..1000 {
            let mut file = original.clone();
            for _ in 0..rng.random_range(1..4) {
                let end = if rng.random() { 64 } else { file.len() };
                file[rng.random_range(0..end)] = [0, 0xff, rng.random()][rng.random_range(0..3)];
            }
            file.truncate(rng.random_range(0..4 * file.len()));
            let sound_file = create_file(&file);
            _ = (sound_file.verify_contents(), strip_sound_tags(&file));
            if let Ok(clip) = sound_file.decode_clip() {
                assert!(
                    clip.sample_rate > 0 && clip.samples.iter().all(|sample| sample.abs() <= 1.0)
                );
            }
        }
    }
}

#[test]
fn looping_repeats_smpl_range_exactly() {
    // A loop that is cached, one that is decoded again, and one that ends after the file.
    for (length, first, last) in [(100, 10, 19), (540_000, 7, 530_000), (100, 90, 500)] {
        let end = length.min(last + 1);
        let expected: Vec<u32> = (0..end).chain(first..end).chain(first..first + 5).collect();
        let frames = read_looping_frames(&build_ramp_wav(length, first, last), expected.len());
        assert!(convert_to_indices(&frames) == expected, "loop from {first} to {last}");
    }
}

#[test]
fn invalid_loop_points_repeat_whole_file_and_are_reported() {
    for (first, last, expected) in [(5, 9, "but the file has 3"), (2, 0, "but starts at 2")] {
        let file = build_ramp_wav(3, first, last);
        assert_eq!(convert_to_indices(&read_looping_frames(&file, 7)), [0, 1, 2, 0, 1, 2, 0]);
        assert_contains_all(
            &create_file(&file).verify_contents().unwrap_err().message,
            &[expected],
        );
    }
}

#[test]
fn looping_follows_tags_in_stereo_without_discontinuity() {
    for file in TAGGED_FILES {
        let frames = read_looping_frames(file, 9000);
        assert_eq!(frames[1000..7000], frames[3000..9000]);
        // The loop holds 110 whole periods, so the tone continues across each seam.
        for (index, frame) in frames.iter().enumerate().skip(500) {
            let expected = Vec2::new(0.5, 0.25) * (TAU * 440.0 * index as f32 / 8000.0).sin();
            assert!(frame.abs_diff_eq(expected, 0.08), "{frame} at {index}");
        }
    }
}

#[test]
fn loop_tags_accept_sample_counts_and_times() {
    for (tags, expected) in [
        (&[("LOOPSTART", "10"), ("LOOPEND", "50")][..], Some(10..50)),
        (&[("LOOPSTART", "1:02.5"), ("LOOPLENGTH", "0.25")], Some(62_500..62_750)),
        (&[("LOOPSTART", "10"), ("LOOPLENGTH", "0")], Some(10..u64::MAX)),
        (&[("LOOPSTART", "-1")], None),
    ] {
        let tags = tags.iter().map(|&(key, value)| (key, value.into())).collect();
        assert_eq!(super::loop_points::LoopTags(tags).parse_range(1000).ok(), expected);
    }
}

#[test]
fn strip_sound_tags_keeps_samples_and_loop_points() {
    let has_artist = |file: &[u8]| file.windows(8).any(|window| window == b"Jane Doe");
    for file in TAGGED_FILES.into_iter().chain([&build_ramp_wav(100, 10, 19)[..]]) {
        let stripped = strip_sound_tags(file).unwrap();
        assert!(has_artist(file) && !has_artist(&stripped));
        assert_eq!(read_looping_frames(&stripped, 9000), read_looping_frames(file, 9000));
        assert_eq!(create_file(&stripped).verify_contents(), Ok(()));
        assert_eq!(strip_sound_tags(&stripped), Some(stripped));
    }
}

#[test]
fn verification_reports_truncated_files_only() {
    let wav = build_wav(PCM_TAG, 8000, 16, None, &[7; 40_000]);
    for file in TAGGED_FILES.into_iter().chain([&wav[..]]) {
        assert_eq!(create_file(file).verify_contents(), Ok(()));
        assert!(create_file(&file[..file.len() * 2 / 3]).verify_contents().is_err());
    }
}

#[test]
fn large_files_are_read_by_check_but_not_at_load() {
    let directory = TestDirectory::with_file("pack/levels/room.toml", ROOM_LEVEL);
    let track = build_wav(PCM_TAG, 8000, 32, None, &vec![0; 2 << 20]);
    directory.write_file("pack/assets/sounds/cut.wav", &track[..3 << 19]);
    directory.write_file("pack/assets/sounds/junk.ogg", vec![1; 2 << 20]);
    let output = directory.run_cli(&["check", "pack"]);
    assert_contains_all(
        &output.stderr,
        &["49.15 s of its 65.54 s", "cannot read this", "junk.ogg"],
    );
    assert_eq!(output.exit_code, Some(1));

    // Sparse files, whose total exceeds the limit for other assets.
    for index in 0..20 {
        let path = directory.resolve_path(format!("pack/assets/sounds/track_{index}.flac"));
        std::fs::File::create(path).unwrap().set_len(50 << 20).unwrap();
    }
    let mut report = Report::default();
    let pack =
        Pack::load_built_in().with_directories(&[directory.resolve_path("pack")], &mut report);
    let registry = Game::new().content(&[], &mut report).vocabulary.clone();
    assert!(Content::load_pack(&pack, &registry, &mut report).sounds.get("track_19").is_some());
    assert_eq!(report, Report::default());
}
