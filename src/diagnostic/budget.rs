//! A running total with a limit, which bounds the memory that input can take.

use std::fmt;

use super::Fault;

/// What a [`Budget`] counts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum BudgetUnit {
    Bytes,
    Pixels,
    /// Items with this plural name, such as `values`.
    Items(&'static str),
}

/// A running total with a limit. Once exceeded, it stays exceeded.
#[derive(Clone, Debug)]
pub(crate) struct Budget {
    /// A plural noun phrase for the error message, such as `the level's images`.
    subject: &'static str,
    limit: u64,
    unit: BudgetUnit,
    used: u64,
}

/// The error of an exceeded [`Budget`]. Its message names the subject and the limit.
#[derive(Clone, Debug)]
pub(crate) struct BudgetExceeded(Budget);

impl Budget {
    pub const fn new(subject: &'static str, limit: u64, unit: BudgetUnit) -> Self {
        Self { subject, limit, unit, used: 0 }
    }

    /// Adds `amount` to the total. Call it before allocating what `amount` stands for.
    pub fn consume(&mut self, amount: impl TryInto<u64>) -> Result<(), BudgetExceeded> {
        self.used = self.used.saturating_add(amount.try_into().unwrap_or(u64::MAX));
        if self.is_exceeded() { Err(BudgetExceeded(self.clone())) } else { Ok(()) }
    }

    pub fn is_exceeded(&self) -> bool {
        self.used > self.limit
    }

    pub fn get_remaining(&self) -> u64 {
        self.limit.saturating_sub(self.used)
    }
}

impl fmt::Display for BudgetExceeded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Budget { subject, limit, unit, .. } = self.0;
        write!(f, "{subject} exceed the limit of ")?;
        match unit {
            BudgetUnit::Bytes if limit < 1 << 20 => write!(f, "{} KB", limit >> 10),
            BudgetUnit::Bytes => write!(f, "{} MB", limit >> 20),
            BudgetUnit::Pixels => write!(f, "{} megapixels", limit >> 20),
            BudgetUnit::Items(name) => write!(f, "{limit} {name}"),
        }
    }
}

impl From<BudgetExceeded> for String {
    fn from(error: BudgetExceeded) -> Self {
        error.to_string()
    }
}

impl From<BudgetExceeded> for Fault {
    fn from(error: BudgetExceeded) -> Self {
        Self::new("", error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consume_accepts_limit_and_rejects_every_later_amount() {
        let mut budget = Budget::new("the files", 8 << 10, BudgetUnit::Bytes);
        assert!(budget.consume(8 << 10).is_ok());
        assert_eq!(budget.get_remaining(), 0);
        for amount in [1, 0, u64::MAX] {
            let message = budget.consume(amount).unwrap_err().to_string();
            assert_eq!(message, "the files exceed the limit of 8 KB");
        }
    }
}
