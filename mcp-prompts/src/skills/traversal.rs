//! Finds the files of one skill, without reading them.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{DEFINITION_FILE, MAX_FILE_COUNT, MAX_TOTAL_SIZE};
use crate::files::directory::reader::{DirectoryReader, FileFingerprint};
use crate::files::paths::is_ignored_in_skill;

/// Bounds a traversal, because links and empty directories do not count as files.
const MAX_ENTRY_COUNT: usize = 8 * MAX_FILE_COUNT;

pub(super) struct FoundFile {
    /// The path relative to the skill's directory.
    pub path: PathBuf,
    pub absolute_path: PathBuf,
    pub fingerprint: Option<FileFingerprint>,
}

#[derive(Default)]
pub(super) struct Traversal {
    pub files: Vec<FoundFile>,
    /// The canonical paths of the traversed directories.
    pub directories: Vec<PathBuf>,
    /// The relative path of each entry that is not served, and the reason.
    pub skipped_entries: Vec<(PathBuf, &'static str)>,
}

impl Traversal {
    /// Traverses the skill in the relative `directory`. After an error, `self` has what was found
    /// before it.
    pub fn find_files(&mut self, reader: &DirectoryReader<'_>, directory: &Path) -> io::Result<()> {
        let root = reader.get_root().join(reader.resolve_path(directory)?);
        // To follow links, `walkdir` opens every ancestor of `root`, and few skills have a link.
        self.walk_directory(reader, &root, false)
    }

    /// Unless it `follows_links`, the traversal starts again with that option at the first link.
    fn walk_directory(
        &mut self,
        reader: &DirectoryReader<'_>,
        root: &Path,
        follows_links: bool,
    ) -> io::Result<()> {
        let mut boundary = SkillBoundary {
            reader,
            root,
            definition_path: None,
        };
        self.directories.push(root.into());
        let mut total_size = 0;
        let mut entries = WalkDir::new(root)
            .min_depth(1)
            .follow_links(follows_links)
            .into_iter();
        for _ in 0..=MAX_ENTRY_COUNT {
            let entry = match entries.next() {
                None => return Ok(()),
                Some(Ok(entry)) => entry,
                Some(Err(error)) => {
                    self.handle_error(error, root)?;
                    continue;
                }
            };
            if entry.path_is_symlink() && !follows_links {
                *self = Self::default();
                return self.walk_directory(reader, root, true);
            }
            let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
            let is_directory = entry.file_type().is_dir();
            let is_ignored = is_ignored_in_skill(entry.file_name());
            if is_ignored || entry.path_is_symlink() && !boundary.allows_link(&entry)? {
                if !is_ignored {
                    let reason = "the link target is hidden or outside the skill";
                    self.skipped_entries.push((path.into(), reason));
                }
                if is_directory {
                    entries.skip_current_dir();
                }
            } else if is_directory {
                self.add_directory(&entry)?;
            } else if entry.file_type().is_file() {
                let metadata = entry.path().metadata()?;
                total_size += metadata.len();
                self.files.push(FoundFile {
                    path: path.into(),
                    absolute_path: entry.path().into(),
                    fingerprint: FileFingerprint::new(&metadata),
                });
                check_limits(self.files.len(), total_size)?;
            } else {
                self.skipped_entries
                    .push((path.into(), "not a regular file"));
            }
        }
        Err(io::Error::other(format!(
            "the skill exceeds the limit of {MAX_ENTRY_COUNT} files, directories and links"
        )))
    }

    /// Resolves the path only if it can contain a link: if it is one, or its parent is not canonical.
    fn add_directory(&mut self, entry: &DirEntry) -> io::Result<()> {
        let has_canonical_parent = self
            .directories
            .iter()
            .rev()
            .any(|directory| Some(&**directory) == entry.path().parent());
        if entry.path_is_symlink() || !has_canonical_parent {
            self.directories.push(entry.path().canonicalize()?);
        } else {
            self.directories.push(entry.path().into());
        }
        Ok(())
    }

    /// Skips an ignored entry and a link that has no target or forms a cycle. Returns other errors.
    fn handle_error(&mut self, error: walkdir::Error, root: &Path) -> io::Result<()> {
        let absolute_path = error.path().unwrap_or(root);
        let path = absolute_path.strip_prefix(root).unwrap_or(absolute_path);
        if path.file_name().is_some_and(is_ignored_in_skill) {
            return Ok(());
        }
        if error.io_error().is_none() || absolute_path.is_symlink() && !absolute_path.exists() {
            self.skipped_entries
                .push((path.into(), "the link has no target or forms a cycle"));
            return Ok(());
        }
        Err(error.into())
    }
}

fn check_limits(file_count: usize, total_size: u64) -> io::Result<()> {
    let limit = if file_count > MAX_FILE_COUNT {
        format!("{MAX_FILE_COUNT} files")
    } else if total_size > MAX_TOTAL_SIZE as u64 {
        format!("{} MiB", MAX_TOTAL_SIZE >> 20)
    } else {
        return Ok(());
    };
    Err(io::Error::other(format!(
        "the skill exceeds the limit of {limit}"
    )))
}

/// Decides which symbolic links stay inside a skill.
struct SkillBoundary<'a> {
    reader: &'a DirectoryReader<'a>,
    /// The canonical path of the skill's directory.
    root: &'a Path,
    /// The canonical path of `SKILL.md`, once a link has required it.
    definition_path: Option<PathBuf>,
}

impl SkillBoundary<'_> {
    /// `SKILL.md` may link to whatever a prompt file may link to. Some dotfile managers link every
    /// file separately, so the directory of its target is also part of the skill if it has the
    /// skill's name.
    fn allows_link(&mut self, entry: &DirEntry) -> io::Result<bool> {
        let definition_path = match &self.definition_path {
            Some(path) => path,
            None => {
                let path = self.reader.resolve_path(&self.root.join(DEFINITION_FILE))?;
                self.definition_path
                    .insert(self.reader.get_root().join(path))
            }
        };
        let target = entry.path().canonicalize()?;
        let linked_root = definition_path
            .parent()
            .filter(|path| path.file_name() == self.root.file_name());
        let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
        let contains_target = |root: &Path| {
            target
                .strip_prefix(root)
                .is_ok_and(|path| !path.iter().any(is_hidden))
        };
        Ok(target == *definition_path
            || contains_target(self.root)
            || linked_root.is_some_and(contains_target))
    }
}
