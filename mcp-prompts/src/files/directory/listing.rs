//! Finds the prompt files in a directory tree.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::reader::{DirectoryReader, ReadError};
use crate::files::paths::{get_skill_directory, is_ignored, is_prompt_file};

/// Bounds a scan, because symbolic links can multiply a small tree and a mistyped path can name a
/// whole disk.
const MAX_ENTRY_COUNT: usize = 200_000;

/// The hidden directories in which hosts keep a repository's commands and skills.
const HOST_DIRECTORIES: [&str; 9] = [
    ".agents/skills",
    ".claude/commands",
    ".claude/skills",
    ".codex/prompts",
    ".cursor/commands",
    ".gemini/commands",
    ".github/prompts",
    ".opencode/command",
    ".opencode/commands",
];

/// The result of one directory traversal. All paths are relative to the root.
#[derive(Default)]
pub(crate) struct Listing {
    pub prompt_files: Vec<PathBuf>,
    /// The resolved paths of the traversed subdirectories.
    pub directories: HashSet<PathBuf>,
    /// The symbolic links to directories.
    pub directory_links: Vec<PathBuf>,
    /// The elements of `HOST_DIRECTORIES` that exist. They are not traversed.
    pub host_directories: Vec<&'static str>,
    /// The paths that could not be traversed.
    pub errors: BTreeMap<PathBuf, ReadError>,
}

impl Listing {
    /// Returns whether a transient error prevented the traversal from reaching `path`, which may
    /// therefore still exist.
    pub fn is_unknown(&self, path: &Path) -> bool {
        path.ancestors()
            .filter_map(|ancestor| self.errors.get(ancestor))
            .any(|error| error.is_transient)
    }
}

pub(super) fn list_directory(reader: &mut DirectoryReader<'_>) -> io::Result<Listing> {
    let root = &reader.get_root().to_owned();
    let mut listing = Listing::default();
    let mut entries = WalkDir::new(root)
        .min_depth(1)
        .follow_links(true)
        // `SKILL.md` comes first, because the other files in its directory are not prompts.
        .sort_by_key(|entry| entry.file_name() != "SKILL.md")
        .into_iter();
    for _ in 0..=MAX_ENTRY_COUNT {
        let Some(entry) = entries.next() else {
            remove_errors_in_skills(&mut listing);
            let host_directories = HOST_DIRECTORIES.into_iter();
            listing.host_directories = host_directories
                .filter(|path| root.join(path).is_dir())
                .collect();
            return Ok(listing);
        };
        let absolute_path = match &entry {
            Ok(entry) => entry.path(),
            Err(error) => error.path().unwrap_or(root),
        };
        let path = absolute_path.strip_prefix(root).unwrap_or(absolute_path);
        let path = path.to_owned();
        let is_skipped = path.file_name().is_some_and(is_ignored);
        let is_directory = entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
        if !is_directory && get_skill_directory(&path).is_some() {
            entries.skip_current_dir();
        }
        if let Ok(entry) = &entry
            && !is_skipped
            && !entry.path_is_symlink()
            && (entry.depth() == 1
                || path
                    .parent()
                    .is_some_and(|parent| reader.is_direct_path(parent)))
        {
            reader.add_direct_path(&path);
        }
        match entry {
            Ok(entry) if is_skipped && entry.file_type().is_dir() => entries.skip_current_dir(),
            _ if is_skipped => {}
            Ok(entry) if entry.file_type().is_dir() => {
                if entry.path_is_symlink() {
                    listing.directory_links.push(path.clone());
                }
                // The traversal has just read this entry's type, so it needs no second check.
                let resolved_path = match reader.is_direct_path(&path) {
                    true => Ok(path.clone()),
                    false => reader.resolve_path(&path),
                };
                match resolved_path {
                    Ok(resolved_path) => drop(listing.directories.insert(resolved_path)),
                    Err(error) => {
                        listing.errors.insert(path, ReadError::from(&error));
                        entries.skip_current_dir();
                    }
                }
            }
            Ok(_) if is_prompt_file(&path) => listing.prompt_files.push(path),
            Ok(_) => {}
            Err(error) => {
                let error = error.io_error().map_or_else(
                    || ReadError {
                        message: "symbolic link cycle: the target is a parent directory".into(),
                        is_transient: false,
                    },
                    ReadError::from,
                );
                listing.errors.insert(path, error);
            }
        }
    }
    Err(io::Error::other(format!(
        "directory exceeds the limit of {MAX_ENTRY_COUNT} entries"
    )))
}

/// Removes the errors of the entries next to a `SKILL.md`, such as dangling links. They are not
/// prompts, but the traversal yields errors before it reaches `SKILL.md`.
fn remove_errors_in_skills(listing: &mut Listing) {
    let paths = listing.prompt_files.iter();
    let skill_directories =
        HashSet::<_>::from_iter(paths.filter_map(|path| get_skill_directory(path)));
    listing.errors.retain(|path, _| {
        !path
            .parent()
            .is_some_and(|parent| skill_directories.contains(parent))
    });
}
