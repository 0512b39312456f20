//! Loads the skills of one prompt directory, and reloads those that change.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::front_matter::parse_front_matter;
use super::traversal::{FoundFile, Traversal};
use super::uri::{format_base_uri, join_uri};
use super::{DEFINITION_FILE, MAX_TOTAL_SIZE, Skill, SkillCatalog, SkillFile};
use crate::content::ResourceData;
use crate::definition::Info;
use crate::files::directory::listing::Listing;
use crate::files::directory::reader::{DirectoryReader, FileFingerprint, read_regular_file};
use crate::files::paths::{derive_prompt_name, get_skill_directory};
use crate::files::source_text::SourceText;
use crate::files::tags::recover_tags;
use crate::server::source::Diagnostic;

const ERROR_PREFIX: &str = "not served as a skill";

struct ScannedFile {
    file: Arc<SkillFile>,
    /// `None` if the file was too new. The next scan then reads it again.
    fingerprint: Option<FileFingerprint>,
}

/// The result of the last scan of one skill's directory.
#[derive(Default)]
struct ScannedSkill {
    /// By URI. It is empty if the traversal or a read failed.
    files: BTreeMap<String, ScannedFile>,
    /// `None` if the skill is invalid. Its previous version is not kept, because the content of
    /// that version's files may no longer exist.
    skill: Option<Arc<Skill>>,
    error: Option<Diagnostic>,
    warnings: Vec<Diagnostic>,
    directories: Vec<PathBuf>,
}

pub(crate) struct SkillLoader {
    builder: SkillBuilder,
    /// By the relative path of the skill's directory.
    scanned_skills: BTreeMap<PathBuf, ScannedSkill>,
    published_skills: Vec<Arc<Skill>>,
    /// One error for each skill whose URIs belong to a skill of another prompt directory.
    conflicts: Vec<Diagnostic>,
}

impl SkillLoader {
    /// `display_path` is used in diagnostics.
    pub fn new(display_path: PathBuf, absolute_path: PathBuf) -> Self {
        Self {
            builder: SkillBuilder {
                display_path,
                absolute_path,
            },
            scanned_skills: BTreeMap::new(),
            published_skills: Vec::new(),
            conflicts: Vec::new(),
        }
    }

    /// Loads the skills of `listing` without publishing them. Returns whether anything changed.
    pub fn scan_skills(&mut self, reader: &DirectoryReader<'_>, listing: &Listing) -> bool {
        let mut previous_skills = std::mem::take(&mut self.scanned_skills);
        let mut has_changed = false;
        for directory in listing
            .prompt_files
            .iter()
            .filter_map(|path| get_skill_directory(path))
        {
            let mut scanned = previous_skills.remove(directory).unwrap_or_default();
            has_changed |= self.builder.scan_skill(reader, directory, &mut scanned);
            self.scanned_skills.insert(directory.into(), scanned);
        }
        for (directory, scanned) in previous_skills {
            if listing.is_unknown(&directory) {
                self.scanned_skills.insert(directory, scanned);
            } else {
                has_changed = true;
            }
        }
        has_changed
    }

    /// Returns `catalog` with the skills of the last scan, or `None` if it already has them.
    pub fn update_catalog(&mut self, catalog: &SkillCatalog) -> Option<SkillCatalog> {
        let (directories, candidates): (Vec<_>, Vec<_>) = self
            .scanned_skills
            .iter()
            .filter_map(|(directory, scanned)| Some((directory, scanned.skill.clone()?)))
            .unzip();
        let (results, next_catalog) = catalog.exchange_skills(&self.published_skills, &candidates);
        self.published_skills.clear();
        self.conflicts.clear();
        for ((directory, skill), is_added) in directories.into_iter().zip(candidates).zip(results) {
            if is_added {
                self.published_skills.push(skill);
            } else {
                let cause = format!(
                    "a skill of another prompt directory has URIs under {}",
                    skill.base_uri
                );
                self.conflicts
                    .push(self.builder.create_error(directory, cause));
            }
        }
        next_catalog
    }

    pub fn has_conflicts(&self) -> bool {
        !self.conflicts.is_empty()
    }

    pub fn list_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.scanned_skills
            .values()
            .flat_map(|scanned| scanned.error.iter().chain(&scanned.warnings))
            .chain(&self.conflicts)
    }

    /// Lists the canonical paths of the directories in which any file can change a skill.
    pub fn list_directories(&self) -> impl Iterator<Item = &PathBuf> {
        self.scanned_skills
            .values()
            .flat_map(|scanned| &scanned.directories)
    }
}

/// The settings with which the skills of one prompt directory are built.
struct SkillBuilder {
    display_path: PathBuf,
    absolute_path: PathBuf,
}

impl SkillBuilder {
    fn create_error(&self, directory: &Path, cause: impl std::fmt::Display) -> Diagnostic {
        let path = self.display_path.join(directory).join(DEFINITION_FILE);
        Diagnostic::error(path.display(), format!("{ERROR_PREFIX}: {cause}"))
    }

    /// Updates `scanned` from the relative `directory`. Returns whether it changed.
    fn scan_skill(
        &self,
        reader: &DirectoryReader<'_>,
        directory: &Path,
        scanned: &mut ScannedSkill,
    ) -> bool {
        let mut traversal = Traversal::default();
        let base_uri = format_base_uri(directory);
        let result = traversal
            .find_files(reader, directory)
            .and_then(|()| scan_files(traversal.files, &base_uri, &scanned.files));
        let warnings = traversal.skipped_entries.iter().map(|(path, reason)| {
            let path = self.display_path.join(directory).join(path);
            Diagnostic::warning(path.display(), format!("{reason}; skipped"))
        });
        let warnings = Vec::from_iter(warnings);
        let has_new_warnings = warnings != scanned.warnings;
        scanned.warnings = warnings;
        scanned.directories = traversal.directories;

        let files = match result {
            Ok(files) => files,
            Err(error) => {
                let error = Some(self.create_error(directory, error));
                let has_new_error = error != scanned.error;
                scanned.files.clear();
                scanned.skill = None;
                scanned.error = error;
                return has_new_error || has_new_warnings;
            }
        };
        let get_pointer = |scanned: &ScannedFile| Arc::as_ptr(&scanned.file);
        let is_unchanged = !files.is_empty()
            && files
                .values()
                .map(get_pointer)
                .eq(scanned.files.values().map(get_pointer));
        scanned.files = files;
        if is_unchanged {
            return has_new_warnings;
        }
        let result = self.build_skill(directory, base_uri, &scanned.files);
        let error = result.as_ref().err().cloned();
        let has_changed = error.is_none() || error != scanned.error;
        scanned.error = error;
        scanned.skill = result.ok().map(Arc::new);
        has_changed || has_new_warnings
    }

    fn build_skill(
        &self,
        directory: &Path,
        base_uri: String,
        files: &BTreeMap<String, ScannedFile>,
    ) -> Result<Skill, Diagnostic> {
        let uri = format!("{base_uri}{DEFINITION_FILE}");
        let content = files
            .get(&uri)
            .and_then(|scanned| scanned.file.get_content());
        let Some(ResourceData::Text(text)) = content else {
            return Err(self.create_error(directory, "it must be a UTF-8 text file"));
        };
        let path = directory.join(DEFINITION_FILE);
        let directory_name = directory.file_name().unwrap_or_default().to_string_lossy();
        let fields = parse_front_matter(text, &directory_name).map_err(|error| {
            let diagnostic = self.create_error(directory, error.message);
            let source = SourceText {
                display_path: diagnostic.location,
                text: text.clone(),
            };
            source.create_error(error.line, diagnostic.message)
        })?;
        let tags = recover_tags(&path, text.as_bytes());
        Ok(Skill {
            info: Info {
                name: derive_prompt_name(&path),
                description: fields["description"].as_str().map(Into::into),
                tags,
                has_free_form_tags: true,
                uri: Some(uri),
                mime_type: Some("text/markdown".into()),
                ..Info::default()
            },
            base_uri,
            directory: self.absolute_path.join(directory),
            front_matter: serde_json::value::to_raw_value(&fields)
                .map_err(|error| self.create_error(directory, error))?,
            files: files.values().map(|scanned| scanned.file.clone()).collect(),
            resources: OnceLock::new(),
        })
    }
}

/// Returns the current version of each of `found_files`, by URI.
fn scan_files(
    found_files: Vec<FoundFile>,
    base_uri: &str,
    previous_files: &BTreeMap<String, ScannedFile>,
) -> io::Result<BTreeMap<String, ScannedFile>> {
    let mut files = BTreeMap::new();
    for found in found_files {
        let uri = join_uri(base_uri, &found.path);
        let scanned = scan_file(&found, &uri, previous_files.get(&uri))
            .map_err(|error| io::Error::other(format!("cannot read {:?}: {error}", found.path)))?;
        files.insert(uri, scanned);
    }
    Ok(files)
}

/// Reads the file only if its fingerprint changed, and keeps `previous` if the content did not.
fn scan_file(
    found: &FoundFile,
    uri: &str,
    previous: Option<&ScannedFile>,
) -> io::Result<ScannedFile> {
    let previous = previous.filter(|previous| previous.file.absolute_path == found.absolute_path);
    let fingerprint = found.fingerprint.filter(FileFingerprint::is_reliable);
    if let Some(previous) = previous
        && previous.fingerprint.is_some()
        && previous.fingerprint == fingerprint
    {
        let file = previous.file.clone();
        return Ok(ScannedFile { file, fingerprint });
    }
    let (bytes, _) = read_regular_file(&found.absolute_path, MAX_TOTAL_SIZE)?;
    let file = SkillFile::new(uri.into(), found.absolute_path.clone(), &bytes);
    if found.path == Path::new(DEFINITION_FILE) {
        file.store_content(bytes);
    }
    let file = match previous {
        Some(previous) if previous.file.digest == file.digest => previous.file.clone(),
        _ => Arc::new(file),
    };
    Ok(ScannedFile { file, fingerprint })
}
