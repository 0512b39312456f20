//! Writes a plugin to a directory that may contain an earlier export and other files.
//!
//! An index in the directory records the digest of each file that an export wrote. Only a file that
//! still has a recorded digest is replaced or deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::json;

use super::plugin::{Plugin, PluginFile, compute_digest};
use super::{CommandError, describe_io_error};
use crate::cli::terminal;

const INDEX_FILE_NAME: &str = ".mcp-prompts-export.json";

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct FileIndex {
    /// The digests by relative path. After an interrupted export, a path has several.
    digests: BTreeMap<String, BTreeSet<String>>,
}

enum PathState {
    Absent,
    /// A file that an export wrote, with its content unchanged.
    Exported,
    /// This path, which is the inspected one or an ancestor, belongs to the user.
    Foreign(PathBuf),
}

pub(super) fn write_plugin(plugin: &Plugin, directory: &Path) -> Result<(), CommandError> {
    let mut index = FileIndex::read_from(directory)?;
    for path in plugin.files.keys() {
        if let PathState::Foreign(conflict) = index.inspect_path(directory, path)? {
            return Err(CommandError::Prompt(format!(
                "{conflict:?} was not written by `export`, or was modified since; move it, or \
                 choose another directory. Nothing was changed"
            )));
        }
    }
    for path in index.digests.keys() {
        if !plugin.files.contains_key(path) {
            remove_obsolete_file(&index, directory, path)?;
        }
    }
    // Record both versions first, so that the next export can continue after an interruption.
    index.add_files(plugin);
    index.write_to(directory)?;
    for (path, file) in &plugin.files {
        write_file(&directory.join(path), file)?;
    }
    let mut index = FileIndex::default();
    index.add_files(plugin);
    index.write_to(directory)
}

impl FileIndex {
    fn read_from(directory: &Path) -> Result<Self, CommandError> {
        let path = directory.join(INDEX_FILE_NAME);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            result => result.map_err(describe_io_error("read", &path))?,
        };
        let index: Self = serde_json::from_slice(&bytes)
            .map_err(|error| describe_io_error("parse", &path)(error.into()))?;
        if let Some(entry) = index
            .digests
            .keys()
            .find(|entry| !is_descendant_path(entry))
        {
            return Err(CommandError::Prompt(format!(
                "{path:?} lists {entry:?}, which is not a path inside the directory"
            )));
        }
        Ok(index)
    }

    fn add_files(&mut self, plugin: &Plugin) {
        for (path, file) in &plugin.files {
            let digests = self.digests.entry(path.clone()).or_default();
            digests.insert(file.digest.clone());
        }
    }

    fn write_to(&self, directory: &Path) -> Result<(), CommandError> {
        let file = PluginFile::from_json(&json!({"digests": self.digests}));
        write_file(&directory.join(INDEX_FILE_NAME), &file)
    }

    /// Inspects each component of `path` in turn, so that no symbolic link is followed.
    fn inspect_path(&self, directory: &Path, path: &str) -> Result<PathState, CommandError> {
        let prefix_lengths = path.match_indices('/').map(|(offset, _)| offset);
        for prefix in prefix_lengths
            .chain([path.len()])
            .map(|length| &path[..length])
        {
            let full_path = directory.join(prefix);
            let metadata = match fs::symlink_metadata(&full_path) {
                Err(error) if error.kind() == ErrorKind::NotFound => break,
                result => result.map_err(describe_io_error("inspect", &full_path))?,
            };
            if metadata.is_dir() && prefix != path {
                continue;
            }
            if let Some(digests) = self.digests.get(prefix)
                && metadata.is_file()
            {
                let bytes = fs::read(&full_path).map_err(describe_io_error("read", &full_path))?;
                if digests.contains(&compute_digest(&bytes)) {
                    // An exported file at an ancestor of `path` is obsolete, and is deleted first.
                    return Ok(if prefix == path {
                        PathState::Exported
                    } else {
                        PathState::Absent
                    });
                }
            }
            return Ok(PathState::Foreign(full_path));
        }
        Ok(PathState::Absent)
    }
}

fn is_descendant_path(path: &str) -> bool {
    let mut components = Path::new(path).components();
    !path.is_empty() && components.all(|component| matches!(component, Component::Normal(_)))
}

/// Deletes a file of the earlier export, and the directories that become empty.
fn remove_obsolete_file(
    index: &FileIndex,
    directory: &Path,
    path: &str,
) -> Result<(), CommandError> {
    let full_path = directory.join(path);
    match index.inspect_path(directory, path)? {
        PathState::Absent => {}
        PathState::Foreign(_) => terminal::print_warning(&format!(
            "kept {full_path:?}: it is no longer part of the plugin, but it was modified"
        )),
        PathState::Exported => {
            fs::remove_file(&full_path).map_err(describe_io_error("delete", &full_path))?;
            for (offset, _) in path.rmatch_indices('/') {
                // `remove_dir` fails for a directory that is not empty.
                if fs::remove_dir(directory.join(&path[..offset])).is_err() {
                    break;
                }
            }
        }
    }
    Ok(())
}

fn write_file(path: &Path, file: &PluginFile) -> Result<(), CommandError> {
    replace_atomically(path, file).map_err(describe_io_error("write", path))
}

/// Writes a temporary file and renames it, which also works while a host runs the old executable.
fn replace_atomically(path: &Path, file: &PluginFile) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let temporary_path = path.with_file_name(format!(".mcp-prompts-{}.tmp", std::process::id()));
    let mut options = File::options();
    #[cfg(unix)]
    if file.is_executable {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
    }
    let mut output = options.write(true).create_new(true).open(&temporary_path)?;
    let result = output.write_all(&file.bytes);
    drop(output);
    result
        .and_then(|()| fs::rename(&temporary_path, path))
        .inspect_err(|_| drop(fs::remove_file(&temporary_path)))
}
