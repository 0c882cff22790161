//! cub3D and Tiled fixtures.

use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{
    Compression,
    write::{GzEncoder, ZlibEncoder},
};
use image::{ImageFormat, Rgba, RgbaImage};
use raykeep::colour::Rgb;

use crate::support::{TestDirectory, encode_solid_png};

pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const YELLOW: [u8; 3] = [255, 255, 0];

pub const CUB_HEADER: &str = "NO ./art/red.xpm\nSO ./art/green.xpm\nWE ./art/blue.png\nEA ./art/yellow.png\nF 10,20,30\nC 40,50,60\n\n";

/// Tiles 1 to 4 are red, green, blue and yellow. The green one is a door that opens with Use, and
/// the yellow one has a black top left pixel.
pub const TILESET: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<tileset name="set" tilewidth="8" tileheight="8" spacing="2" margin="1" tilecount="4" columns="2">
 <image source="sheet.png" width="20" height="20"/>
 <tile id="1" type="Door"><properties><property name="Opens" value="Use"/></properties></tile>
</tileset>"#;

/// CSV tile data for a walled corridor of five floor cells.
pub const CORRIDOR_WALLS: &str = "1,1,1,1,1,1,1,\n1,0,0,0,0,0,1,\n1,1,1,1,1,1,1";
pub const START_OBJECT: &str = r#"<object id="1" type="start" x="12" y="12"><point/></object>"#;

pub fn build_xpm(colour: &str) -> String {
    format!(
        "/* XPM */\nstatic char *wall[] = {{\n\"3 2 1 1\",\n\"a c {colour}\",\n\"aaa\",\n\"aaa\"\n}};\n"
    )
}

/// Creates a temporary directory with the test images and tileset in `art/`.
pub fn create_fixture_directory() -> TestDirectory {
    let sheet = RgbaImage::from_fn(20, 20, |x, y| match (x, y) {
        (11, 11) => Rgba([0, 0, 0, 255]),
        _ if [0, 9].contains(&(x % 10)) || [0, 9].contains(&(y % 10)) => Rgba([255; 4]),
        _ => Rgba(Rgb([RED, GREEN, BLUE, YELLOW][(x / 10 + y / 10 * 2) as usize]).rgba()),
    });
    let mut file = Cursor::new(Vec::new());
    sheet.write_to(&mut file, ImageFormat::Png).unwrap();
    let test_directory = TestDirectory::with_file("art/sheet.png", file.into_inner());
    test_directory
        .write_file("art/set.tsx", TILESET)
        .write_file("art/red.xpm", build_xpm("#FF0000"));
    test_directory
        .write_file("art/green.xpm", build_xpm("green"))
        .write_file("art/blue.png", encode_solid_png(5, 7, BLUE));
    test_directory.write_file("art/yellow.png", encode_solid_png(1, 1, YELLOW));
    test_directory
}

pub fn build_layer_xml(id: u32, name: &str, tiles: &str) -> String {
    format!(
        " <layer id=\"{id}\" name=\"{name}\" width=\"7\" height=\"3\">\n<data encoding=\"csv\">\n{tiles}\n</data>\n </layer>\n"
    )
}

/// Builds a map of 7x3 cells with 8-pixel tiles.
pub fn build_tmx(layers: &str, objects: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" width="7" height="3" tilewidth="8" tileheight="8" infinite="0">
 <tileset firstgid="1" source="art/set.tsx"/>
{layers} <objectgroup id="90" name="Things">
{objects}
 </objectgroup>
</map>
"#
    )
}

/// Builds a map of [`CORRIDOR_WALLS`] with a start and `objects`.
pub fn build_corridor_tmx(objects: &str) -> String {
    build_tmx(&build_layer_xml(1, "Walls", CORRIDOR_WALLS), &format!("{START_OBJECT}\n{objects}"))
}

pub fn build_properties_xml(pairs: &[(&str, &str)]) -> String {
    let property =
        |(name, value): &(&str, &str)| format!(r#"<property name="{name}" value="{value}"/>"#);
    format!("<properties>{}</properties>", pairs.iter().map(property).collect::<String>())
}

/// Runs `raykeep shot` and returns the image.
pub fn render_screenshot(test_directory: &TestDirectory, level: &str, angle: &str) -> RgbaImage {
    let output = test_directory
        .run_cli(&["shot", level, "-o", "shot.png", "--size", "80x50", "--angle", angle]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    image::open(test_directory.resolve_path("shot.png")).unwrap().into_rgba8()
}

pub fn encode_base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn compress_zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Builds the corridor map with `bytes` as its Base64 wall data, labelled with `compression`.
pub fn build_base64_tmx(compression: &str, bytes: &[u8]) -> String {
    let compression = if compression.is_empty() {
        String::new()
    } else {
        format!(" compression=\"{compression}\"")
    };
    build_corridor_tmx("")
        .replace("\"csv\"", &format!("\"base64\"{compression}"))
        .replace(CORRIDOR_WALLS, &encode_base64(bytes))
}

/// Builds the corridor map in each of Tiled's Base64 encodings.
pub fn build_encoded_variants() -> [String; 4] {
    let raw: Vec<u8> = CORRIDOR_WALLS
        .split(',')
        .flat_map(|tile| tile.trim().parse::<u32>().unwrap().to_le_bytes())
        .collect();
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&raw).unwrap();
    // A zstd frame of 84 bytes, as one uncompressed block.
    let zstd = [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 84, 0xa1, 0x02, 0], &*raw].concat();
    [
        build_base64_tmx("", &raw),
        build_base64_tmx("zlib", &compress_zlib(&raw)),
        build_base64_tmx("gzip", &gzip.finish().unwrap()),
        build_base64_tmx("zstd", &zstd),
    ]
}

/// Builds the corridor as an infinite map that starts at cell (-20, 100).
pub fn build_infinite_tmx() -> String {
    let chunk = format!(r#"<chunk x="-20" y="100" width="7" height="3">{CORRIDOR_WALLS}</chunk>"#);
    build_corridor_tmx("")
        .replace("infinite=\"0\"", "infinite=\"1\"")
        .replace(CORRIDOR_WALLS, &chunk)
        .replace(r#"x="12" y="12""#, r#"x="-148" y="812""#)
}

pub fn build_cub_fixture() -> String {
    format!("S art/yellow.png\n{CUB_HEADER}  111111\n  1E2D01\n  10111\n  111")
}
