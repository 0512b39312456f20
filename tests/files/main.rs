//! Tests of prompt files and directories, through the public API and the real file system.

mod collections;
mod commands;
mod convergence;
mod empty_results;
mod host_formats;
mod layout;
mod load_errors;
#[path = "../support/log_capture.rs"]
mod log_capture;
mod reload;
mod support;
mod tags;
mod templates;
