//! Detects the format of a file and compiles it into a prompt.

use std::path::Path;
use std::sync::Arc;

use super::declaration::{ArgumentsDeclaration, parse_arguments};
use super::format::skill::SkillLocation;
use super::format::{MarkdownFile, command, template, toml_command};
use super::front_matter::FrontMatter;
use super::metadata::is_false;
use super::paths::is_toml_file;
use super::source_text::SourceText;
use crate::definition::Prompt;
use crate::server::source::Diagnostic;

/// Reads a file that a template references, given its relative path and a size limit in bytes.
pub(crate) type ReadFile<'a> = dyn FnMut(&str, usize) -> Result<Arc<[u8]>, String> + 'a;

pub(super) enum CompileOutcome {
    Compiled(Prompt),
    /// The file defines no prompt. The diagnostic gives the reason.
    Skipped(Diagnostic),
}

impl CompileOutcome {
    pub fn skip_file(display_path: &str, reason: &str) -> Self {
        Self::Skipped(Diagnostic::warning(
            display_path,
            format!("{reason}; skipped"),
        ))
    }
}

/// Compiles `bytes`, the content of the file at `path`.
///
/// `path` is relative to `directory`, which is used only in diagnostics. `skill_location` is set
/// if the file is the `SKILL.md` of a skill on disk.
pub(super) fn compile_file(
    directory: &Path,
    path: &Path,
    bytes: &[u8],
    skill_location: Option<SkillLocation>,
    read_file: &mut ReadFile<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<CompileOutcome, Diagnostic> {
    let source = SourceText::new(&directory.join(path), bytes)?;
    if is_toml_file(path) {
        return toml_command::compile_toml_command(path, &source, warnings);
    }
    let file = MarkdownFile {
        path,
        source: &source,
        skill_location,
        front_matter: FrontMatter::parse_front_matter(&source)?,
    };
    if file.get_body().trim().is_empty() {
        return Ok(CompileOutcome::skip_file(
            &source.display_path,
            "file has no prompt text",
        ));
    }
    let user_invocable = file.front_matter.get_text("user-invocable");
    if user_invocable.is_some_and(|value| is_false(&value)) {
        return Ok(CompileOutcome::skip_file(
            &source.display_path,
            "\"user-invocable\" is false",
        ));
    }
    file.front_matter.check_keys(&source, warnings)?;
    let prompt = match parse_arguments(&file)? {
        ArgumentsDeclaration::Definitions(definitions) => {
            template::compile_template(&file, definitions, directory, read_file, warnings)?
        }
        ArgumentsDeclaration::Names(names) => {
            command::compile_command(&file, names, None, warnings)?
        }
        ArgumentsDeclaration::Hint(hint) => {
            command::compile_command(&file, Vec::new(), hint, warnings)?
        }
    };
    Ok(CompileOutcome::Compiled(prompt))
}
