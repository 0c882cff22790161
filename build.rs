//! Embeds data files again when one is added or removed, which Cargo would not notice by itself.

fn main() {
    println!("cargo::rerun-if-changed=assets");
    println!("cargo::rerun-if-changed=levels");
    println!("cargo::rerun-if-changed=src/cli/starter");
    // The default stack of 1 MB is smaller than that of any thread on a desktop.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 4 << 20);
    }
}
