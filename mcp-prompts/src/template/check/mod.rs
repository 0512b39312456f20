//! Loads a template with the files that it references, and checks it.
//!
//! `#[derive(Template)]` runs the same checks at compile time. The macro crate cannot depend on the
//! runtime, so it compiles this directory too, through a symbolic link. The code here may therefore
//! use only `minijinja`, `crate::message_format` and `crate::text_file`.

mod line_breaks;
pub(crate) mod linker;
mod names;
pub(crate) mod source;
pub(crate) mod stack;
mod tags;
pub(crate) mod tokens;
pub(crate) mod typed;

use std::sync::LazyLock;

use minijinja::Environment;
use minijinja::syntax::SyntaxConfig;

use crate::message_format::{find_closest_match, format_list, format_suggestion, truncate_text};

/// The template name of the body. Partials are named by their paths, which are never empty.
pub(crate) const BODY_NAME: &str = "";
/// Followed by `=`, it stands for a value. Followed by a line break, it makes that break optional.
pub(crate) const MARKER: char = '\0';

static SYNTAX: LazyLock<SyntaxConfig> = LazyLock::new(|| {
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    syntax.expect("the default delimiters are valid")
});

/// Returns an environment that has the syntax, and the names of all filters and tests.
pub(crate) fn create_base_environment() -> Environment<'static> {
    let mut environment = Environment::new();
    environment.set_syntax(SYNTAX.clone());
    environment
}

/// Formats `error` without minijinja's location, which ignores the front matter.
pub(crate) fn describe_error(error: &minijinja::Error) -> String {
    match error.detail() {
        Some(detail) => format!("{}: {detail}", error.kind()),
        None => error.kind().to_string(),
    }
}

/// Formats the error for a `name` that is not in `known_names`, with a suggestion.
pub(crate) fn format_unknown_name_error(
    category: &str,
    name: &str,
    known_names: &[&str],
) -> String {
    let candidates = known_names.iter().copied();
    let help = match find_closest_match(name, candidates.clone()) {
        None if !known_names.is_empty() => format!("; expected one of {}", format_list(candidates)),
        suggestion => format_suggestion(suggestion),
    };
    format!("unknown {category} {:?}{help}", truncate_text(name))
}
