//! The minijinja integration: compiles a template with the files that it references, and renders it
//! to messages.
//!
//! `check` loads and validates a template, and `compiled` renders it. `prompt_file` supplies a
//! prompt's arguments as its variables, and `typed` supplies the fields of a struct.

mod budget;
mod cache;
pub(crate) mod check;
mod compiled;
mod embedded;
mod engine;
mod instrument;
mod number;
mod prompt_file;
pub(crate) mod transcript;
pub(crate) mod typed;
mod usage;

pub(crate) use budget::MAX_INLINE_ARGUMENT_BYTES;
pub(crate) use prompt_file::FileTemplate;

use self::check::source::SourceError;
use crate::message_format::truncate_text_to;
use crate::server::source::Diagnostic;

/// The maximum number of characters of a line that a diagnostic quotes.
const MAX_QUOTED_LENGTH: usize = 200;

impl From<SourceError> for Diagnostic {
    fn from(error: SourceError) -> Self {
        let truncate_line = |(number, text): (_, String)| {
            (number, truncate_text_to(&text, MAX_QUOTED_LENGTH).into())
        };
        Self {
            line: error.line.map(truncate_line),
            ..Self::error(error.display_path, error.message)
        }
    }
}
