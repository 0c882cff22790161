//! Seeded fuzz tests of saves and replays. Each mutated file is either rejected without a state
//! change, or runs.
//!
//! `RAYKEEP_FUZZ_ROUNDS` sets the number of rounds, and `RAYKEEP_FUZZ_SEED` the first round's seed.

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    chunk_file::{ChunkFile, Value},
    *,
};
use crate::{
    session::Control,
    store::{Replay, SaveSlots},
};

const BOUNDARY_INTEGERS: [u64; 10] =
    [0, 1, 2, 64, 255, 65_535, 1_000_000, (1 << 31) - 1, u32::MAX as u64, !0];
const BOUNDARY_FLOATS: [f64; 12] =
    [0.0, -1.0, 1e-40, 0.5, 1.0, 6.99, 16.0, 600.0, 86_400.0, 3e38, f64::INFINITY, f64::NAN];
const STRING_TOKENS: [&str; 12] = [
    "",
    "die",
    "aim",
    "pain",
    "died",
    "exited",
    "reloading",
    "west",
    "player",
    "rocket",
    "gold",
    "\u{1b}é\n",
];

fn mutate_bytes(bytes: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    let index = rng.random_range(0..=bytes.len());
    match rng.random_range(0..4) {
        0 => bytes.truncate(index),
        1 => bytes.insert(index, rng.random()),
        _ => bytes.get_mut(index).into_iter().for_each(|byte| *byte = rng.random()),
    }
}

/// Mutates one random node of `value`, usually preserving its type.
fn mutate_value(value: &mut Value, rng: &mut ChaCha8Rng) {
    let is_structural = rng.random_ratio(1, 12);
    match value {
        Value::List(items) if !items.is_empty() => match is_structural {
            false => mutate_value(items.choose_mut(rng).unwrap(), rng),
            true if rng.random() => drop(items.remove(rng.random_range(0..items.len()))),
            true => items.push(items.choose(rng).unwrap().clone()),
        },
        Value::Map(fields) if !fields.is_empty() => {
            // Bias towards `state`, which has the most failure modes.
            let state = fields.get_key_value("state").filter(|_| rng.random_ratio(3, 4));
            let key = state.or_else(|| fields.iter().choose(rng)).unwrap().0.clone();
            match is_structural {
                true => drop(fields.remove(&key)),
                false => mutate_value(fields.get_mut(&key).unwrap(), rng),
            }
        }
        Value::Blob(bytes) => match rmp_serde::from_slice(bytes).ok().filter(|_| !is_structural) {
            Some(mut inner) => {
                mutate_value(&mut inner, rng);
                *value = Value::encode_blob(&inner);
            }
            None => mutate_bytes(bytes, rng),
        },
        Value::Text(text) if text.len() > 40 => {
            let mut bytes = text.clone().into_bytes();
            *bytes.choose_mut(rng).unwrap() = *b"1.9 >PDXb-\n\"".choose(rng).unwrap();
            *text = String::from_utf8_lossy(&bytes).into();
        }
        Value::Bool(flag) => *flag ^= true,
        Value::Unsigned(_) | Value::Negative(_) if !is_structural => {
            let (boundary_value, small_value) =
                (*BOUNDARY_INTEGERS.choose(rng).unwrap(), rng.random_range(0..24));
            *value = Value::Unsigned(if rng.random() { boundary_value } else { small_value });
        }
        Value::Unsigned(_) => *value = Value::Negative(*[-1, -128, -1 << 31].choose(rng).unwrap()),
        Value::Float(real) => *real = *BOUNDARY_FLOATS.choose(rng).unwrap(),
        _ => *value = Value::Text(STRING_TOKENS.choose(rng).unwrap().to_string()),
    }
}

fn mutate_file(original: &ChunkFile, rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut chunk_file = original.clone();
    let chunk_index = rng.random_range(0..original.chunks.len());
    match rng.random_range(0..10) {
        0 => {
            let mut file = original.to_bytes();
            mutate_bytes(&mut file, rng);
            return file;
        }
        1 => {
            return original.to_bytes_with(|index, uncompressed| {
                _ = (index == chunk_index).then(|| mutate_bytes(uncompressed, rng))
            });
        }
        2 if rng.random() => drop(chunk_file.chunks.remove(chunk_index)),
        2 => chunk_file.chunks.swap(chunk_index, rng.random_range(0..original.chunks.len())),
        3 | 4 => mutate_value(&mut chunk_file.chunks[chunk_index].1, rng),
        _ => {
            let holds_state = |(tag, _): &&mut (String, Value)| tag == "SNAP" || tag == "JUMP";
            let (_, snapshot) =
                chunk_file.chunks.iter_mut().filter(holds_state).choose(rng).unwrap();
            (0..rng.random_range(1..5)).for_each(|_| mutate_value(snapshot, rng));
        }
    }
    chunk_file.to_bytes()
}

/// Generates seeded mutations of `original`, each labelled with its round number.
fn generate_random_cases(original: &[u8]) -> impl Iterator<Item = (String, Vec<u8>)> + use<> {
    let (original, first_seed) =
        (ChunkFile::from_bytes(original), get_env_or_default("RAYKEEP_FUZZ_SEED", 0));
    (first_seed..first_seed + get_env_or_default("RAYKEEP_FUZZ_ROUNDS", 100)).map(move |round| {
        (format!("round {round}"), mutate_file(&original, &mut ChaCha8Rng::seed_from_u64(round)))
    })
}

/// Calls `visit` on each number in `value`, with a path that is equal for all rows of a component.
fn visit_numbers(value: &mut Value, path: &str, visit: &mut impl FnMut(&str, &mut Value)) {
    match value {
        Value::Unsigned(_) | Value::Negative(_) | Value::Float(_) => visit(path, value),
        Value::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let path_index = if matches!(item, Value::List(_)) { 0 } else { index };
                visit_numbers(item, &format!("{path}.{path_index}"), visit);
            }
        }
        Value::Map(fields) => fields.iter_mut().for_each(|(key, field_value)| {
            visit_numbers(field_value, &format!("{path}.{key}"), visit)
        }),
        Value::Blob(bytes) => {
            if let Ok(mut inner @ (Value::List(_) | Value::Map(_) | Value::Unsigned(_))) =
                rmp_serde::from_slice(bytes)
                && path.matches('.').count() == 2
            {
                visit_numbers(&mut inner, path, visit);
                *value = Value::encode_blob(&inner);
            }
        }
        _ => {}
    }
}

/// Generates files with one state field set to one boundary value in every entity. Short runs use a
/// subset.
fn generate_boundary_cases(original: &[u8]) -> impl Iterator<Item = (String, Vec<u8>)> + use<> {
    let (mut original, mut fields) = (ChunkFile::from_bytes(original), BTreeMap::new());
    visit_numbers(original.get_chunk_mut("SNAP"), "", &mut |path, number| {
        let boundary_values = match number {
            Value::Float(_) => BOUNDARY_FLOATS.map(Value::Float).to_vec(),
            _ => BOUNDARY_INTEGERS
                .map(Value::Unsigned)
                .into_iter()
                .chain([Value::Negative(-1 << 31)])
                .collect(),
        };
        fields.insert(path.to_owned(), boundary_values);
    });
    let cases = fields
        .into_iter()
        .flat_map(|(path, values)| values.into_iter().map(move |value| (path.clone(), value)));
    let cases: Vec<_> = cases.collect();
    let step = cases.len().div_ceil(get_env_or_default("RAYKEEP_FUZZ_ROUNDS", 100) as usize);
    cases.into_iter().step_by(step).map(move |(field, boundary_value)| {
        let mut chunk_file = original.clone();
        visit_numbers(chunk_file.get_chunk_mut("SNAP"), "", &mut |path, number| {
            if path == field {
                *number = boundary_value.clone();
            }
        });
        (format!("{field} = {boundary_value:?}"), chunk_file.to_bytes())
    })
}

/// Writes each of `files` to the quick-save slot, and calls `try_load` on the full game, including
/// view and HUD. `try_load` returns whether the file was accepted.
fn run_fuzz_cases(
    files: impl Iterator<Item = (String, Vec<u8>)>,
    try_load: fn(&mut TestGame, &Path, u64) -> bool,
) {
    let mut test_session = TestGame::new(&Game::new(), built_in_content(), TestDirectory::new());
    let path = test_session.start_level(CORRIDOR_LEVEL).get_slot_path(Slot::Quick);
    let (mut accepted_count, mut case_count) = (0, 0);
    for (name, file) in files {
        fs::write(&path, &file).unwrap();
        let attempt = std::panic::AssertUnwindSafe(|| {
            let state = |target_session: &mut TestGame| {
                (
                    target_session.compute_state_hash(),
                    target_session.get_resource::<Stage>().get_generation(),
                )
            };
            let before = state(&mut test_session);
            let is_accepted = try_load(&mut test_session, &path, xxh3_64(name.as_bytes()));
            assert!(
                is_accepted || state(&mut test_session) == before,
                "a rejected file changed the game state"
            );
            is_accepted
        });
        let outcome = std::panic::catch_unwind(attempt);
        accepted_count +=
            u64::from(outcome.unwrap_or_else(|_| panic!("panic in fuzz case {name}")));
        case_count += 1;
    }
    println!("{accepted_count} of {case_count} files were accepted");
    assert!(
        (case_count / 10..case_count).contains(&accepted_count),
        "unexpected acceptance rate: {accepted_count} of {case_count} files were accepted"
    );
}

fn load_and_play(test_session: &mut TestGame, _: &Path, seed: u64) -> bool {
    let slots = SaveSlots::scan_directory(test_session.get_resource());
    assert!(
        slots
            .find_newest()
            .is_some_and(|(_, summary)| summary.format_date(TimeZone::UTC).contains(':'))
    );
    test_session.drain_errors();
    let is_accepted =
        test_session.send_request(Request::Load(Slot::Quick)).drain_errors().is_empty();
    if is_accepted {
        let next_request =
            [Request::Restart, Request::Rewind, Request::Next][seed as usize % 3].clone();
        test_session
            .run_commands(&generate_random_commands(seed, 96))
            .send_request(next_request)
            .run_commands(&build_fire_commands(12));
    }
    is_accepted
}

#[test]
fn mutated_saves_do_not_panic() {
    run_fuzz_cases(generate_random_cases(&build_arena_save()), load_and_play);
}

#[test]
fn boundary_values_in_saves_do_not_panic() {
    run_fuzz_cases(generate_boundary_cases(&build_arena_save()), load_and_play);
}

#[test]
fn mutated_replays_do_not_panic() {
    run_fuzz_cases(generate_random_cases(&build_arena_replay(70)), |test_session, path, _| {
        let open_result = Replay::from_file(path)
            .and_then(|replay| session::start_playback(test_session.app.world_mut(), replay));
        if open_result.is_ok() {
            test_session
                .app
                .world_mut()
                .send_event_batch([Control::Faster; 3].map(Request::Replay));
            for control in [Control::Faster, Control::Seek(0.3), Control::Seek(1.0)] {
                test_session.app.world_mut().send_event(Request::Replay(control));
                test_session.run_frame(Duration::from_millis(150));
            }
        }
        open_result.is_ok()
    });
}
