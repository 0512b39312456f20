//! `#[derive(Template)]` and `override_templates`. The macro crate tests the compile errors.

mod data;
mod execution;
#[path = "../support/log_capture.rs"]
mod log_capture;
mod overrides;
mod rendering;
mod support;
