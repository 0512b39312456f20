//! The files of a template: their paths, their text, and errors that point into them.

use std::borrow::Cow;
use std::path::{Component, Path};
use std::sync::Arc;

/// The size limit of a template or a partial, in bytes.
pub(crate) const MAX_FILE_SIZE: usize = 1 << 20;
/// The size limit of a file that a template embeds, in bytes.
pub(crate) const MAX_ASSET_SIZE: usize = 16 << 20;

/// Reads a file, given its relative path and a size limit in bytes.
pub(crate) type LoadFile<'a> = dyn FnMut(&str, usize) -> Result<LoadedFile, String> + 'a;

pub(crate) struct LoadedFile {
    /// The path to show in errors.
    pub display_path: String,
    pub bytes: Arc<[u8]>,
}

/// The text of a template or a partial.
pub(crate) struct SourceFile<'a> {
    pub display_path: String,
    pub text: Cow<'a, str>,
    /// The number of lines in the file before `text`.
    pub line_offset: usize,
}

#[derive(Debug)]
pub(crate) struct SourceError {
    pub display_path: String,
    /// The 1-based line number in the file, and the text of that line.
    pub line: Option<(usize, String)>,
    pub message: String,
}

impl SourceError {
    pub fn new(display_path: &str, message: impl Into<String>) -> Self {
        Self {
            display_path: display_path.into(),
            line: None,
            message: message.into(),
        }
    }
}

impl SourceFile<'_> {
    pub fn decode_file(file: LoadedFile) -> Result<Self, SourceError> {
        match decode_source(&file.bytes) {
            Ok(text) => Ok(Self {
                display_path: file.display_path,
                text: text.into(),
                line_offset: 0,
            }),
            Err(cause) => Err(SourceError::new(&file.display_path, cause)),
        }
    }

    /// Creates an error that quotes the 1-based `line` of `text`.
    pub fn create_error(&self, line: usize, message: impl Into<String>) -> SourceError {
        let text = self.text.lines().nth(line.saturating_sub(1));
        SourceError {
            line: Some((self.line_offset + line, text.unwrap_or_default().into())),
            ..SourceError::new(&self.display_path, message)
        }
    }
}

/// Decodes `bytes` and converts line endings to LF.
pub(crate) fn decode_source(bytes: &[u8]) -> Result<String, &'static str> {
    let text = crate::text_file::decode_text(bytes)?;
    if text.contains('\0') {
        return Err("file contains NUL bytes, so it is not UTF-8 text; save it with that encoding");
    }
    Ok(normalize_line_endings(text))
}

pub(crate) fn normalize_line_endings(text: String) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// Returns `path` with `/` as its separator and without `.` components. Fails unless it is relative
/// and has no hidden or parent component. `base_name` describes what `path` is relative to.
pub(crate) fn normalize_path(path: &str, base_name: &str) -> Result<String, String> {
    let mut names = Vec::new();
    for component in Path::new(path).components() {
        match component {
            Component::CurDir => {}
            Component::Normal(name) if name.as_encoded_bytes().starts_with(b".") => {
                return Err("hidden files are never served".into());
            }
            Component::Normal(name) => names.push(name.to_string_lossy()),
            _ => {
                return Err(format!(
                    "paths are relative to {base_name}, and cannot start with `/` or contain `..`"
                ));
            }
        }
    }
    Ok(names.join("/"))
}
