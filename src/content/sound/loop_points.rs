//! Loop points, from a WAV file's `smpl` chunk or from tags.

use std::{collections::BTreeMap, ops::Range};

use symphonia::core::meta::{Metadata, RawTag};

use super::containers::{iter_wav_chunks, read_u32};

const START_KEY: &str = "LOOPSTART";
const END_KEY: &str = "LOOPEND";
const LENGTH_KEY: &str = "LOOPLENGTH";
/// The loop of a file without loop points.
pub(super) const WHOLE_FILE: Range<u64> = 0..u64::MAX;

/// The values of a file's loop tags, by normalised key.
#[derive(Clone, Default)]
pub(super) struct LoopTags(pub BTreeMap<&'static str, String>);

impl LoopTags {
    /// Reads the first loop in the `smpl` chunk of `file`, or else the tags in `metadata`.
    pub fn read_from_file(file: &[u8], mut metadata: Metadata) -> Self {
        let sampler = iter_wav_chunks(file).find(|(id, _)| id == b"smpl").map(|(_, body)| body);
        if let Some(body) = sampler.filter(|body| read_u32(body, 28) > Some(0))
            && let (Some(first), Some(last)) = (read_u32(body, 44), read_u32(body, 48))
        {
            let end = u64::from(last) + 1;
            return Self([(START_KEY, first.to_string()), (END_KEY, end.to_string())].into());
        }
        let mut tags = BTreeMap::new();
        while let Some(revision) = metadata.current() {
            let containers = revision.per_track.iter().map(|track| &track.metadata);
            let all_tags =
                containers.chain([&revision.media]).flat_map(|container| &container.tags);
            tags.extend(all_tags.filter_map(|tag| parse_loop_tag(&tag.raw)));
            if metadata.pop().is_none() {
                break;
            }
        }
        Self(tags)
    }

    /// Returns the range of frames to repeat, or a description of the invalid tag.
    pub fn parse_range(&self, sample_rate: u32) -> Result<Range<u64>, String> {
        let parse_tag = |key: &str| {
            let parse_value = |value: &String| {
                parse_position(value, sample_rate)
                    .ok_or_else(|| format!("`{key}={value}` is not a sample count or a time"))
            };
            self.0.get(key).map(parse_value).transpose()
        };
        let start = parse_tag(START_KEY)?.unwrap_or(0);
        // Editors write 0 for "to the end of the file".
        let [length, end] = [parse_tag(LENGTH_KEY)?, parse_tag(END_KEY)?]
            .map(|position| position.filter(|&position| position > 0));
        let end = length.map(|length| start.saturating_add(length)).or(end).unwrap_or(u64::MAX);
        (start < end)
            .ok_or_else(|| format!("the loop ends at sample {end} but starts at {start}"))?;
        Ok(start..end)
    }
}

/// Returns the key and value of `tag` if it is a loop tag, in any case and with any separator.
fn parse_loop_tag(tag: &RawTag) -> Option<(&'static str, String)> {
    // An ID3 `TXXX` frame has its name in a sub-field.
    let sub_fields = tag.sub_fields.iter().flatten().map(|field| field.value.to_string());
    let key = sub_fields.chain([tag.key.clone()]).find_map(|name| {
        let name = name.to_ascii_uppercase().replace(['_', '-', ' '], "");
        [START_KEY, END_KEY, LENGTH_KEY].into_iter().find(|key| *key == name)
    })?;
    Some((key, tag.value.to_string().trim().chars().take(32).collect()))
}

/// Parses a frame count, or a time such as `12.5` or `1:02.5`.
fn parse_position(text: &str, sample_rate: u32) -> Option<u64> {
    if !text.contains([':', '.']) {
        return text.parse().ok();
    }
    let seconds = text.split(':').try_fold(0.0, |total: f64, field| {
        Some(total * 60.0 + field.parse::<f64>().ok().filter(|value| *value >= 0.0)?)
    })?;
    Some((seconds * f64::from(sample_rate)).round() as u64)
}
