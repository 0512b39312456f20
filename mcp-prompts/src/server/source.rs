//! Prompt sources: prompts that are loaded from outside the program and reloaded while it runs.

#[cfg(feature = "files")]
use std::collections::HashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Server, ServerBuilder};
#[cfg(feature = "files")]
use crate::{definition::PromptDefinition, skills::SkillCatalog};

pub(crate) trait Source: Send + Sync {
    /// Registers the source's prompts with a newly built `server`. An error fails the build.
    fn start_source(self: Arc<Self>, server: &Server) -> Result<(), String>;
    /// Returns the path of the source, as the program specified it.
    fn get_path(&self) -> &Path;
    /// Returns whether the source follows symbolic links whose target is outside its path.
    fn allows_external_links(&self) -> bool {
        false
    }
    /// Returns the result of the most recent load.
    fn get_report(&self) -> Arc<SourceReport>;
    /// Whether `ServerBuilder::folder` added the source.
    fn is_prompt_directory(&self) -> bool {
        false
    }
}

/// The result of loading a source.
#[derive(Clone, Default)]
pub(crate) struct SourceReport {
    pub diagnostics: BTreeSet<Diagnostic>,
    /// The paths of the files that are skipped as documentation, which is not a defect.
    pub documentation_files: BTreeSet<String>,
    /// Maps the name of each served prompt to the path of its file.
    pub files: BTreeMap<String, String>,
    /// Maps the name of each served prompt to the paths, relative to the source, of its file and
    /// then of its partials and assets.
    pub input_paths: BTreeMap<String, Vec<PathBuf>>,
}

/// An error or a warning for the author of a prompt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Diagnostic {
    /// The file path, or the prompt name if the prompt has no file.
    pub location: String,
    /// The 1-based line number and the text of that line.
    pub line: Option<(usize, String)>,
    pub is_error: bool,
    pub message: String,
}

impl Diagnostic {
    pub fn error(place: impl fmt::Display, message: impl Into<String>) -> Self {
        Self {
            location: place.to_string(),
            line: None,
            is_error: true,
            message: message.into(),
        }
    }

    pub fn warning(place: impl fmt::Display, message: impl Into<String>) -> Self {
        Self {
            is_error: false,
            ..Self::error(place, message)
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.as_ref().map(|(number, _)| format!(":{number}"));
        write!(
            f,
            "{}{}: {}",
            self.location,
            line.unwrap_or_default(),
            self.message
        )
    }
}

impl ServerBuilder {
    pub(crate) fn add_source(mut self, source: impl Source + 'static) -> Self {
        self.sources.push(Arc::new(source));
        self
    }
}

impl Server {
    /// Atomically unregisters `previous` and registers each prompt that `select_next` returns,
    /// unless its name is in use. Returns whether each selected prompt was registered.
    ///
    /// `select_next` receives the names of the prompts in `previous` that the program has since
    /// removed or replaced. It runs under the registry's lock, so no removal is missed.
    /// `update_skills` returns the skills of the same change, or `None` to keep the current ones.
    #[cfg(feature = "files")]
    pub(crate) fn exchange_prompts(
        &self,
        previous: &[Arc<PromptDefinition>],
        select_next: impl FnOnce(&HashSet<&str>) -> Vec<Arc<PromptDefinition>>,
        update_skills: impl FnOnce(&SkillCatalog) -> Option<SkillCatalog>,
    ) -> Vec<bool> {
        let previous_pointers = HashSet::<_>::from_iter(previous.iter().map(Arc::as_ptr));
        let mut added = Vec::new();
        self.0.registry.0.send_if_modified(|snapshot| {
            let is_registered = |prompt: &Arc<PromptDefinition>| {
                snapshot
                    .find_prompt(&prompt.info.name)
                    .is_some_and(|registered| Arc::ptr_eq(registered, prompt))
            };
            let removed_names = previous
                .iter()
                .filter(|prompt| !is_registered(prompt))
                .map(|prompt| &*prompt.info.name);
            let selected = select_next(&removed_names.collect());

            let kept = snapshot
                .list_prompts()
                .iter()
                .filter(|prompt| !previous_pointers.contains(&Arc::as_ptr(prompt)));
            let mut by_name = BTreeMap::from_iter(kept.map(|prompt| (&prompt.info.name, prompt)));
            for prompt in &selected {
                let owner = by_name.entry(&prompt.info.name).or_insert(prompt);
                added.push(Arc::ptr_eq(owner, prompt));
            }
            let next = Vec::from_iter(by_name.into_values().cloned());
            let next_skills = update_skills(&snapshot.skills);
            let differs = next_skills.is_some()
                || !next
                    .iter()
                    .map(Arc::as_ptr)
                    .eq(snapshot.list_prompts().iter().map(Arc::as_ptr));
            if differs {
                let skills = next_skills.map_or_else(|| snapshot.skills.clone(), Arc::new);
                *snapshot = Arc::new(super::Snapshot::with_skills(next, skills));
            }
            differs
        });
        added
    }

    #[cfg(feature = "files")]
    pub(crate) fn has_prompt(&self, name: &str) -> bool {
        self.get_snapshot().find_prompt(name).is_some()
    }

    pub(crate) fn get_sources(&self) -> &[Arc<dyn Source>] {
        &self.0.sources
    }

    /// Returns a function that upgrades a weak reference to this server.
    pub(crate) fn create_weak_handle(&self) -> impl Fn() -> Option<Self> + Send + use<> {
        let shared = Arc::downgrade(&self.0);
        move || shared.upgrade().map(Self)
    }
}
