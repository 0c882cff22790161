//! Tests that each image format decodes to the pixels that an image viewer shows.
//!
//! The still samples show four 16x8 quadrants. The animated ones show `RED`, `GREEN` and `BLUE` for
//! 50, 100 and 50 ms. Their metadata holds the word `private`.

use std::io::Cursor;

use image::{Delay, Frame, ImageFormat, RgbaImage, codecs::gif::GifEncoder};
use proptest::prelude::*;

use crate::content::{
    SpriteSheet,
    image_codec::{decode_frames, decode_image, strip_metadata},
};

const RED: [u8; 4] = [200, 40, 40, 255];
const GREEN: [u8; 4] = [40, 160, 60, 255];
const BLUE: [u8; 4] = [40, 60, 200, 255];
const YELLOW: [u8; 4] = [220, 200, 60, 255];

/// Each sample's name, contents and tolerance per channel.
const STILL_SAMPLES: [(&str, &[u8], u8); 6] = [
    ("rotated.jpg", include_bytes!("samples/rotated.jpg"), 3),
    ("cmyk.jpg", include_bytes!("samples/cmyk.jpg"), 3),
    ("rotated.webp", include_bytes!("samples/rotated.webp"), 0),
    ("lossy.webp", include_bytes!("samples/lossy.webp"), 6),
    ("rle.tga", include_bytes!("samples/rle.tga"), 0),
    ("indexed.bmp", include_bytes!("samples/indexed.bmp"), 0),
];
const ANIMATED_SAMPLES: [(&str, &[u8]); 2] = [
    ("animated.gif", include_bytes!("samples/animated.gif")),
    ("animated.webp", include_bytes!("samples/animated.webp")),
];

fn iter_samples() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    STILL_SAMPLES.into_iter().map(|(name, bytes, _)| (name, bytes)).chain(ANIMATED_SAMPLES)
}

fn encode_gif(durations_ms: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let frames = durations_ms.into_iter().map(|duration| {
        let delay = Delay::from_numer_denom_ms(duration, 1);
        Frame::from_parts(RgbaImage::from_pixel(1, 1, RED.into()), 0, 0, delay)
    });
    GifEncoder::new(&mut bytes).encode_frames(frames).unwrap();
    bytes
}

#[test]
fn decode_image_shows_each_format_upright() {
    for (name, bytes, tolerance) in STILL_SAMPLES {
        let image = decode_image(name, bytes).unwrap();
        assert_eq!(image.dimensions(), (32, 16), "{name}");
        for (position, expected) in
            [((8, 3), RED), ((24, 3), GREEN), ((8, 12), BLUE), ((24, 12), YELLOW)]
        {
            let actual = image[position].0;
            let is_close = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
            assert!(is_close, "{name} at {position:?}: {actual:?}");
        }
    }
}

#[test]
fn decode_image_detects_format_despite_wrong_extension() {
    let (name, bytes, _) = STILL_SAMPLES[0];
    for wrong_name in ["a.png", "a.tga"] {
        assert_eq!(decode_image(wrong_name, bytes), decode_image(name, bytes));
    }
}

#[test]
fn decode_image_treats_unused_alpha_byte_as_opaque() {
    for (name, format) in [("a.bmp", ImageFormat::Bmp), ("a.TGA", ImageFormat::Tga)] {
        let mut file = Cursor::new(Vec::new());
        RgbaImage::from_pixel(2, 2, [1, 2, 3, 0].into()).write_to(&mut file, format).unwrap();
        assert_eq!(decode_image(name, file.get_ref()).unwrap()[(0, 0)].0, [1, 2, 3, 255]);
    }
}

#[test]
fn decode_image_accepts_xpm_palette_variants() {
    for palette in [
        &["a #c82828", "b #28a03c"][..],
        &["a c #000000", "b c #28a03c", "a c #c82828"],
        &["a s brick m white c #c82828", "b g #28a03c"],
    ] {
        let file = format!("\"2 1 {} 1\", \"{}\", \"ab\"", palette.len(), palette.join("\", \""));
        assert_eq!(
            decode_image("a.xpm", file.as_bytes()).unwrap().into_raw(),
            [RED, GREEN].concat()
        );
    }
}

#[test]
fn decode_frames_repeats_long_frames_at_fixed_rate() {
    for (name, bytes) in ANIMATED_SAMPLES {
        let image = decode_frames(name, bytes).unwrap();
        let colours: Vec<_> = image.frames.iter().map(|frame| frame[(4, 4)].0).collect();
        assert_eq!((colours, image.fps), (vec![RED, GREEN, GREEN, BLUE], Some(20.0)), "{name}");
    }
}

#[test]
fn decode_frames_bounds_frame_count_and_rate() {
    assert_eq!(decode_frames("a.gif", &encode_gif([0, 10])).unwrap().fps, Some(10.0));
    assert_eq!(decode_frames("a.gif", &encode_gif([50])).unwrap().fps, None);
    let paused = decode_frames("a.gif", &encode_gif([20, 600_000])).unwrap();
    assert!(paused.frames.len() <= 1024);
    assert!((paused.frames.len() as f32 / paused.fps.unwrap() - 600.02).abs() < 0.01);
    let error = decode_frames("a.gif", &encode_gif([20; 1025])).err().unwrap();
    assert!(error.message.contains("limit of 1024 frames"), "{error}");
}

#[test]
fn strip_metadata_keeps_frames_and_removes_text() {
    for (name, bytes) in iter_samples() {
        let stripped = strip_metadata(name, bytes).unwrap();
        assert!(!String::from_utf8_lossy(&stripped).contains("private"), "{name}");
        let [actual, expected] =
            [&stripped[..], bytes].map(|file| decode_frames(name, file).unwrap());
        assert!(actual.frames == expected.frames && actual.fps == expected.fps, "{name}");
        assert_eq!(strip_metadata(name, &stripped).unwrap(), stripped, "{name}");
    }
}

#[test]
fn encode_file_round_trips_every_format() {
    for (name, bytes) in iter_samples() {
        let sheet = SpriteSheet::decode_file(name, bytes).unwrap();
        let name = format!("a.{}", sheet.format_file_suffix());
        assert!(SpriteSheet::decode_file(&name, &sheet.encode_file().bytes) == Ok(sheet), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn corrupt_file_is_rejected_or_survives_stripping(sample in 0..8usize, offset: usize, value: u8, is_truncated: bool) {
        let (name, bytes) = iter_samples().nth(sample).unwrap();
        let (mut bytes, offset) = (bytes.to_vec(), offset % bytes.len());
        bytes[offset] = value;
        bytes.truncate(if is_truncated { offset } else { bytes.len() });
        let stripped = strip_metadata(name, &bytes);
        prop_assert!(decode_frames(name, &bytes).is_err() || stripped.is_some());
    }
}
