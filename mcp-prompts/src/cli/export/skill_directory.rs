//! Validates and copies a skill that exists in a prompt directory.

use std::ffi::OsStr;
use std::fs;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::WalkDir;

use super::names::is_valid_skill_name;
use super::plugin::Plugin;
use super::skills::MAX_DESCRIPTION_LENGTH;
use super::{CommandError, describe_io_error};
use crate::cli::config::convert_to_string;
use crate::files::front_matter::FrontMatter;
use crate::files::source_text::SourceText;
use crate::server::source::Source;

pub(super) const SKILL_FILE_NAME: &str = "SKILL.md";

pub(super) struct SkillDirectory<'a> {
    pub source: &'a dyn Source,
    pub relative_path: &'a Path,
}

impl SkillDirectory<'_> {
    pub fn get_path(&self) -> PathBuf {
        self.source.get_path().join(self.relative_path)
    }

    /// Returns the skill's name, or the reason that hosts would ignore an unchanged copy.
    pub fn validate_copy(&self, plugin: &Plugin) -> Result<String, &'static str> {
        let name = self
            .relative_path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        if !is_valid_skill_name(&name) {
            return Err("its directory name must be 1 to 64 lowercase letters, digits and hyphens");
        }
        if plugin.skill_names.contains(&*name) {
            return Err("another skill has the same directory name");
        }
        let path = self.get_path().join(SKILL_FILE_NAME);
        let bytes = fs::read(&path).unwrap_or_default();
        let text = SourceText::new(&path, &bytes).ok();
        let front_matter = text
            .as_ref()
            .and_then(|text| FrontMatter::parse_front_matter(text).ok());
        let Some(front_matter) = front_matter.filter(|_| bytes.starts_with(b"---")) else {
            return Err("it must start with YAML front matter");
        };
        if front_matter.get_text("name").as_deref() != Some(&name) {
            return Err("its \"name\" must equal its directory name");
        }
        let description = front_matter.get_text("description").unwrap_or_default();
        if !(1..=MAX_DESCRIPTION_LENGTH).contains(&description.trim().chars().count()) {
            return Err("its \"description\" must have 1 to 1024 characters");
        }
        Ok(name.into())
    }

    /// Copies the files to `destination` in the plugin, and replaces each link by its content.
    pub fn copy_files(&self, destination: &str, plugin: &mut Plugin) -> Result<(), CommandError> {
        let canonicalize =
            |path: &Path| fs::canonicalize(path).map_err(describe_io_error("read", path));
        let source_root = canonicalize(self.source.get_path())?;
        let root = canonicalize(&self.get_path())?;
        let is_allowed_target = |target: PathBuf| match target.strip_prefix(&root) {
            Ok(relative_path) => !relative_path.iter().any(is_hidden),
            // The rest of the prompt directory may belong to hidden prompts. Outside it, only the
            // target's own name counts, because dotfiles are kept in hidden directories.
            Err(_) => {
                self.source.allows_external_links()
                    && !target.starts_with(&source_root)
                    && !target.file_name().is_some_and(is_hidden)
            }
        };

        let mut entries = WalkDir::new(&root)
            .min_depth(1)
            .follow_links(true)
            .into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    // A link that is broken or forms a cycle has no content to copy.
                    let link_path =
                        error
                            .path()
                            .filter(|path| path.is_symlink())
                            .ok_or_else(|| {
                                CommandError::Prompt(format!("cannot copy a skill: {error}"))
                            })?;
                    plugin.skipped_paths.insert(link_path.into());
                    continue;
                }
            };
            let path = entry.path().strip_prefix(&root).unwrap_or(entry.path());
            let file_type = entry.file_type();
            // The server has loaded `SKILL.md`, so it is copied whatever it links to.
            let is_allowed = path == SKILL_FILE_NAME
                || !is_hidden(entry.file_name())
                    && fs::canonicalize(entry.path()).is_ok_and(is_allowed_target);
            if is_allowed && file_type.is_file() {
                plugin.copy_file(join_path(destination, path)?, entry.path())?;
            } else if !(is_allowed && file_type.is_dir()) {
                plugin.skipped_paths.insert(entry.path().into());
                if file_type.is_dir() {
                    entries.skip_current_dir();
                }
            }
        }
        Ok(())
    }
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Appends the relative `path` to `prefix`, with `/` as the separator.
pub(super) fn join_path(prefix: &str, path: &Path) -> Result<String, CommandError> {
    let path = convert_to_string(path)?.replace(MAIN_SEPARATOR, "/");
    Ok(format!("{prefix}/{path}"))
}
