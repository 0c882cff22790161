//! A page of story text with an optional picture.

use serde::{Deserialize, Serialize};

use super::Mention;

/// Maximum length of a page's title or text. The displayed page is wrapped on every frame.
const MAX_TEXT_CHARACTERS: usize = 10_000;

/// A page that the game displays while it is paused. See `docs/story.md`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StoryPage {
    /// The heading. If it is empty, the level's name is displayed.
    pub title: PageText,
    /// The body. Each newline starts a line, and long lines wrap.
    pub text: PageText,
    /// The name of the texture that is displayed above the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<String>,
}

impl StoryPage {
    /// Returns the reference to the page's picture.
    pub fn get_picture_reference(&self) -> Option<Mention<'_>> {
        self.picture.as_deref().map(Mention::Texture)
    }

    /// Returns whether the page has no title, text or picture.
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Text of at most 10,000 characters, with `\n` line endings and no surrounding blank lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PageText(String);

impl PageText {
    /// Returns the text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for PageText {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.replace("\r\n", "\n");
        let text = text.trim_start_matches('\n').trim_end();
        match text.chars().nth(MAX_TEXT_CHARACTERS) {
            None => Ok(Self(text.into())),
            Some(_) => Err(format!(
                "the text exceeds the limit of {MAX_TEXT_CHARACTERS} characters for one page"
            )),
        }
    }
}
