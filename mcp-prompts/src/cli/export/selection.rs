//! Selects the files of the prompt directories that an anonymous caller may see.

use std::collections::HashSet;
use std::path::PathBuf;

use super::CommandError;
use super::skill_directory::{SKILL_FILE_NAME, SkillDirectory};
use crate::definition::Info;
use crate::server::Server;
use crate::server::source::Source;

/// The files of one prompt, or of one skill that has no prompt.
pub(super) struct FileGroup<'a> {
    pub prompt_name: Option<String>,
    pub source_index: usize,
    pub source: &'a dyn Source,
    /// Relative to `source`: the defining file, then its partials and assets.
    pub paths: Vec<PathBuf>,
    /// Whether a visibility rule hides the skill's files, although its prompt may be visible.
    pub hides_skill: bool,
}

impl FileGroup<'_> {
    pub fn find_skill(&self) -> Option<SkillDirectory<'_>> {
        let path = self.paths.first()?;
        let relative_path = path
            .parent()
            .filter(|parent| parent.file_name().is_some())?;
        (path.ends_with(SKILL_FILE_NAME) && !self.hides_skill).then_some(SkillDirectory {
            source: self.source,
            relative_path,
        })
    }
}

/// Returns the files of `prompts`, and the visible skills that have no prompt.
pub(super) async fn select_files<'a>(
    server: &'a Server,
    prompts: &[Info],
) -> Result<Vec<FileGroup<'a>>, CommandError> {
    let mut groups = Vec::new();
    for (source_index, source) in server.get_sources().iter().enumerate() {
        for (prompt_name, paths) in source.get_report().input_paths.clone() {
            groups.push(FileGroup {
                prompt_name: Some(prompt_name),
                source_index,
                source: &**source,
                paths,
                hides_skill: false,
            });
        }
    }
    #[cfg(feature = "skills")]
    super::served_skills::merge_skills(server, &mut groups).await?;
    let prompt_names = HashSet::<_>::from_iter(prompts.iter().map(|prompt| &prompt.name));
    groups.retain(|group| {
        group
            .prompt_name
            .as_ref()
            .is_none_or(|name| prompt_names.contains(name))
    });
    Ok(groups)
}
