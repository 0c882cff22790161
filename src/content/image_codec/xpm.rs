//! Normalises XPM files, which are C source code.

use std::collections::BTreeMap;

/// Rewrites an XPM file in the one C syntax that the decoder accepts. The decoder rejects CRLF,
/// unusual array names and repeated palette codes, of which the last is kept.
pub(super) fn normalise_xpm(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut strings = iter_c_string_literals(bytes);
    let values = str::from_utf8(strings.next()?).ok()?.split_whitespace().take(4);
    let values: Vec<usize> = values.map(|value| value.parse().ok()).collect::<Option<_>>()?;
    let [width, height, colour_count, code_length] = values.try_into().ok()?;
    let mut palette = BTreeMap::new();
    for entry in strings.by_ref().take(colour_count) {
        let (code, colour_spec) = entry.split_at_checked(code_length).unwrap_or((entry, &[]));
        palette.insert(code, colour_spec);
    }
    let values = format!("{width} {height} {} {code_length}", palette.len());
    let mut normalised = format!("/* XPM */\nstatic char *x[] = {{\"{values}").into_bytes();
    for (code, colour_spec) in palette {
        normalised.extend([b"\",\n\"", code, b" c ", &parse_xpm_colour(colour_spec)].concat());
    }
    for row in strings.take(height) {
        normalised.extend([b"\",\n\"", row].concat());
    }
    normalised.extend(b"\"};");
    Some(normalised)
}

/// Extracts the colour from a palette entry such as `m white c light grey`, as hexadecimal or an
/// alphanumeric name. With no `c` key, it is the grey, monochrome or unkeyed value. This turns the
/// common `#None` into `None`; the decoder panics on other punctuation.
fn parse_xpm_colour(colour_spec: &[u8]) -> Vec<u8> {
    let words = colour_spec.split(u8::is_ascii_whitespace);
    let find_key = |key: &str| words.clone().position(|word| word == key.as_bytes());
    let start = ["c", "g", "g4", "m"].into_iter().find_map(find_key).map_or(0, |index| index + 1);
    let is_key = |word: &&[u8]| matches!(*word, b"c" | b"m" | b"s" | b"g" | b"g4");
    let value = words.skip(start).take_while(|word| !is_key(word));
    let mut name: Vec<u8> = value.flatten().copied().collect();
    if !name.strip_prefix(b"#").is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)) {
        name.retain(u8::is_ascii_alphanumeric);
    }
    name
}

/// Iterates over the contents of the C string literals outside comments.
fn iter_c_string_literals(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        loop {
            rest = match rest {
                [b'"', remainder @ ..] => {
                    let (string, remainder) =
                        remainder.split_at(remainder.iter().position(|&b| b == b'"')?);
                    rest = &remainder[1..];
                    return Some(string);
                }
                [b'/', b'*', remainder @ ..] => {
                    &remainder[remainder.windows(2).position(|end| end == b"*/")? + 2..]
                }
                _ => rest.get(1..)?,
            };
        }
    })
}
