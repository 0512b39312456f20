//! Replaces the files of typed templates with those in a directory, and reloads them.

mod loader;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use self::loader::OverrideLoader;
use super::source::{TemplateSource, TypedTemplate};
use crate::files::directory::reload::{Reloadable, spawn_reload_thread};
use crate::files::directory::watcher::WatchTargets;
use crate::log::log_failure;
use crate::server::source::{Diagnostic, Source, SourceReport};
use crate::server::{Server, ServerBuilder};
use crate::sync::lock_mutex;

impl ServerBuilder {
    /// Replaces each embedded file of a [`Template`](trait@crate::Template) with the file at the
    /// same relative path in `directory`, if there is one. The files are reloaded when they change,
    /// until the server is dropped.
    ///
    /// An override must pass the same checks as at compile time. One that fails is logged, and the
    /// last valid version stays in use. [`build`](Self::build) fails if it cannot read `directory`.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
    /// use mcp_prompts::{Server, Template, prompt};
    ///
    /// #[derive(Template)]
    /// #[template(path = "tests/prompts/greeting.md")]
    /// struct Greeting { names: Vec<String> }
    ///
    /// #[prompt]
    /// fn greet(names: Vec<String>) -> Greeting { Greeting { names } }
    ///
    /// let directory = tempfile::tempdir()?;
    /// std::fs::create_dir_all(directory.path().join("tests/prompts"))?;
    /// std::fs::write(directory.path().join("tests/prompts/greeting.md"), "Welcome {{ names }}.")?;
    ///
    /// let builder = Server::builder("team", "1.0.0").prompts([GREET]);
    /// let server = builder.override_templates(directory.path()).build()?;
    /// let reply = server.get("greet", &[("names", "Ada")]).await?;
    /// assert_eq!(reply.messages[0].text(), Some("Welcome Ada."));
    /// # Ok(()) }
    /// ```
    pub fn override_templates(mut self, directory: impl Into<PathBuf>) -> Self {
        let path = directory.into();
        let overrides = Arc::new(TemplateOverrides {
            loader: Mutex::new(OverrideLoader::new(path.clone())),
            path,
            published: RwLock::default(),
            report: Mutex::default(),
        });
        self.sources.push(overrides.clone());
        if self
            .settings
            .template_overrides
            .replace(overrides)
            .is_some()
        {
            let problem = "`override_templates` was called twice; a server has one such directory";
            self.problems.push(problem.into());
        }
        self
    }
}

pub(crate) struct TemplateOverrides {
    path: PathBuf,
    /// Locked before the other fields, and held while files are read.
    loader: Mutex<OverrideLoader>,
    /// The last valid override of each loaded template, by the template's index. `None` selects the
    /// embedded version.
    published: RwLock<BTreeMap<usize, Option<Arc<TypedTemplate>>>>,
    report: Mutex<Arc<SourceReport>>,
}

impl TemplateOverrides {
    pub(super) fn find_override(
        &self,
        source: &'static TemplateSource,
    ) -> Option<Arc<TypedTemplate>> {
        let index = source.register_template();
        let find_published = || {
            let published = self.published.read();
            published
                .unwrap_or_else(PoisonError::into_inner)
                .get(&index)
                .cloned()
        };
        find_published().or_else(|| {
            // No prompt returned this template at the last scan. Its first request loads it, so
            // that no client receives wording that the directory replaces.
            let mut loader = lock_mutex(&self.loader);
            let read_error = loader.load_template(source).err();
            self.publish_templates(&mut loader, |candidate| candidate == index);
            if let Some(error) = read_error {
                self.report_read_error(&error);
            }
            find_published()
        })?
    }

    /// Serves the valid result of each loaded template for whose index `is_selected` returns true.
    fn publish_templates(&self, loader: &mut OverrideLoader, is_selected: impl Fn(usize) -> bool) {
        // The report is stored first, so that it is current once a client sees the new wording.
        self.store_diagnostics(loader.list_diagnostics());
        let mut published = self
            .published
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        for (&index, loaded) in &mut loader.templates {
            if is_selected(index) {
                let current = published.entry(index).or_default();
                if let Some(template) = loaded.publish_result() {
                    *current = template;
                }
            }
        }
    }

    /// Logs each error that the previous report did not contain.
    fn store_diagnostics(&self, diagnostics: BTreeSet<Diagnostic>) {
        let mut report = lock_mutex(&self.report);
        for diagnostic in diagnostics.difference(&report.diagnostics) {
            log_diagnostic(diagnostic);
        }
        Arc::make_mut(&mut report).diagnostics = diagnostics;
    }

    fn report_read_error(&self, error: &io::Error) {
        let message = format!("cannot read the override directory: {error}");
        let diagnostic = Diagnostic::error(self.path.display(), message);
        if Arc::make_mut(&mut lock_mutex(&self.report))
            .diagnostics
            .insert(diagnostic.clone())
        {
            log_diagnostic(&diagnostic);
        }
    }
}

fn log_diagnostic(diagnostic: &Diagnostic) {
    if diagnostic.is_error {
        log_failure("not loaded", &diagnostic.to_string());
    }
}

impl Source for TemplateOverrides {
    fn start_source(mut self: Arc<Self>, server: &Server) -> Result<(), String> {
        let path = self.path.clone();
        let format_error =
            |error: io::Error| format!("cannot read the override directory {path:?}: {error}");
        let absolute_path = std::path::absolute(&path).map_err(format_error)?;
        lock_mutex(&self.loader).absolute_path = absolute_path.clone();
        self.scan_changes().map_err(format_error)?;
        self.publish_changes(server);
        spawn_reload_thread(absolute_path, self, server)
            .map_err(|error| format!("cannot start the thread that reloads {path:?}: {error}"))
    }

    fn get_path(&self) -> &Path {
        &self.path
    }

    fn get_report(&self) -> Arc<SourceReport> {
        lock_mutex(&self.report).clone()
    }
}

impl Reloadable for Arc<TemplateOverrides> {
    fn scan_changes(&mut self) -> io::Result<bool> {
        lock_mutex(&self.loader).scan_directory()
    }

    fn has_missing_content(&self) -> bool {
        lock_mutex(&self.loader).has_missing_content()
    }

    fn list_watch_targets(&self) -> WatchTargets {
        lock_mutex(&self.loader).list_watch_targets()
    }

    fn publish_changes(&mut self, _server: &Server) {
        self.publish_templates(&mut lock_mutex(&self.loader), |_| true);
    }

    fn report_scan_error(&mut self, error: &io::Error) {
        self.report_read_error(error);
    }
}
