//! The run that a page's address names, as in `?level=gatehouse` or `?tomb=1234&difficulty=hard`.

use std::collections::BTreeMap;

use crate::{
    content::{Content, Difficulty},
    diagnostic::{Diagnostic, Fault},
    store::{Route, Run},
};

/// Returns the run that the query `parameters` name, if any. Hosts add parameters of their own, so
/// unknown ones are ignored.
pub(super) fn parse_link(
    parameters: &BTreeMap<String, String>,
    content: &Content,
) -> Result<Option<Run>, Diagnostic> {
    let to_diagnostic = |error: Fault| Diagnostic::from_validation_error("link", &error);
    let get_value = |key: &str| parameters.get(key).map(|value| value.trim());
    let (route, seed) = match (get_value("level"), get_value("tomb")) {
        (None, None) => return Ok(None),
        (Some(_), Some(_)) => {
            return Err(Diagnostic::error("link", "cannot set both `level` and `tomb`"));
        }
        (Some(name), None) if content.find_level_file(name).is_none() => {
            let error = Fault::from_unknown_name("level", name, content.level_names());
            return Err(to_diagnostic(error));
        }
        (Some(name), None) => (Route::Level(name.into()), get_value("seed")),
        (None, Some("")) => (Route::Tomb { depth: 1 }, get_value("seed")),
        (None, seed) => (Route::Tomb { depth: 1 }, seed),
    };
    let seed = seed.map_or(Ok(Run::generate_seed()), |text| {
        if text == "daily" {
            return Ok(Run::get_daily_seed(jiff::Timestamp::now()));
        }
        let message = format!("seed `{text}` is not a whole number from 0 to {}", u64::MAX);
        text.parse().map_err(|_| Diagnostic::error("link", message))
    })?;
    let difficulty = get_value("difficulty").map_or(Ok(Difficulty::default()), |name| {
        let mut difficulties = Difficulty::ALL.into_iter();
        difficulties.find(|difficulty| difficulty.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let names = Difficulty::ALL.map(|difficulty| difficulty.name());
                to_diagnostic(Fault::from_unknown_name("difficulty", name, names))
            },
        )
    })?;
    Ok(Some(Run { route, difficulty, seed }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{support::fuzz::run_fuzz_cases, testing::built_in_content};

    fn parse_query(query: &str) -> Result<Option<Run>, Diagnostic> {
        let pairs = query.split('&').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        let parameters = pairs.map(|(key, value)| (key.into(), value.into())).collect();
        parse_link(&parameters, &built_in_content())
    }

    #[test]
    fn parse_link_returns_named_run() {
        let tomb = Run { route: Route::Tomb { depth: 1 }, difficulty: Difficulty::Hard, seed: 7 };
        assert_eq!(parse_query("tomb=7&difficulty=Hard"), Ok(Some(tomb.clone())));
        assert_eq!(parse_query("tomb&seed=7&difficulty=hard&v=3"), Ok(Some(tomb.clone())));
        let level = tomb.with_level("gatehouse");
        assert_eq!(parse_query("level=gatehouse&seed=7&difficulty=hard"), Ok(Some(level)));
        assert!(parse_query("tomb=daily").unwrap().unwrap().seed > 2026_0000);
        assert_eq!(parse_query("v=3"), Ok(None));
    }

    #[test]
    fn parse_link_does_not_panic_on_mutated_queries() {
        let queries = ["tomb=7&difficulty=hard", "level=gatehouse&seed=7"];
        let samples = queries.map(|query| ("link".into(), query.into()));
        run_fuzz_cases(300, &samples, |_, _, query| parse_query(query).is_ok());
    }

    #[test]
    fn parse_link_rejects_invalid_values() {
        for (query, expected) in [
            ("level=gatehous", "gatehouse"),
            ("level=/home/config/settings.toml", "level"),
            ("tomb=-1", "seed `-1`"),
            ("tomb=1&difficulty=brutal", "brutal"),
            ("tomb=1&level=gatehouse", "both"),
        ] {
            let error = parse_query(query).unwrap_err().to_string();
            assert!(error.contains(expected), "{query}: {error}");
        }
    }
}
