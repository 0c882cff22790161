//! Tests of live reload, the designer keys and the title-screen demo.

mod demo;
mod designer;
mod preload;
mod reload;
