//! The encoding of a level file, which a save preserves.

use crate::diagnostic::{Diagnostic, SourceFile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16LittleEndian,
    Utf16BigEndian,
}

impl Encoding {
    /// Decodes `bytes`, the contents of `path`, and returns the text without its byte-order mark.
    pub fn decode_bytes(path: &str, bytes: &[u8]) -> Result<(String, Self), Diagnostic> {
        let encoding = match bytes {
            [0xef, 0xbb, 0xbf, ..] => Self::Utf8WithBom,
            [0xff, 0xfe, ..] => Self::Utf16LittleEndian,
            [0xfe, 0xff, ..] => Self::Utf16BigEndian,
            _ => Self::Utf8,
        };
        Ok((SourceFile::decode_bytes(path, bytes)?.text, encoding))
    }

    pub fn encode_text(self, text: &str) -> Vec<u8> {
        let code_units = [0xfeff].into_iter().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => ["\u{feff}", text].concat().into(),
            Self::Utf16LittleEndian => code_units.flat_map(u16::to_le_bytes).collect(),
            Self::Utf16BigEndian => code_units.flat_map(u16::to_be_bytes).collect(),
        }
    }
}
