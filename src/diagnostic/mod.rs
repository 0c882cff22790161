//! Errors and warnings about input files, with source locations.

mod budget;
mod report;
mod source;
mod suggestion;
mod validation;

pub(crate) use budget::{Budget, BudgetUnit};
pub(crate) use report::sanitise_text;
pub use report::{Diagnostic, Report, Severity};
pub use source::Place;
pub(crate) use source::SourceFile;
pub(crate) use suggestion::{find_closest_name, suggest_name};
pub use validation::{Fault, Fraction, InRange};
