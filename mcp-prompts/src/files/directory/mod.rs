//! Serves a prompt directory and keeps it synchronized with the disk.
//!
//! `reload` decides when to scan, using the events from `watcher`. `listing` finds the prompt
//! files, `reader` reads them, `loader` compiles those that changed, and `publisher` updates the
//! server's registry. `reload`, `watcher` and `reader` do not depend on prompts, so they also
//! support other content that is reloaded from a directory.

mod collisions;
pub(crate) mod listing;
mod loader;
mod publisher;
pub(crate) mod reader;
pub(crate) mod reload;
pub(crate) mod watcher;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tracing::subscriber::NoSubscriber;

use self::loader::DirectoryLoader;
use self::publisher::Publisher;
use self::reload::{Reloadable, spawn_reload_thread};
use self::watcher::WatchTargets;
use crate::log::log_failure;
use crate::server::Server;
use crate::server::source::{Diagnostic, Source, SourceReport};
use crate::skills::SkillLoader;
use crate::sync::lock_mutex;

pub(super) struct DirectorySource {
    path: PathBuf,
    allows_external_links: bool,
    report: Mutex<Arc<SourceReport>>,
}

impl DirectorySource {
    pub fn new(path: PathBuf, allows_external_links: bool) -> Self {
        Self {
            path,
            allows_external_links,
            report: Mutex::default(),
        }
    }

    /// Stores `report`, and logs each error that the previous report did not contain.
    fn store_report(&self, report: SourceReport) {
        let mut current = lock_mutex(&self.report);
        for diagnostic in report.diagnostics.difference(&current.diagnostics) {
            if diagnostic.is_error {
                log_failure("not loaded", &diagnostic.to_string());
            }
        }
        *current = Arc::new(report);
    }
}

impl Source for DirectorySource {
    fn start_source(self: Arc<Self>, server: &Server) -> Result<(), String> {
        let path = self.path.clone();
        let format_error =
            |error: io::Error| format!("cannot read the prompt directory {path:?}: {error}");
        let absolute_path = std::path::absolute(&path).map_err(format_error)?;
        let mut directory = PromptDirectory {
            loader: DirectoryLoader::new(
                path.clone(),
                absolute_path.clone(),
                self.allows_external_links,
            ),
            skills: SkillLoader::new(path.clone(), absolute_path.clone()),
            source: self,
            publisher: Publisher::default(),
            has_unpublished_changes: true,
            has_scan_error: false,
        };
        directory.scan_changes().map_err(format_error)?;
        directory.publish_changes(server);
        spawn_reload_thread(absolute_path, directory, server)
            .map_err(|error| format!("cannot start the thread that reloads {path:?}: {error}"))
    }

    fn get_path(&self) -> &Path {
        &self.path
    }

    fn allows_external_links(&self) -> bool {
        self.allows_external_links
    }

    fn get_report(&self) -> Arc<SourceReport> {
        lock_mutex(&self.report).clone()
    }

    fn is_prompt_directory(&self) -> bool {
        true
    }
}

/// The state of a `DirectorySource` that its reload thread owns.
struct PromptDirectory {
    source: Arc<DirectorySource>,
    loader: DirectoryLoader,
    skills: SkillLoader,
    publisher: Publisher,
    has_unpublished_changes: bool,
    /// Whether the current report says that the directory itself cannot be read.
    has_scan_error: bool,
}

impl Reloadable for PromptDirectory {
    fn scan_changes(&mut self) -> io::Result<bool> {
        let has_changed = self.loader.scan_directory(&mut self.skills)?;
        self.has_unpublished_changes |= has_changed;
        Ok(has_changed)
    }

    fn has_missing_content(&self) -> bool {
        self.has_unpublished_changes && self.publisher.has_missing_content(&self.loader)
    }

    fn list_watch_targets(&self) -> WatchTargets {
        let mut targets = self.loader.list_watch_targets();
        targets.add_skill_directories(self.skills.list_directories());
        targets
    }

    fn publish_changes(&mut self, server: &Server) {
        let has_recovered = std::mem::take(&mut self.has_scan_error);
        let has_changed = std::mem::take(&mut self.has_unpublished_changes);
        let may_resolve_conflict =
            self.skills.has_conflicts() || self.publisher.has_resolved_conflict(server);
        if !(has_changed || has_recovered || may_resolve_conflict) {
            return;
        }
        let report = self
            .publisher
            .publish_prompts(&self.loader, &mut self.skills, server);
        let prompt_count = report.files.len();
        self.source.store_report(report);
        if has_recovered {
            log_recovery(&self.source.path);
        }
        for path in self.publisher.take_recovered_paths() {
            log_recovery(&self.source.path.join(path));
        }
        let compiled_count = self.loader.finish_reload();
        tracing::debug!(
            directory = ?self.source.path,
            prompt_count,
            compiled_count,
            "loaded a prompt directory"
        );
    }

    fn report_scan_error(&mut self, error: &io::Error) {
        self.has_scan_error = true;
        let mut report = Arc::unwrap_or_clone(self.source.get_report());
        let message = format!("cannot read the prompt directory: {error}");
        report
            .diagnostics
            .insert(Diagnostic::error(self.source.path.display(), message));
        self.source.store_report(report);
    }
}

/// Logs that `path` loads after an error, to the destination that `log_failure` used for the error.
fn log_recovery(path: &Path) {
    if tracing::dispatcher::get_default(|dispatch| dispatch.is::<NoSubscriber>()) {
        // A failure to write to stderr cannot be reported.
        let _ = writeln!(io::stderr(), "mcp-prompts: loaded again: {path:?}");
    } else {
        tracing::info!(?path, "loaded again");
    }
}
