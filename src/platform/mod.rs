//! What a web page provides in place of an operating system.
//!
//! Code that differs in a browser asks for a [`Browser`], so it compiles on every target.

#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "desktop.rs")]
mod browser;

pub(crate) use browser::Browser;

/// Whether the game runs in a web page.
pub(crate) const IS_BROWSER: bool = cfg!(target_arch = "wasm32");
