//! Reversible changes to a text.

use std::ops::Range;

/// Replaces the byte `range` of a text with `text`.
#[derive(Clone, Debug)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn from_insertion(offset: usize, text: impl Into<String>) -> Self {
        Self::new(offset..offset, text)
    }
}

/// Splices together with the text that they remove. It stores only the bytes that differ.
#[derive(Clone, Debug)]
pub struct Patch(Vec<Hunk>);

#[derive(Clone, Debug)]
struct Hunk {
    /// The number of unchanged bytes since the previous hunk.
    skipped_byte_count: usize,
    removed: Box<str>,
    inserted: Box<str>,
}

impl Patch {
    /// Creates the patch that applies `splices` to `text`. They must not overlap. Insertions at one
    /// offset keep their order.
    pub fn new(text: &str, mut splices: Vec<Splice>) -> Self {
        splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
        let (mut hunks, mut offset) = (Vec::new(), 0);
        for Splice { range, text: inserted } in splices {
            let removed = &text[range.clone()];
            let prefix_length = count_common_bytes(removed.chars(), inserted.chars());
            let (removed, inserted) = (&removed[prefix_length..], &inserted[prefix_length..]);
            let suffix_length = count_common_bytes(removed.chars().rev(), inserted.chars().rev());
            let [removed, inserted] =
                [removed, inserted].map(|part| Box::from(&part[..part.len() - suffix_length]));
            if removed != inserted {
                let skipped_byte_count = range.start + prefix_length - offset;
                hunks.push(Hunk { skipped_byte_count, removed, inserted });
                offset = range.end - suffix_length;
            }
        }
        Self(hunks)
    }

    pub fn apply_to(&self, text: &str) -> String {
        self.rewrite_text(text, |hunk| (&hunk.removed, &hunk.inserted))
    }

    /// The inverse of [`Self::apply_to`].
    pub fn revert_in(&self, text: &str) -> String {
        self.rewrite_text(text, |hunk| (&hunk.inserted, &hunk.removed))
    }

    fn rewrite_text(&self, mut text: &str, get_parts: fn(&Hunk) -> (&str, &str)) -> String {
        let mut result = String::with_capacity(text.len());
        for hunk in &self.0 {
            let (old, new) = get_parts(hunk);
            result.extend([&text[..hunk.skipped_byte_count], new]);
            text = &text[hunk.skipped_byte_count + old.len()..];
        }
        result + text
    }
}

fn count_common_bytes(
    first: impl Iterator<Item = char>,
    second: impl Iterator<Item = char>,
) -> usize {
    first.zip(second).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

/// A text, and the patches that produced it.
pub struct PatchedText {
    pub text: String,
    pub patches: Vec<Patch>,
}

impl PatchedText {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), patches: Vec::new() }
    }

    pub fn apply_splices(&mut self, splices: Vec<Splice>) {
        let patch = Patch::new(&self.text, splices);
        self.text = patch.apply_to(&self.text);
        self.patches.push(patch);
    }

    /// Returns the line terminator of the first line.
    pub fn get_newline(&self) -> &'static str {
        let is_crlf = self.text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        if is_crlf { "\r\n" } else { "\n" }
    }
}
