//! Detects a checkout without symbolic links, which is git's default on Windows.
//!
//! This crate compiles some of the runtime's source files through symbolic links, which
//! `cargo package` replaces with copies. Without links, it must use their paths in the repository.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unresolved_links)");
    if !Path::new("src/template/check").is_dir() {
        println!("cargo::rustc-cfg=unresolved_links");
    }
}
