//! Seeded mutation of TOML text for fuzz tests. `RAYKEEP_FUZZ=100` multiplies the case count by 100.

use std::panic;

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::scale_case_count;

const NUMBER_TOKENS: &str = "0 1 -1 0.0001 2 16 64 600 1024 2048 86400 1000000 2147483647 -2147483648 \
    4294967295 9223372036854775807 1e39 nan inf";
const VALUE_TOKENS: &str = "'' 'sky' 'a.png' '#ffffff' 'guard' 'player' 'rocket' 'exit' 'powder_keg' true \
    false {} [] [[0,0]] [[2147483647,-2147483648]] 1979-05-27";
const CHARACTER_TOKENS: &str = "PPDGgXn>1. \t\n\r'\"\\#=[]{},é\u{feff}\0";
const INJECTED_LINES: [&str; 8] = [
    "\nplayer.body = false\n",
    "\nplayer = { health = false, arsenal = false, walk.speed = 600 }\n",
    "\nlegend.P = { actor = 'rocket', with.projectile.life = 0 }\n",
    "\nstart = { at = [1.0, 1.0], facing = -1e30 }\n",
    "\npatrol = { points = [[2147483647, 0], [1, 1]], speed = 0 }\n",
    "\nwander = { speed = 600, every = [4, 0] }\n",
    "\nprojectile = { speed = 0 }\nexplosive = { radius = 0 }\n",
    "\nextends = 'guard'\n",
];

/// Returns `text` with one to three random mutations, most of which keep it valid TOML.
fn mutate_text(text: &str, rng: &mut ChaCha8Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.random_range(1..4) {
        let offset = text.floor_char_boundary(rng.random_range(0..=text.len()));
        let find_from = |offset: usize, is_delimiter: fn(char) -> bool| {
            text[offset..].find(is_delimiter).map_or(text.len(), |distance| offset + distance)
        };
        let (range, choices): (_, Vec<String>) = match rng.random_range(0..6) {
            0 | 1 => {
                let start = find_from(offset, |c| c.is_ascii_digit());
                let end = find_from(start, |c| !c.is_ascii_digit() && c != '.');
                (start..end, NUMBER_TOKENS.split(' ').map(String::from).collect())
            }
            2 => {
                let start = find_from(offset, |c| c == '=');
                let end = find_from(start, |c| ",}\n".contains(c));
                (start..end, VALUE_TOKENS.split(' ').map(|word| format!("= {word}")).collect())
            }
            3 => (
                offset..text.ceil_char_boundary((offset + 1).min(text.len())),
                CHARACTER_TOKENS.chars().map(String::from).collect(),
            ),
            4 => (0..0, INJECTED_LINES.map(String::from).into()),
            _ => {
                let start = find_from(offset, |c| c == '\n');
                (start..find_from((start + 1).min(text.len()), |c| c == '\n'), vec![String::new()])
            }
        };
        text.replace_range(range, choices.choose(rng).unwrap());
    }
    text
}

/// Calls `run_case(seed, path, text)` on mutated `samples`, which are `(path, text)` pairs. It
/// returns whether it accepted the text. Asserts that some cases are accepted and some rejected.
pub fn run_fuzz_cases(
    case_count: u64,
    samples: &[(String, String)],
    run_case: impl Fn(u64, &str, &str) -> bool,
) {
    let (case_count, mut accepted_count) = (scale_case_count(case_count), 0);
    for seed in 0..case_count {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (path, text) = samples.choose(&mut rng).unwrap();
        let text = mutate_text(text, &mut rng);
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| run_case(seed, path, &text)));
        accepted_count +=
            u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}, {path}:\n{text}")));
    }
    assert!(
        accepted_count > case_count / 20 && accepted_count < case_count,
        "unexpected acceptance rate: {accepted_count} of {case_count} cases"
    );
}
