//! Parses a save or replay into chunks, and re-encodes it with valid checksums. Implemented only
//! from the specification in `docs/saves.md`.

use std::{
    collections::BTreeMap,
    fmt,
    io::{Read, Write},
};

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use serde::{Deserialize, Deserializer, Serialize, de::Visitor};
use xxhash_rust::xxh3::xxh3_64;

/// Any MessagePack value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Negative(i64),
    Float(f64),
    Blob(
        #[serde(serialize_with = "serde_bytes::serialize", deserialize_with = "deserialize_blob")]
        Vec<u8>,
    ),
    Text(String),
    List(Vec<Value>),
    Map(BTreeMap<String, Value>),
}

/// Deserialises binary data only. Unlike `serde_bytes`, it rejects strings and sequences.
fn deserialize_blob<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    struct BytesVisitor;
    impl Visitor<'_> for BytesVisitor {
        type Value = Vec<u8>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("bytes")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.into())
        }
    }
    deserializer.deserialize_any(BytesVisitor)
}

impl Value {
    /// Encodes `value` as a nested MessagePack blob, the format of snapshot entries.
    pub fn encode_blob(value: &impl Serialize) -> Self {
        Self::Blob(rmp_serde::to_vec_named(value).unwrap())
    }

    /// Returns the field `key`, inserting `Nil` if it is missing.
    pub fn get_or_insert_field(&mut self, key: &str) -> &mut Self {
        let Self::Map(fields) = self else { panic!("expected a map, found {self:?}") };
        fields.entry(key.into()).or_insert(Self::Nil)
    }
}

#[derive(Clone)]
pub struct ChunkFile {
    signature: Vec<u8>,
    pub chunks: Vec<(String, Value)>,
}

impl ChunkFile {
    pub fn from_bytes(file: &[u8]) -> Self {
        let (signature, mut remaining) =
            file.split_at(file.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let mut chunks = Vec::new();
        while !remaining.is_empty() {
            let end = 20 + u32::from_le_bytes(remaining[4..8].try_into().unwrap()) as usize;
            let mut uncompressed = Vec::new();
            DeflateDecoder::new(&remaining[20..end]).read_to_end(&mut uncompressed).unwrap();
            let tag = String::from_utf8(remaining[..4].into()).unwrap();
            chunks.push((tag, rmp_serde::from_slice(&uncompressed).unwrap()));
            remaining = &remaining[end..];
        }
        Self { signature: signature.into(), chunks }
    }

    /// Returns the first chunk with `tag`.
    pub fn get_chunk_mut(&mut self, tag: &str) -> &mut Value {
        &mut self.chunks.iter_mut().find(|(chunk_tag, _)| chunk_tag == tag).unwrap().1
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_bytes_with(|_, _| {})
    }

    /// Encodes the file, calling `modify_chunk` on each chunk's MessagePack bytes before
    /// compression.
    pub fn to_bytes_with(&self, mut modify_chunk: impl FnMut(usize, &mut Vec<u8>)) -> Vec<u8> {
        let mut file = self.signature.clone();
        for (index, (tag, value)) in self.chunks.iter().enumerate() {
            let mut uncompressed = rmp_serde::to_vec(value).unwrap();
            modify_chunk(index, &mut uncompressed);
            file.extend(build_chunk(tag, &compress_bytes(&uncompressed)));
        }
        file
    }
}

pub fn compress_bytes(uncompressed: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(uncompressed).and_then(|()| encoder.finish()).unwrap()
}

/// Returns a chunk with a valid header for the compressed `body`.
pub fn build_chunk(tag: &str, body: &[u8]) -> Vec<u8> {
    let length = (body.len() as u32).to_le_bytes();
    let header = [tag.as_bytes(), &length, &xxh3_64(body).to_le_bytes()].concat();
    [&header, &xxh3_64(&header).to_le_bytes()[..4], body].concat()
}
