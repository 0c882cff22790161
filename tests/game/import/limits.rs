//! Imported files at each limit load, and files that exceed it are rejected, within 700 MB of
//! memory.
#![cfg(target_os = "linux")]

use crate::{
    kit::limits::{assert_check_fails, assert_check_passes},
    support::samples::*,
};

const MB: usize = 1 << 20;

#[track_caller]
fn assert_level_rejected(name: &str, text: String, expected_message: &str) {
    assert_check_fails(create_fixture_directory().write_file(name, text), name, expected_message);
}

fn build_cub_room(width: usize, height: usize) -> String {
    let row = format!("1{}1\n", "0".repeat(width - 2));
    format!(
        "{CUB_HEADER}{0}\n{1}{0}",
        "1".repeat(width),
        row.repeat(height - 2).replacen('0', "N", 1)
    )
}

#[test]
fn cub_import_enforces_size_limits() {
    assert_check_passes(
        create_fixture_directory().write_file("a.cub", build_cub_room(1024, 1024)),
        "a.cub",
    );
    for text in [
        build_cub_room(1025, 3),
        build_cub_room(3, 1025),
        build_cub_room(3, MB),
        format!("111{}111", "\n".repeat(MB)),
    ] {
        assert_level_rejected("a.cub", text, "1024x1024");
    }
    assert_level_rejected(
        "a.cub",
        build_cub_room(300, 300).replace("00", "22"),
        "the limit is 50000",
    );
    assert_level_rejected("a.cub", " ".repeat(32 * MB + 1), "32 MB");
}

#[test]
fn tmx_import_enforces_size_limits() {
    let is_wall =
        |index: usize| [index % 1024, index / 1024].iter().any(|side| [0, 1023].contains(side));
    let walls: Vec<u8> =
        (0..MB).flat_map(|index| u32::from(is_wall(index)).to_le_bytes()).collect();
    let resize_map = |text: String, side| {
        text.replace("width=\"7\" height=\"3\"", &format!("width=\"{side}\" height=\"{side}\""))
    };
    assert_check_passes(
        create_fixture_directory().write_file(
            "a.tmx",
            resize_map(build_base64_tmx("zlib", &compress_zlib(&walls)), 1024),
        ),
        "a.tmx",
    );
    assert_level_rejected("a.tmx", resize_map(build_corridor_tmx(""), 1025), "1024x1024");
    let distant_chunk = r#"</chunk><chunk x="5000" y="0" width="1" height="1">1</chunk>"#;
    assert_level_rejected(
        "a.tmx",
        build_infinite_tmx().replace("</chunk>", distant_chunk),
        "1024x1024",
    );

    let data = format!(
        r#"<data encoding="base64" compression="zlib">{}</data>"#,
        encode_base64(&compress_zlib(&walls))
    );
    let layers =
        format!(r#"<layer name="Walls" width="1024" height="1024">{data}</layer>"#).repeat(9);
    assert_level_rejected("a.tmx", build_tmx(&layers, START_OBJECT), "limit of 32 MB");
}

#[test]
fn tmx_import_rejects_data_exceeding_decompressed_limit() {
    assert_level_rejected(
        "a.tmx",
        build_base64_tmx("zlib", &compress_zlib(&vec![0; 33 * MB])),
        "limit of 32 MB",
    );
    // A zstd frame that declares 1 GB, as RLE blocks of 128 kB.
    let mut zstd = vec![0x28, 0xb5, 0x2f, 0xfd, 0x80, 0x38, 0, 0, 0, 0x40];
    (1..=8192).for_each(|block| zstd.extend([2 | u8::from(block == 8192), 0, 0x10, 0]));
    assert_level_rejected("a.tmx", build_base64_tmx("zstd", &zstd), "limit of 32 MB");
}

#[test]
fn tmx_import_rejects_small_files_with_excessive_expansion() {
    let test_directory = create_fixture_directory();
    test_directory
        .write_file("a.tmx", build_corridor_tmx(""))
        .write_file("art/set.tsx", TILESET.replace("\"4\"", "\"4000000000\""));
    assert_check_fails(&test_directory, "a.tmx", "limit of 65536 tiles");
    assert_level_rejected("a.tmx", build_tmx(&"<group>".repeat(100_000), ""), "limit of 40");
    assert_level_rejected(
        "a.tmx",
        build_corridor_tmx(&"<object/>".repeat(MB)),
        "limit of 400000 tags",
    );
    let attributes: String = (0..100_000).map(|number| format!(" a{number}=''")).collect();
    assert_level_rejected(
        "a.tmx",
        build_corridor_tmx(&format!("<object{attributes}/>")),
        "limit of 64 attributes",
    );
    let nested_arrays = build_properties_xml(&[("player", &"[[1]],".repeat(MB / 4))]);
    assert_level_rejected(
        "a.tmx",
        build_corridor_tmx("").replace("<tileset", &(nested_arrays + "<tileset")),
        "limit of 32 MB",
    );

    let test_directory = create_fixture_directory();
    test_directory.write_file(
        "a.tmx",
        build_corridor_tmx(&r#"<object template="t.tx" x="20" y="12"/>"#.repeat(1000)),
    );
    test_directory.write_file("t.tx", r#"<template><object template="t.tx"/></template>"#);
    assert_check_fails(&test_directory, "a.tmx", "only a map's own objects can have a template");
    let long_text_property = build_properties_xml(&[("sign.text", &"a".repeat(MB))]);
    test_directory.write_file(
        "t.tx",
        format!(r#"<template><object type="sign">{long_text_property}</object></template>"#),
    );
    assert_check_fails(&test_directory, "a.tmx", "limit of 32 MB");
    test_directory.write_file(
        "a.tmx",
        build_corridor_tmx(&r#"<object template="&#116;.tx" x="20" y="12"/>"#.repeat(1000)),
    );
    assert_check_fails(&test_directory, "a.tmx", "limit of 32 MB");

    let path = format!(
        r#"<object id="2" x="12" y="12"><polyline points="0,0{}"/></object>"#,
        " 8,0 0,0".repeat(500)
    );
    let guard = format!(
        r#"<object type="guard" x="20" y="12">{}</object>"#,
        build_properties_xml(&[("path", "2")])
    );
    assert_level_rejected(
        "a.tmx",
        build_corridor_tmx(&(path + &guard.repeat(40_000))),
        "limit of 32 MB",
    );
}
