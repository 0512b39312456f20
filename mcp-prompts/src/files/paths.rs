//! Rules that depend only on a file's path: whether it is scanned, and the name of its prompt.

use std::ffi::OsStr;
use std::path::{Component, Path};

/// Removes `extension` from the end of `name`, ignoring ASCII case.
fn strip_extension<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, suffix) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
    suffix.eq_ignore_ascii_case(extension).then_some(stem)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    strip_extension(&path.to_string_lossy(), extension).is_some()
}

/// Returns whether `path` has the extension of a prompt file format.
pub(super) fn is_prompt_file(path: &Path) -> bool {
    has_extension(path, ".md") || is_toml_file(path)
}

pub(super) fn is_toml_file(path: &Path) -> bool {
    has_extension(path, ".toml")
}

/// Returns the directory of the skill that the relative `path` defines, if it is a `SKILL.md` in a
/// subdirectory.
pub(crate) fn get_skill_directory(path: &Path) -> Option<&Path> {
    path.parent()
        .filter(|parent| parent.file_name().is_some() && path.ends_with("SKILL.md"))
}

pub(super) fn is_vscode_prompt(path: &Path) -> bool {
    has_extension(path, ".prompt.md")
}

/// Returns whether a scan skips the file or directory `name`: hidden files, partials, editors'
/// lock and backup files, and installed npm packages.
pub(super) fn is_ignored(name: &OsStr) -> bool {
    matches!(
        name.as_encoded_bytes(),
        [b'.' | b'_' | b'~' | b'#', ..] | [.., b'~'] | b"node_modules"
    )
}

/// Returns whether `name` is excluded from a skill's files. Unlike `is_ignored`, it accepts names
/// such as `__init__.py`.
pub(crate) fn is_ignored_in_skill(name: &OsStr) -> bool {
    name == "__pycache__" || is_ignored(name) && !name.as_encoded_bytes().starts_with(b"_")
}

/// Converts a relative path to a prompt name: `Git/Résumé of work.md` gives `Git.Resume-of-work`.
/// Hosts run only prompts with ASCII names.
pub(crate) fn derive_prompt_name(path: &Path) -> String {
    let ascii_stem = deunicode::deunicode_with_tofu(&derive_dotted_stem(path), " ");
    Vec::from_iter(ascii_stem.split('.').map(hyphenate_words)).join(".")
}

/// Joins the components of a relative path with dots, without the extension or the `SKILL.md`.
pub(super) fn derive_dotted_stem(path: &Path) -> String {
    let components = get_skill_directory(path)
        .unwrap_or(path)
        .components()
        .filter(|component| matches!(component, Component::Normal(_)))
        .map(|component| component.as_os_str().to_string_lossy());
    let dotted_path = Vec::from_iter(components).join(".");
    [".prompt.md", ".md", ".toml"]
        .into_iter()
        .find_map(|extension| strip_extension(&dotted_path, extension))
        .unwrap_or(&dotted_path)
        .into()
}

/// Replaces each run of characters that a name cannot contain with one hyphen.
fn hyphenate_words(segment: &str) -> String {
    let words = segment.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    Vec::from_iter(words.filter(|word| !word.is_empty())).join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prompt_name_is_the_dotted_ascii_path() {
        for (path, expected) in [
            ("Git/Résumé of work.md", "Git.Resume-of-work"),
            ("./a.PROMPT.md", "a"),
            ("v1.2/a_b (c).md", "v1.2.a_b-c"),
            ("é", "e"),
        ] {
            assert_eq!(derive_prompt_name(Path::new(path)), expected);
        }
    }
}
