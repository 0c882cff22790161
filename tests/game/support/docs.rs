//! The manual's pages and their code blocks.

pub const GUIDE: &str = include_str!("../../../docs/making-levels.md");
pub const TRIGGER_GUIDE: &str = include_str!("../../../docs/triggers.md");
pub const REFERENCE: &str = include_str!("../../../docs/formats.md");

/// Iterates over the language and text of each fenced code block in `page`.
pub fn iter_code_blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Returns the file path from the comment on the first line of a TOML `example`.
pub fn parse_example_path(example: &str) -> &str {
    example
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("# "))
        .expect("a TOML example must start with a `# PATH` comment")
}
