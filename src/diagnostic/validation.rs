//! Validation errors that have no source location yet, and range-checked numbers.

use std::{fmt::Display, ops::Deref};

use serde::{Deserialize, Serialize};

use super::suggest_name;

/// A validation error in a definition. The loader searches the file for [`Fault::about`] to find
/// its source location.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[doc(alias = "validation error")]
pub struct Fault {
    /// The invalid key or name, as written in the file.
    #[doc(alias = "subject")]
    pub about: String,
    /// The error message.
    pub message: String,
    /// A suggested fix.
    pub hint: Option<String>,
}

impl Fault {
    /// Creates an error for the key or name `subject`.
    pub fn new(subject: impl Into<String>, message: impl Into<String>) -> Self {
        Self { about: subject.into(), message: message.into(), hint: None }
    }

    /// Sets the suggested fix.
    #[doc(alias = "with_hint")]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Prefixes the message with `context`, such as "layer `wall`".
    pub(crate) fn with_context(self, context: impl Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Creates the error for an undefined `name` of the given `kind`, such as "texture". The hint
    /// comes from [`suggest_name`].
    pub(crate) fn from_unknown_name(
        kind: &str,
        name: &str,
        candidates: impl IntoIterator<Item: AsRef<str>>,
    ) -> Self {
        let hint = suggest_name(name, candidates);
        Self { hint, ..Self::new(name, format!("unknown {kind} `{name}`")) }
    }
}

/// A number that deserializes only within `MIN..=MAX`, which also excludes `nan` and `inf`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(transparent)]
pub struct InRange<T, const MIN: i64, const MAX: i64>(pub T);

impl<T, const MIN: i64, const MAX: i64> Deref for InRange<T, MIN, MAX> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<'de, T, const MIN: i64, const MAX: i64> Deserialize<'de> for InRange<T, MIN, MAX>
where
    T: Deserialize<'de> + Copy + Display + Into<f64>,
{
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = T::deserialize(deserializer)?;
        if (MIN as f64..=MAX as f64).contains(&value.into()) {
            Ok(Self(value))
        } else {
            Err(serde::de::Error::custom(format!("{value} is out of range: write {MIN} to {MAX}")))
        }
    }
}

/// A proportion or probability from 0 to 1.
pub type Fraction = InRange<f32, 0, 1>;
