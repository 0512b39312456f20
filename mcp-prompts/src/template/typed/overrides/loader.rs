//! Compiles typed templates from an override directory, with the embedded files as the fallback.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, iter};

use crate::files::directory::reader::{AssetCache, DirectoryReader, FileSnapshot};
use crate::files::directory::watcher::WatchTargets;
use crate::message_format::find_closest_match;
use crate::server::source::Diagnostic;
use crate::template::check::source::LoadedFile;
use crate::template::typed::source::{TemplateSource, TypedTemplate, list_registered_sources};

pub(super) struct OverrideLoader {
    /// The directory as the program specified it.
    display_path: PathBuf,
    pub absolute_path: PathBuf,
    /// The canonical path of the directory at the last scan.
    root: PathBuf,
    assets: AssetCache,
    /// By the template's index.
    pub templates: BTreeMap<usize, LoadedTemplate>,
    warnings: Vec<Diagnostic>,
}

/// The result of the last attempt to load one template. The default is the embedded version.
#[derive(Default)]
pub(super) struct LoadedTemplate {
    /// One snapshot for each path that was tried, including those that do not exist.
    snapshots: Vec<FileSnapshot>,
    /// `None` if the directory has none of the template's files.
    template: Option<Arc<TypedTemplate>>,
    error: Option<Diagnostic>,
    /// The files that had content when the template was last published.
    published_paths: Vec<PathBuf>,
}

impl LoadedTemplate {
    /// Marks the result as published, and returns it unless it is an error.
    pub fn publish_result(&mut self) -> Option<Option<Arc<TypedTemplate>>> {
        let files = self.snapshots.iter().filter(|snapshot| !snapshot.is_blank);
        self.published_paths = files.map(|snapshot| snapshot.path.clone()).collect();
        self.error.is_none().then(|| self.template.clone())
    }

    /// Compiles the template again if a file changed, and returns whether one did.
    fn reload_template(
        &mut self,
        source: &TemplateSource,
        reader: &mut DirectoryReader<'_>,
        directory: &Path,
    ) -> bool {
        if !self.snapshots.is_empty() && reader.verify_snapshots(&mut self.snapshots) {
            return false;
        }
        self.snapshots.clear();
        let mut has_override = false;
        let result = source.compile_template(&mut |path, size_limit| {
            let display_path = directory.join(path).display().to_string();
            match reader.read_reference(path, size_limit, &mut self.snapshots) {
                Ok(bytes) => {
                    has_override = true;
                    Ok(LoadedFile {
                        display_path,
                        bytes,
                    })
                }
                Err(_) if is_absent(reader, path) => source
                    .load_embedded_file(path)
                    .ok_or_else(|| format!("{display_path} does not exist")),
                Err(cause) => Err(format!("cannot read {display_path}: {cause}")),
            }
        });
        self.error = result.as_ref().err().cloned();
        self.template = result.ok().filter(|_| has_override);
        true
    }
}

fn is_absent(reader: &DirectoryReader<'_>, path: &str) -> bool {
    let result = reader.resolve_path(Path::new(path));
    result
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
}

impl OverrideLoader {
    pub fn new(path: PathBuf) -> Self {
        Self {
            absolute_path: path.clone(),
            root: path.clone(),
            display_path: path,
            assets: AssetCache::default(),
            templates: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    /// Loads each registered template that is new or has changed. Returns whether there was one.
    pub fn scan_directory(&mut self) -> io::Result<bool> {
        let sources = list_registered_sources();
        let has_changed = self.load_templates(&sources)?;
        self.warnings = self.find_misplaced_files(&sources);
        self.assets.evict_unused();
        Ok(has_changed)
    }

    /// Loads `source` unless it is loaded. After an error, it has the embedded version.
    pub fn load_template(&mut self, source: &'static TemplateSource) -> io::Result<()> {
        self.templates
            .entry(source.register_template())
            .or_default();
        self.load_templates(&[source]).map(drop)
    }

    fn load_templates(&mut self, sources: &[&'static TemplateSource]) -> io::Result<bool> {
        let mut reader = DirectoryReader::new(&self.absolute_path, &mut self.assets)?;
        self.root = reader.get_root().into();
        let mut has_changed = false;
        for source in sources {
            let loaded = self
                .templates
                .entry(source.register_template())
                .or_default();
            has_changed |= loaded.reload_template(source, &mut reader, &self.display_path);
        }
        Ok(has_changed)
    }

    /// Warns about each Markdown file that overrides nothing but has nearly the path of an embedded
    /// file. The directory can be a whole crate, so only the ancestors of those paths are searched.
    fn find_misplaced_files(&self, sources: &[&TemplateSource]) -> Vec<Diagnostic> {
        let embedded_files = sources.iter().flat_map(|source| source.files);
        let embedded_paths = BTreeSet::from_iter(embedded_files.map(|(path, _)| *path));
        let mut used_paths = BTreeSet::from_iter(embedded_paths.iter().map(Path::new));
        used_paths.extend(
            self.iter_snapshots()
                .map(|snapshot| snapshot.path.as_path()),
        );
        let directories = embedded_paths
            .iter()
            .flat_map(|path| Path::new(path).ancestors().skip(1));

        let mut warnings = Vec::new();
        for directory in BTreeSet::from_iter(directories) {
            for entry in fs::read_dir(self.root.join(directory))
                .into_iter()
                .flatten()
                .flatten()
            {
                let path = directory.join(entry.file_name());
                if path.extension().is_none_or(|extension| extension != "md")
                    || used_paths.contains(path.as_path())
                {
                    continue;
                }
                let candidates = embedded_paths.iter().copied();
                let candidates = candidates.filter(|candidate| !self.root.join(candidate).exists());
                if let Some(expected) = find_closest_match(&path.to_string_lossy(), candidates) {
                    let message =
                        format!("file overrides no template (did you mean {expected:?}?)");
                    let display_path = self.display_path.join(path);
                    warnings.push(Diagnostic::warning(display_path.display(), message));
                }
            }
        }
        warnings
    }

    fn iter_snapshots(&self) -> impl Iterator<Item = &FileSnapshot> {
        self.templates.values().flat_map(|loaded| &loaded.snapshots)
    }

    pub fn list_diagnostics(&self) -> BTreeSet<Diagnostic> {
        let errors = self.templates.values().flat_map(|loaded| &loaded.error);
        errors.chain(&self.warnings).cloned().collect()
    }

    pub fn has_missing_content(&self) -> bool {
        self.templates.values().any(|loaded| {
            let mut blank_files = loaded.snapshots.iter().filter(|snapshot| snapshot.is_blank);
            blank_files.any(|snapshot| loaded.published_paths.contains(&snapshot.path))
        })
    }

    pub fn list_watch_targets(&self) -> WatchTargets {
        let paths = self
            .iter_snapshots()
            .flat_map(|snapshot| iter::once(&snapshot.path).chain(&snapshot.link_target));
        WatchTargets::new(&self.root, iter::empty(), paths)
    }
}
