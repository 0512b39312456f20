//! The decoded text of a file, and diagnostics that point into it.

use std::path::Path;

use super::MAX_FILE_SIZE;
use crate::message_format::truncate_text_to;
use crate::server::source::Diagnostic;
pub(crate) use crate::template::check::source::decode_source;
use crate::template::check::source::normalize_line_endings;

/// The maximum number of characters of a line that a diagnostic quotes.
const MAX_QUOTED_LENGTH: usize = 200;

/// The text of a prompt file or a partial, independent of its encoding and line endings.
pub(crate) struct SourceText {
    /// The path to show in diagnostics.
    pub display_path: String,
    /// The text, with LF line endings and no NUL characters.
    pub text: String,
}

impl SourceText {
    pub fn new(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let place = path.display().to_string();
        if bytes.len() > MAX_FILE_SIZE {
            return Err(Diagnostic::error(
                place,
                format_size_limit_error(MAX_FILE_SIZE),
            ));
        }
        let text = decode_source(bytes).map_err(|cause| Diagnostic::error(&place, cause))?;
        Ok(Self {
            display_path: place,
            text,
        })
    }

    /// Replaces invalid bytes and drops NUL characters. The result is inspected but never served.
    pub(super) fn decode_lossy(bytes: &[u8]) -> Self {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        Self {
            display_path: String::new(),
            text: normalize_line_endings(text.replace('\0', "")),
        }
    }

    /// Creates an error that quotes the 1-based `line`.
    pub fn create_error(&self, line: usize, message: impl Into<String>) -> Diagnostic {
        let text = self
            .text
            .lines()
            .nth(line.saturating_sub(1))
            .unwrap_or_default();
        Diagnostic {
            line: Some((line, truncate_text_to(text, MAX_QUOTED_LENGTH).into())),
            ..Diagnostic::error(&self.display_path, message)
        }
    }

    /// Creates a warning that quotes the 1-based `line`.
    pub fn create_warning(&self, line: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            is_error: false,
            ..self.create_error(line, message)
        }
    }

    /// Returns the 1-based number of the line that contains the byte at `offset`.
    pub fn find_line_number(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count() + 1
    }
}

pub(super) fn format_size_limit_error(size_limit: usize) -> String {
    format!("file exceeds the size limit of {} MiB", size_limit >> 20)
}
