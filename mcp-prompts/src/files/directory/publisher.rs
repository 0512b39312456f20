//! Selects the version of each file to serve, and updates the server's registry.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::loader::{DirectoryLoader, LoadOutcome, LoadedFile};
use crate::definition::PromptDefinition;
use crate::server::Server;
use crate::server::source::{Diagnostic, SourceReport};
use crate::skills::SkillLoader;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    /// The prompt is in the registry.
    Served,
    /// The prompt is new, or another prompt has its name.
    Pending,
    /// The program removed or replaced the prompt. It stays out until its own file changes.
    Removed,
}

/// The last version of a file that compiled.
struct PromptVersion {
    prompt: Arc<PromptDefinition>,
    /// The digest of the file, followed by those of its dependencies.
    digests: Vec<u64>,
    status: Status,
    /// Whether the file itself, not only a dependency, changed since the last publication.
    is_edited: bool,
}

#[derive(Default)]
pub(super) struct Publisher {
    versions: HashMap<PathBuf, PromptVersion>,
    failed_paths: BTreeSet<PathBuf>,
    recovered_paths: Vec<PathBuf>,
}

impl Publisher {
    /// Returns whether a file in use is now absent or empty, as it is in the middle of a save.
    pub fn has_missing_content(&self, loader: &DirectoryLoader) -> bool {
        self.versions.iter().any(|(path, version)| {
            loader.get_files().get(path).is_none_or(|file| {
                file.snapshots.iter().any(|snapshot| {
                    snapshot.is_blank && !version.digests.contains(&snapshot.digest)
                })
            })
        })
    }

    /// Returns whether the name of a pending prompt has become available.
    pub fn has_resolved_conflict(&self, server: &Server) -> bool {
        self.versions.values().any(|version| {
            version.status == Status::Pending && !server.has_prompt(&version.prompt.info.name)
        })
    }

    /// Applies the last scan of `loader` and `skills` to the registry, as one change.
    pub fn publish_prompts(
        &mut self,
        loader: &DirectoryLoader,
        skills: &mut SkillLoader,
        server: &Server,
    ) -> SourceReport {
        let served_prompts: Vec<_> = self
            .versions
            .values()
            .filter(|version| version.status == Status::Served)
            .map(|version| version.prompt.clone())
            .collect();
        let mut previous_versions = std::mem::take(&mut self.versions);
        let mut versions: Vec<_> = loader
            .get_files()
            .iter()
            .filter_map(|(path, file)| {
                Some((path, select_version(file, previous_versions.remove(path))?))
            })
            .collect();
        // The first claim to a name wins: a served file precedes a new one, then paths decide.
        versions.sort_unstable_by_key(|(path, version)| (version.status, *path));

        let select_prompts = |removed_names: &HashSet<&str>| {
            mark_removed(&mut versions, removed_names);
            versions
                .iter()
                .filter(|(_, version)| version.status != Status::Removed)
                .map(|(_, version)| version.prompt.clone())
                .collect()
        };
        let registration_results =
            server.exchange_prompts(&served_prompts, select_prompts, |catalog| {
                skills.update_catalog(catalog)
            });

        let mut report = SourceReport {
            diagnostics: loader
                .list_diagnostics()
                .chain(skills.list_diagnostics().cloned())
                .collect(),
            documentation_files: loader.list_documentation_files().collect(),
            ..SourceReport::default()
        };
        let candidates = versions
            .iter_mut()
            .filter(|(_, version)| version.status != Status::Removed);
        for ((path, version), is_registered) in candidates.zip(registration_results) {
            let name = &version.prompt.info.name;
            if is_registered {
                version.status = Status::Served;
                report.files.insert(name.clone(), loader.format_path(path));
                let snapshots = loader.get_files()[*path].snapshots.iter();
                let input_paths = snapshots.map(|snapshot| snapshot.path.clone()).collect();
                report.input_paths.insert(name.clone(), input_paths);
            } else {
                version.status = Status::Pending;
                let owner = report.files.get(name);
                let owner = owner.map_or("another prompt of this server", String::as_str);
                let message = format!("the name {name:?} is taken by {owner}");
                let error = Diagnostic::error(loader.format_path(path), message);
                report.diagnostics.insert(error);
            }
        }
        self.versions = versions
            .into_iter()
            .map(|(path, version)| (path.clone(), version))
            .collect();
        self.update_failed_paths(loader);
        report
    }

    /// Returns the paths that failed to load earlier and have loaded since the previous call.
    pub fn take_recovered_paths(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.recovered_paths)
    }

    fn update_failed_paths(&mut self, loader: &DirectoryLoader) {
        let pending_paths = self
            .versions
            .iter()
            .filter(|(_, version)| version.status == Status::Pending)
            .map(|(path, _)| path);
        let failed_paths = loader.list_failed_paths().chain(pending_paths);
        let previous = std::mem::replace(&mut self.failed_paths, failed_paths.cloned().collect());
        if previous.is_empty() {
            return;
        }
        // A path that was deleted is no longer failed, but has not recovered.
        let loaded_paths = self.versions.keys().flat_map(|path| path.ancestors());
        let loaded_paths = HashSet::<_>::from_iter(loaded_paths);
        let recovered_paths = previous
            .difference(&self.failed_paths)
            .filter(|path| loaded_paths.contains(path.as_path()));
        self.recovered_paths.extend(recovered_paths.cloned());
    }
}

/// Marks every unedited file whose prompt has one of `removed_names`. That includes pending files,
/// which would otherwise take over the name.
fn mark_removed(versions: &mut [(&PathBuf, PromptVersion)], removed_names: &HashSet<&str>) {
    for (_, version) in versions {
        let is_edited = std::mem::take(&mut version.is_edited);
        if !is_edited && removed_names.contains(&*version.prompt.info.name) {
            version.status = Status::Removed;
        }
    }
}

/// Returns the version to serve for `file`, given the `previous` one.
fn select_version(file: &LoadedFile, previous: Option<PromptVersion>) -> Option<PromptVersion> {
    let prompt = match &file.outcome {
        LoadOutcome::Loaded(prompt) => prompt,
        LoadOutcome::Unreadable => return previous,
        LoadOutcome::NoPrompt | LoadOutcome::Documentation => return None,
        // Tags control visibility, so the previous version must not outlive a change to them.
        LoadOutcome::Invalid { tags } => {
            return previous.filter(|previous| {
                BTreeSet::from_iter(tags) == BTreeSet::from_iter(&previous.prompt.info.tags)
            });
        }
    };
    let digests = Vec::from_iter(file.snapshots.iter().map(|snapshot| snapshot.digest));
    let mut version = PromptVersion {
        prompt: prompt.clone(),
        digests,
        status: Status::Pending,
        is_edited: true,
    };
    if let Some(previous) = previous {
        let has_same_name = previous.prompt.info.name == prompt.info.name;
        if has_same_name && previous.digests == version.digests {
            return Some(previous);
        }
        version.is_edited = previous.digests[0] != version.digests[0];
        let keeps_status = match previous.status {
            Status::Removed => !version.is_edited,
            Status::Served | Status::Pending => has_same_name,
        };
        if keeps_status {
            version.status = previous.status;
        }
    }
    Some(version)
}
