//! Reads a template and its files from the crate that is being compiled.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::check::create_base_environment;
use super::check::source::{LoadedFile, SourceError};
use super::check::typed::{TemplateDeclaration, link_typed_template};
use crate::message_format::{find_closest_match, format_suggestion, truncate_text};

/// Checks the template, and returns the paths of the files that must be embedded.
pub(super) fn check_template(
    declaration: TemplateDeclaration<'_>,
) -> Result<BTreeSet<String>, String> {
    let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let root = root.ok_or("set CARGO_MANIFEST_DIR, to which the template's path is relative")?;
    let mut paths = BTreeSet::new();
    let mut load_file = |path: &str, size_limit| {
        paths.insert(path.to_owned());
        match read_file(&root.join(path), size_limit) {
            Ok(bytes) => Ok(LoadedFile {
                display_path: path.into(),
                bytes: bytes.into(),
            }),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                Err(describe_missing_file(&root, path, declaration))
            }
            Err(error) => Err(error.to_string()),
        }
    };
    link_typed_template(declaration, create_base_environment(), &mut load_file)
        .map_err(format_error)?;
    Ok(paths)
}

fn read_file(path: &Path, size_limit: usize) -> io::Result<Vec<u8>> {
    // Check the type first, because opening a named pipe blocks indefinitely.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > size_limit as u64 {
        let message = format!("file exceeds the size limit of {} MiB", size_limit >> 20);
        return Err(io::Error::other(message));
    }
    fs::read(path)
}

/// Suggests a file with a similar name, or else states what `path` is relative to.
fn describe_missing_file(root: &Path, path: &str, declaration: TemplateDeclaration<'_>) -> String {
    let (directory, file_name) = path.rsplit_once('/').unwrap_or(("", path));
    let entries = fs::read_dir(root.join(directory)).into_iter().flatten();
    let names =
        BTreeSet::from_iter(entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()));
    let help = match find_closest_match(file_name, names.iter().map(String::as_str)) {
        None if path == declaration.path || declaration.include_directory.is_empty() => {
            "; the path is relative to the directory of Cargo.toml".into()
        }
        None => format!(
            "; the path is relative to {:?}, which `include_directory` can change",
            declaration.include_directory
        ),
        suggestion => format_suggestion(suggestion),
    };
    format!("file does not exist{help}")
}

/// Formats `error` as `path:line: message`, followed by the text of the line.
fn format_error(error: SourceError) -> String {
    let SourceError {
        display_path,
        line,
        message,
    } = error;
    match line {
        Some((number, text)) => {
            let text = truncate_text(text.trim());
            format!("{display_path}:{number}: {message}\n{number} | {text}")
        }
        None => format!("{display_path}: {message}"),
    }
}
