//! Suggestions for unknown names.

use std::collections::BTreeSet;

/// Maximum number of candidates that a hint lists when none is similar to the unknown name.
const MAX_LISTED_CANDIDATE_COUNT: usize = 12;
/// Names are compared up to this many bytes, which bounds the cost for very long ones.
const MAX_COMPARED_LENGTH: usize = 64;

/// Returns the hint for the unknown `name`: the most similar of `candidates`, or else all of them if
/// they are few.
pub(crate) fn suggest_name(
    name: &str,
    candidates: impl IntoIterator<Item: AsRef<str>>,
) -> Option<String> {
    let candidates: Vec<_> = candidates.into_iter().collect();
    if let Some(candidate) = find_closest_name(name, &candidates) {
        return Some(format!("did you mean `{candidate}`?"));
    }
    (1..=MAX_LISTED_CANDIDATE_COUNT).contains(&candidates.len()).then(|| {
        let names: Vec<&str> = candidates.iter().map(AsRef::as_ref).collect();
        format!("the choices are {}", names.join(", "))
    })
}

/// Returns the candidate that is most similar to `name`, ignoring case. A candidate qualifies if it
/// is within about one edit per four characters, or if either name has all the words of the other.
pub(crate) fn find_closest_name(
    name: &str,
    candidates: impl IntoIterator<Item: AsRef<str>>,
) -> Option<String> {
    let normalise =
        |name: &str| name[..name.floor_char_boundary(MAX_COMPARED_LENGTH)].to_lowercase();
    let name = normalise(name);
    let name_words = split_words(&name);
    let scored_candidates = candidates.into_iter().filter_map(|candidate| {
        let other = normalise(candidate.as_ref());
        let distance = strsim::damerau_levenshtein(&name, &other);
        let length = name.chars().count().max(other.chars().count());
        let is_misspelling = distance <= (length + 1) / 4;
        let other_words = split_words(&other);
        let shared_count = name_words.intersection(&other_words).count();
        let is_rewording =
            shared_count > 0 && shared_count == name_words.len().min(other_words.len());
        let unshared_count = name_words.len() + other_words.len() - 2 * shared_count;
        let rank = if is_misspelling { 0 } else { 1 + unshared_count };
        (is_misspelling || is_rewording).then_some(((rank, distance), candidate))
    });
    scored_candidates.min_by_key(|entry| entry.0).map(|entry| entry.1.as_ref().to_owned())
}

fn split_words(name: &str) -> BTreeSet<&str> {
    name.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NAMES: [&str; 6] = ["cobbles", "door_wood", "fog", "gold_key", "guard", "key"];

    #[test]
    fn find_closest_name_accepts_misspellings_and_rewordings() {
        for (name, expected) in [
            ("cobles", "cobbles"),
            ("fgo", "fog"),
            ("GUARD", "guard"),
            ("gold-key", "gold_key"),
            ("key_gold", "gold_key"),
            ("wood", "door_wood"),
        ] {
            assert_eq!(find_closest_name(name, NAMES).as_deref(), Some(expected), "{name}");
        }
    }

    #[test]
    fn find_closest_name_rejects_unrelated_names() {
        for name in ["linoleum", "gravity", "door_steel", "marbles", "x", ""] {
            assert_eq!(find_closest_name(name, NAMES), None, "{name}");
        }
    }

    #[test]
    fn suggest_name_lists_only_few_candidates() {
        assert_eq!(suggest_name("up", ["east", "west"]).unwrap(), "the choices are east, west");
        assert_eq!(suggest_name("up", NAMES.repeat(3)), None);
    }
}
