//! Compiles the files of a prompt directory, and recompiles those that change.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::collisions::{disambiguate_prompt, find_colliding_paths};
use super::listing::{Listing, list_directory};
use super::reader::{AssetCache, DirectoryReader, FileSnapshot, ReadResult};
use super::watcher::WatchTargets;
use crate::definition::{Prompt, PromptDefinition};
use crate::files::MAX_FILE_SIZE;
use crate::files::compile::{CompileOutcome, compile_file};
use crate::files::format::documentation::is_documentation;
use crate::files::format::skill::SkillLocation;
use crate::files::paths::get_skill_directory;
use crate::files::tags::recover_tags;
use crate::handler::States;
use crate::server::source::Diagnostic;
use crate::skills::SkillLoader;

pub(super) enum LoadOutcome {
    Loaded(Arc<PromptDefinition>),
    /// The file failed to compile. `tags` are the tags that it appears to declare.
    Invalid {
        tags: Vec<String>,
    },
    /// The read failed with a transient error, so the content is unknown.
    Unreadable,
    /// The file is a repository's own document, such as `README.md`.
    Documentation,
    /// The file is skipped, absent, or rejected without being read.
    NoPrompt,
}

pub(super) struct LoadedFile {
    /// The snapshot of the file itself, followed by those of its dependencies.
    pub snapshots: Vec<FileSnapshot>,
    pub outcome: LoadOutcome,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the prompt name needs a suffix to differ from that of another file.
    has_collision: bool,
}

/// The state of a directory as of the last scan. Clients see none of it until it is published.
pub(super) struct DirectoryLoader {
    compiler: FileCompiler,
    /// The canonical path of the directory.
    root: PathBuf,
    allows_external_links: bool,
    listing: Listing,
    files: HashMap<PathBuf, LoadedFile>,
    assets: AssetCache,
    /// The number of files compiled since the last call to `finish_reload`.
    compiled_count: usize,
}

impl DirectoryLoader {
    /// `display_path` is used in diagnostics.
    pub fn new(display_path: PathBuf, absolute_path: PathBuf, allows_external_links: bool) -> Self {
        Self {
            compiler: FileCompiler {
                display_path,
                absolute_path: absolute_path.clone(),
            },
            root: absolute_path,
            allows_external_links,
            listing: Listing::default(),
            files: HashMap::new(),
            assets: AssetCache::default(),
            compiled_count: 0,
        }
    }

    /// Compiles the files that changed since the last scan, and scans `skills`. Returns whether
    /// anything changed.
    pub fn scan_directory(&mut self, skills: &mut SkillLoader) -> io::Result<bool> {
        let mut reader = DirectoryReader::new(&self.compiler.absolute_path, &mut self.assets)?;
        reader.set_external_links(self.allows_external_links);
        let mut listing = list_directory(&mut reader)?;
        let mut has_changed = listing.errors != self.listing.errors
            || listing.host_directories != self.listing.host_directories;
        has_changed |= skills.scan_skills(&reader, &listing);
        let colliding_paths = find_colliding_paths(&listing.prompt_files);

        let mut previous_files = std::mem::take(&mut self.files);
        self.files.reserve(listing.prompt_files.len());
        for path in std::mem::take(&mut listing.prompt_files) {
            let has_collision = colliding_paths.contains(&path);
            if let Some(mut file) = previous_files.remove(&path)
                && file.has_collision == has_collision
                && reader.verify_snapshots(&mut file.snapshots)
            {
                self.files.insert(path, file);
                continue;
            }
            let file = self.compiler.load_file(&mut reader, &path, has_collision);
            self.files.insert(path, file);
            self.compiled_count += 1;
            has_changed = true;
        }
        for (path, file) in previous_files {
            if listing.is_unknown(&path) {
                self.files.insert(path, file);
            } else {
                has_changed = true;
            }
        }
        for directory in std::mem::take(&mut self.listing.directories) {
            if listing.is_unknown(&directory) {
                listing.directories.insert(directory);
            }
        }
        self.root = reader.get_root().into();
        self.listing = listing;
        Ok(has_changed)
    }

    /// Frees unused assets. Returns the number of files compiled since the previous call.
    pub fn finish_reload(&mut self) -> usize {
        self.assets.evict_unused();
        std::mem::take(&mut self.compiled_count)
    }

    pub fn get_files(&self) -> &HashMap<PathBuf, LoadedFile> {
        &self.files
    }

    /// Returns the relative `path` as diagnostics show it.
    pub fn format_path(&self, path: &Path) -> String {
        self.compiler.format_path(path)
    }

    pub fn list_diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let listing_errors = self
            .listing
            .errors
            .iter()
            .map(|(path, error)| Diagnostic::error(self.format_path(path), &error.message));
        self.files
            .values()
            .flat_map(|file| file.diagnostics.iter().cloned())
            .chain(listing_errors)
            .chain(self.check_host_directories())
    }

    pub fn list_documentation_files(&self) -> impl Iterator<Item = String> {
        self.files
            .iter()
            .filter(|(_, file)| matches!(file.outcome, LoadOutcome::Documentation))
            .map(|(path, _)| self.format_path(path))
    }

    /// Reports hidden command directories. If no file is a prompt, the path is probably a mistake.
    fn check_host_directories(&self) -> Option<Diagnostic> {
        if self.listing.host_directories.is_empty() {
            return None;
        }
        let message = format!(
            "hidden directories are skipped; to serve the files in {}, use that path as the prompt directory",
            self.listing.host_directories.join(" or ")
        );
        let mut outcomes = self.files.values().map(|file| &file.outcome);
        Some(Diagnostic {
            is_error: outcomes.all(|outcome| {
                matches!(outcome, LoadOutcome::NoPrompt | LoadOutcome::Documentation)
            }),
            ..Diagnostic::error(self.compiler.display_path.display(), message)
        })
    }

    /// Lists the paths that could not be listed, read or compiled.
    pub fn list_failed_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files
            .iter()
            .filter(|(_, file)| file.diagnostics.iter().any(|item| item.is_error))
            .map(|(path, _)| path)
            .chain(self.listing.errors.keys())
    }

    pub fn list_watch_targets(&self) -> WatchTargets {
        let referenced_paths = self.files.values().flat_map(|file| {
            let dependencies = file.snapshots[1..].iter().map(|snapshot| &snapshot.path);
            let link_targets = file.snapshots.iter().flat_map(|item| &item.link_target);
            dependencies.chain(link_targets)
        });
        WatchTargets::new(
            &self.root,
            self.listing.directories.iter(),
            referenced_paths.chain(&self.listing.directory_links),
        )
    }
}

/// The settings with which the files of one directory are compiled.
struct FileCompiler {
    display_path: PathBuf,
    absolute_path: PathBuf,
}

impl FileCompiler {
    fn format_path(&self, path: &Path) -> String {
        self.display_path.join(path).display().to_string()
    }

    fn load_file(
        &self,
        reader: &mut DirectoryReader<'_>,
        path: &Path,
        has_collision: bool,
    ) -> LoadedFile {
        let ReadResult { content, snapshot } = reader.read_file(path, MAX_FILE_SIZE);
        let mut file = LoadedFile {
            snapshots: vec![snapshot],
            outcome: LoadOutcome::NoPrompt,
            diagnostics: Vec::new(),
            has_collision,
        };
        let bytes = match content {
            Ok(bytes) => bytes,
            Err(error) => {
                if error.is_transient {
                    file.outcome = LoadOutcome::Unreadable;
                }
                file.diagnostics = vec![Diagnostic::error(self.format_path(path), error.message)];
                return file;
            }
        };
        if is_documentation(path, &bytes) {
            file.outcome = LoadOutcome::Documentation;
            return file;
        }
        if path == Path::new("SKILL.md") {
            let message = "a skill must be a subdirectory; to serve this one, use its parent as the prompt directory";
            file.diagnostics
                .push(Diagnostic::warning(self.format_path(path), message));
        }
        let skill_location = get_skill_directory(path).map(|directory| SkillLocation {
            relative_directory: directory.into(),
            directory: self.absolute_path.join(directory),
        });
        let result = compile_file(
            &self.display_path,
            path,
            &bytes,
            skill_location,
            &mut |reference, size_limit| {
                reader.read_reference(reference, size_limit, &mut file.snapshots)
            },
            &mut file.diagnostics,
        );
        let result = match result {
            Ok(CompileOutcome::Compiled(prompt)) => self.prepare_prompt(prompt, path),
            Ok(CompileOutcome::Skipped(reason)) => {
                file.diagnostics = vec![reason];
                return file;
            }
            Err(error) => Err(error),
        };
        match result {
            Ok(mut prompt) => {
                disambiguate_prompt(&mut prompt.info, path, has_collision);
                file.outcome = LoadOutcome::Loaded(Arc::new(prompt));
            }
            Err(error) => {
                let tags = recover_tags(path, &bytes);
                file.outcome = LoadOutcome::Invalid { tags };
                file.diagnostics = vec![error];
            }
        }
        file
    }

    fn prepare_prompt(&self, prompt: Prompt, path: &Path) -> Result<PromptDefinition, Diagnostic> {
        let mut errors = Vec::new();
        let definition = prompt.prepare_definition(&States::default(), &mut errors);
        if let Some(error) = errors.pop() {
            return Err(Diagnostic::error(self.format_path(path), error));
        }
        Ok(definition)
    }
}
