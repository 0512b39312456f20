//! The rules that apply only to the template of a struct that derives `Template`.

use minijinja::Environment;
use minijinja::machinery::Token;

use super::linker::{LinkedTemplate, Linker};
use super::source::{LoadFile, MAX_FILE_SIZE, SourceError, SourceFile, normalize_path};
use super::tokens::iter_tags;

/// What `#[derive(Template)]` reads from a struct. The paths are normalized, and relative to the
/// crate's manifest or to the override directory.
#[derive(Clone, Copy)]
pub struct TemplateDeclaration<'a> {
    /// The path of the template.
    pub path: &'a str,
    /// The directory to which the paths inside the template are relative.
    pub include_directory: &'a str,
    /// The names of the struct's fields, in declaration order.
    pub field_names: &'a [&'a str],
}

/// Loads and checks the template. `load_file` receives paths with the base of `declaration.path`.
pub(crate) fn link_typed_template(
    declaration: TemplateDeclaration<'_>,
    environment: Environment<'static>,
    load_file: &mut LoadFile<'_>,
) -> Result<LinkedTemplate<'static>, SourceError> {
    let file = load_file(declaration.path, MAX_FILE_SIZE)
        .map_err(|cause| SourceError::new(declaration.path, cause))?;
    let body = SourceFile::decode_file(file)?;
    if body.text.trim().is_empty() {
        let message = "the template has no text";
        return Err(SourceError::new(&body.display_path, message));
    }
    if has_front_matter(&body.text) {
        let message = "a typed template has no front matter; remove it, and declare the \
            description and the arguments on the `#[prompt]` function";
        return Err(body.create_error(1, message));
    }

    let mut load_reference = |reference: &str, size_limit| {
        let path = normalize_path(reference, "the include directory")?;
        match declaration.include_directory {
            "" => load_file(&path, size_limit),
            directory => load_file(&format!("{directory}/{path}"), size_limit),
        }
    };
    let linker = Linker::new(environment, &mut load_reference, has_front_matter);
    let linked = linker.link_template(body, declaration.field_names)?;
    reject_none_comparisons(&linked)?;
    Ok(linked)
}

/// Returns whether `text` starts with a YAML block, as opposed to a horizontal rule above prose.
fn has_front_matter(text: &str) -> bool {
    let is_key = |key: &str| {
        key.starts_with(|c: char| c.is_ascii_lowercase())
            && key
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.next() == Some("---")
        && lines
            .next()
            .and_then(|line| line.split_once(':'))
            .is_some_and(|(key, _)| is_key(key))
        && lines.any(|line| line == "---")
}

/// A field's `None` is not minijinja's `none`, which filters and `~` would convert to the text
/// `None`. The test `is none` accepts both, but `==` cannot be overridden.
fn reject_none_comparisons(linked: &LinkedTemplate<'_>) -> Result<(), SourceError> {
    use Token::{Eq, Ident, Ne};

    let is_comparison = |tokens: &[Token<'_>]| {
        matches!(
            tokens,
            [Eq | Ne, Ident("none" | "None")] | [Ident("none" | "None"), Eq | Ne]
        )
    };
    for (name, template) in linked.environment.templates() {
        let mut tags = iter_tags(template.source());
        if let Some(tag) = tags.find(|tag| tag.tokens.windows(2).any(is_comparison)) {
            let message = "`==` and `!=` cannot detect `None`; write `is none` or `is not none`";
            return Err(linked
                .sources
                .create_error(name, tag.get_line(), message.into()));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_starts_with_a_key_and_is_closed() {
        assert!(has_front_matter("\n---\ndescription: a\n---\nb"));
        for text in ["---\nNote: a\n---", "---\na b\n---", "---\na: b", "a\n---"] {
            assert!(!has_front_matter(text), "{text:?}");
        }
    }
}
