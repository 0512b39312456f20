//! The files of a plugin, in memory.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{CommandError, describe_io_error};

pub(super) struct Plugin {
    pub name: String,
    /// Keyed by the path relative to the plugin's root, with `/` as the separator.
    pub files: BTreeMap<String, PluginFile>,
    pub skill_names: BTreeSet<String>,
    /// The paths in skill directories that were not copied.
    pub skipped_paths: BTreeSet<PathBuf>,
}

pub(super) struct PluginFile {
    pub bytes: Vec<u8>,
    pub digest: String,
    pub is_executable: bool,
}

impl PluginFile {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self {
            digest: compute_digest(&bytes),
            bytes,
            is_executable: false,
        }
    }

    pub fn from_json(json: &Value) -> Self {
        Self::new(format!("{json:#}\n").into_bytes())
    }
}

impl Plugin {
    pub fn new(name: String) -> Self {
        Self {
            name,
            files: BTreeMap::new(),
            skill_names: BTreeSet::new(),
            skipped_paths: BTreeSet::new(),
        }
    }

    pub fn add_json(&mut self, path: &str, json: &Value) {
        self.files.insert(path.into(), PluginFile::from_json(json));
    }

    /// Adds the content of `source_path` as `path`, unless the plugin already has that file.
    pub fn copy_file(&mut self, path: String, source_path: &Path) -> Result<(), CommandError> {
        if let Entry::Vacant(entry) = self.files.entry(path) {
            let bytes = fs::read(source_path).map_err(describe_io_error("read", source_path))?;
            let mut file = PluginFile::new(bytes);
            file.is_executable = is_executable(source_path);
            entry.insert(file);
        }
        Ok(())
    }
}

/// Returns the 64-bit FNV-1a hash as 16 hexadecimal digits. Digests are stored, and the standard
/// library's hashers may change between releases.
pub(super) fn compute_digest(bytes: &[u8]) -> String {
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for byte in bytes {
        hash = (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    }
    format!("{hash:016x}")
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_path: &Path) -> bool {
    false
}
