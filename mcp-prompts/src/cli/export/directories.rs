//! Copies prompt files and existing skills from the prompt directories.
//!
//! A directory is never copied as a whole. It may contain secrets and hidden prompts, so only the
//! files of the exported prompts and skills are copied.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf, absolute};

use serde_json::json;

use super::CommandError;
use super::arguments::format_copy_path;
use super::plugin::Plugin;
use super::selection::FileGroup;
use super::skill_directory::join_path;
use crate::cli::terminal;
use crate::server::Server;
use crate::server::plugin::PluginSettings;

/// Copies the files of `groups`, and adds the settings that make `executable` read the copies.
pub(super) fn copy_prompt_files(
    server: &Server,
    groups: &[FileGroup<'_>],
    executable: &str,
    plugin: &mut Plugin,
) -> Result<(), CommandError> {
    let mut sources = server.get_sources().iter();
    if let Some(source) = sources.find(|source| !source.is_prompt_directory()) {
        return Err(CommandError::Prompt(format!(
            "a plugin cannot contain the template overrides in {:?}; export without \
             `override_templates`, or with `--url`",
            source.get_path()
        )));
    }
    for group in groups {
        let destination = format!("server/{}", format_copy_path(group.source_index));
        for path in &group.paths {
            let source_path = group.source.get_path().join(path);
            plugin.copy_file(join_path(&destination, path)?, &source_path)?;
        }
        if let Some(skill) = group.find_skill() {
            skill.copy_files(&join_path(&destination, skill.relative_path)?, plugin)?;
        }
    }
    // A directory without exported files is omitted, because Git and archives drop empty ones.
    let source_indices = BTreeSet::from_iter(groups.iter().map(|group| group.source_index));
    let settings = PluginSettings {
        server_name: server.get_settings().server_info.name.clone(),
        prompt_directories: source_indices.into_iter().map(format_copy_path).collect(),
    };
    let settings_path = format!("{executable}.{}", PluginSettings::FILE_EXTENSION);
    plugin.add_json(&settings_path, &json!(settings));
    Ok(())
}

/// Copies the valid skills among `groups` to `skills/`, and returns the names of their prompts.
pub(super) fn copy_skills(
    groups: &[FileGroup<'_>],
    plugin: &mut Plugin,
) -> Result<HashSet<String>, CommandError> {
    let mut prompt_names = HashSet::new();
    for group in groups {
        let Some(skill) = group.find_skill() else {
            continue;
        };
        match skill.validate_copy(plugin) {
            Ok(name) => {
                skill.copy_files(&format!("skills/{name}"), plugin)?;
                plugin.skill_names.insert(name);
                prompt_names.extend(group.prompt_name.clone());
            }
            Err(reason) => {
                let outcome = match group.prompt_name {
                    Some(_) => "is exported as a tool call instead of a copy",
                    None => "is not copied to `skills`",
                };
                let path = skill.get_path();
                terminal::print_warning(&format!("the skill {path:?} {outcome}: {reason}"));
            }
        }
    }
    Ok(prompt_names)
}

/// Fails if the server would load files of the plugin as prompts on its next start.
pub(super) fn check_output_location(
    server: &Server,
    output_directory: &Path,
    plugin: &Plugin,
) -> Result<(), CommandError> {
    let output_path = resolve_path(output_directory);
    let is_ignored = |name: &OsStr| matches!(name.as_encoded_bytes(), [b'.' | b'_', ..]);
    for source in server.get_sources() {
        let source_path = resolve_path(source.get_path());
        let is_scanned = |path: &String| {
            let path = output_path.join(path);
            let relative_path = path.strip_prefix(&source_path);
            relative_path.is_ok_and(|path| !path.iter().any(is_ignored))
        };
        if plugin.files.keys().any(is_scanned) {
            return Err(CommandError::Usage(format!(
                "exporting to {output_directory:?} would write into the prompt directory {:?}; \
                 choose a directory outside it, or one whose name starts with `_`",
                source.get_path()
            )));
        }
    }
    Ok(())
}

/// Returns the canonical form of `path`, whose last components may not exist.
fn resolve_path(path: &Path) -> PathBuf {
    let path = absolute(path).unwrap_or_else(|_| path.into());
    let resolved_path = path.ancestors().find_map(|ancestor| {
        let suffix = path.strip_prefix(ancestor).ok()?;
        Some(fs::canonicalize(ancestor).ok()?.join(suffix))
    });
    resolved_path.unwrap_or(path)
}
