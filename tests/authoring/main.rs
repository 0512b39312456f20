//! Checks that generated code compiles and runs for many Rust constructs, with all lints denied.
#![deny(warnings, missing_docs, unused_qualifications, clippy::pedantic)]

mod argument_options;
mod methods;
mod sample_arguments;
pub mod syntax;
mod team;
