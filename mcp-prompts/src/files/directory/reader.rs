//! Reads files inside a directory, rejects paths that leave it, and detects changes.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::files::source_text::format_size_limit_error;
use crate::template::check::source::normalize_path;

/// The coarsest timestamp resolution of a file system. A file that is newer than this can change
/// again without a change to its modification time.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);
const HIDDEN_ERROR: &str = "hidden files are never served";
const OUTSIDE_ERROR: &str = "the link target is outside the prompt directory";
const OUTSIDE_ERROR_WITH_OPTION: &str = "the link target is outside the prompt directory; to follow \
    it, use `--allow-external-links` or `ServerBuilder::folder_with_external_links`";
const RELATIVE_PATH_RULE: &str = "paths are relative to the prompt directory";

/// Metadata that shows, without a read, that a file is unchanged.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct FileFingerprint {
    length: u64,
    modified: SystemTime,
    /// Archives and package stores give all files the same modification time.
    #[cfg(unix)]
    inode_and_ctime: (u64, i64, i64),
}

impl FileFingerprint {
    pub fn new(metadata: &Metadata) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            length: metadata.len(),
            modified: metadata.modified().ok()?,
            #[cfg(unix)]
            inode_and_ctime: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    pub fn is_reliable(&self) -> bool {
        self.modified
            .elapsed()
            .is_ok_and(|age| age > TIMESTAMP_RESOLUTION)
    }
}

/// A record of one read, used to detect whether another read would give a different result.
#[derive(Clone)]
pub(crate) struct FileSnapshot {
    pub path: PathBuf,
    /// The result of `resolve_path`, if `path` goes through a symbolic link.
    pub link_target: Option<PathBuf>,
    size_limit: usize,
    /// `None` if the read failed or the file was too new. Each scan then reads the file again.
    fingerprint: Option<FileFingerprint>,
    /// The hash of the content or of the error.
    pub digest: u64,
    /// Whether the file was empty or the read failed.
    pub is_blank: bool,
}

#[derive(Clone, Hash, PartialEq)]
pub(crate) struct ReadError {
    pub message: String,
    /// Whether the operating system failed to read a path that may exist, for example because no
    /// file descriptor was free. Such an error gives no information about the content.
    pub is_transient: bool,
}

impl From<&io::Error> for ReadError {
    fn from(error: &io::Error) -> Self {
        let is_absent = matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        Self {
            message: error.to_string(),
            is_transient: error.raw_os_error().is_some() && !is_absent,
        }
    }
}

#[derive(Clone)]
pub(crate) struct ReadResult {
    pub content: Result<Arc<[u8]>, ReadError>,
    pub snapshot: FileSnapshot,
}

/// The current content of each dependency, so that prompts which are compiled in different scans
/// share one copy.
#[derive(Default)]
pub(crate) struct AssetCache(HashMap<PathBuf, Arc<[u8]>>);

impl AssetCache {
    /// Replaces `bytes` with the cached copy for `path` if they are equal, or else caches `bytes`.
    fn intern_bytes(&mut self, path: &Path, bytes: &mut Arc<[u8]>) {
        match self.0.get(path) {
            Some(cached) if cached == bytes => *bytes = cached.clone(),
            _ => drop(self.0.insert(path.into(), bytes.clone())),
        }
    }

    /// Frees the content that no prompt references.
    pub fn evict_unused(&mut self) {
        self.0.retain(|_, bytes| Arc::strong_count(bytes) > 1);
    }
}

/// Reads a directory for the duration of one scan. All path parameters are relative to it.
pub(crate) struct DirectoryReader<'a> {
    /// The canonical path of the directory.
    root: PathBuf,
    /// The dependencies read in this scan, by path and size limit. All prompts that use a file must
    /// see the same version of it.
    dependencies: HashMap<(PathBuf, usize), ReadResult>,
    assets: &'a mut AssetCache,
    /// The paths that a traversal reached without following a link or entering a hidden directory.
    direct_paths: HashSet<OsString>,
    /// The error for a link whose target is outside `root`, or `None` if such links are followed.
    external_link_error: Option<&'static str>,
}

impl<'a> DirectoryReader<'a> {
    pub fn new(directory: &Path, assets: &'a mut AssetCache) -> io::Result<Self> {
        let root = directory.canonicalize()?;
        fs::read_dir(&root)?;
        Ok(Self {
            root,
            dependencies: HashMap::new(),
            assets,
            direct_paths: HashSet::new(),
            external_link_error: Some(OUTSIDE_ERROR),
        })
    }

    /// Applies the user's option for links that leave the directory. A refusal then names it.
    pub fn set_external_links(&mut self, is_allowed: bool) {
        self.external_link_error = (!is_allowed).then_some(OUTSIDE_ERROR_WITH_OPTION);
    }

    /// Records that `path` resolves to itself. That saves one system call for each component of the
    /// root.
    pub fn add_direct_path(&mut self, path: &Path) {
        self.direct_paths.insert(path.into());
    }

    pub fn is_direct_path(&self, path: &Path) -> bool {
        self.direct_paths.contains(path.as_os_str())
    }

    pub fn get_root(&self) -> &Path {
        &self.root
    }

    pub fn read_file(&self, path: &Path, size_limit: usize) -> ReadResult {
        let mut link_target = None;
        let mut fingerprint = None;
        let content = self
            .resolve_path(path)
            .and_then(|resolved_path| {
                let absolute_path = self.root.join(&resolved_path);
                link_target = Some(resolved_path).filter(|resolved_path| resolved_path != path);
                let (bytes, metadata) = read_regular_file(&absolute_path, size_limit)?;
                fingerprint = FileFingerprint::new(&metadata).filter(FileFingerprint::is_reliable);
                Ok(Arc::<[u8]>::from(bytes))
            })
            .map_err(|error| ReadError::from(&error));
        let snapshot = FileSnapshot {
            path: path.into(),
            link_target,
            size_limit,
            fingerprint,
            digest: BuildHasherDefault::<DefaultHasher>::new().hash_one(&content),
            is_blank: !content.as_ref().is_ok_and(|bytes| !bytes.is_empty()),
        };
        ReadResult { content, snapshot }
    }

    /// Reads the partial or asset that a template references as `reference`, and appends its
    /// snapshot to `snapshots`, even if the read fails.
    pub fn read_reference(
        &mut self,
        reference: &str,
        size_limit: usize,
        snapshots: &mut Vec<FileSnapshot>,
    ) -> Result<Arc<[u8]>, String> {
        let path = parse_reference(reference)?;
        let ReadResult { content, snapshot } = self.read_dependency(&path, size_limit);
        // Most files have one or two dependencies, and a directory can have thousands of files.
        snapshots.reserve_exact(1);
        snapshots.push(snapshot);
        content.map_err(|error| {
            if self.root.join(path).exists() {
                error.message
            } else {
                format!("{}; {RELATIVE_PATH_RULE}", error.message)
            }
        })
    }

    fn read_dependency(&mut self, path: &Path, size_limit: usize) -> ReadResult {
        let key = (path.to_owned(), size_limit);
        if let Some(result) = self.dependencies.get(&key) {
            return result.clone();
        }
        let mut result = self.read_file(path, size_limit);
        if let Ok(bytes) = &mut result.content {
            self.assets.intern_bytes(path, bytes);
        }
        self.dependencies.insert(key, result.clone());
        result
    }

    /// Updates the snapshots of a file and, after it, of its dependencies. Returns `false` at the
    /// first one that changed. A file is read only if its fingerprint is absent or differs.
    pub fn verify_snapshots(&mut self, snapshots: &mut [FileSnapshot]) -> bool {
        snapshots.iter_mut().enumerate().all(|(index, snapshot)| {
            if let Some(fingerprint) = snapshot.fingerprint
                && let Ok(metadata) = fs::metadata(self.root.join(&snapshot.path))
                && FileFingerprint::new(&metadata) == Some(fingerprint)
            {
                return true;
            }
            let result = match index {
                0 => self.read_file(&snapshot.path, snapshot.size_limit),
                _ => self.read_dependency(&snapshot.path, snapshot.size_limit),
            };
            let previous = std::mem::replace(snapshot, result.snapshot);
            previous.digest == snapshot.digest
        })
    }

    /// Resolves symbolic links, and returns a relative path, or an absolute one if the target is
    /// outside the directory. Fails if the target is hidden, or outside and that is not allowed.
    pub fn resolve_path(&self, path: &Path) -> io::Result<PathBuf> {
        // The traversal may be seconds old, so each component is checked again.
        let is_not_link = |path: &Path| path.is_empty() || !self.root.join(path).is_symlink();
        if self.is_direct_path(path) && path.ancestors().all(is_not_link) {
            return Ok(path.into());
        }
        let canonical_path = self.root.join(path).canonicalize()?;
        let is_hidden = |path: &Path| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            // Kubernetes stores the files of a volume in a directory whose name starts with `..`.
            let is_volume = name.starts_with(b"..") && self.root.join(path).is_dir();
            name.starts_with(b".") && !is_volume
        };
        let Ok(relative_path) = canonical_path.strip_prefix(&self.root) else {
            // Only the target's own name counts, because dotfiles are kept in hidden directories.
            let hidden_error = is_hidden(&canonical_path).then_some(HIDDEN_ERROR);
            return match self.external_link_error.or(hidden_error) {
                Some(message) => Err(io::Error::other(message)),
                None => Ok(canonical_path),
            };
        };
        if relative_path.ancestors().any(is_hidden) {
            return Err(io::Error::other(HIDDEN_ERROR));
        }
        Ok(relative_path.into())
    }
}

/// Converts a path in a template to a relative path without hidden or parent components.
fn parse_reference(reference: &str) -> Result<PathBuf, String> {
    normalize_path(reference, "the prompt directory").map(PathBuf::from)
}

pub(crate) fn read_regular_file(path: &Path, size_limit: usize) -> io::Result<(Vec<u8>, Metadata)> {
    // Check the type first, because opening a named pipe blocks indefinitely.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > size_limit as u64 {
        return Err(io::Error::other(format_size_limit_error(size_limit)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?
        .take(metadata.len())
        .read_to_end(&mut bytes)?;
    Ok((bytes, metadata))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reference_must_be_relative_and_visible() {
        assert_eq!(parse_reference("./a/./b.md"), Ok("a/b.md".into()));
        for reference in ["/a", "../a", "a/../b", ".env", "a/.git/b"] {
            assert!(parse_reference(reference).is_err(), "{reference}");
        }
    }

    #[test]
    fn scans_share_an_asset_until_it_changes() {
        let directory = tempfile::tempdir().unwrap();
        let mut assets = AssetCache::default();
        let mut scan_asset = |content: &str| {
            fs::write(directory.path().join("a"), content).unwrap();
            let mut reader = DirectoryReader::new(directory.path(), &mut assets).unwrap();
            reader.read_reference("a", 10, &mut Vec::new()).unwrap()
        };
        assert!(Arc::ptr_eq(&scan_asset("one"), &scan_asset("one")));
        assert_eq!(&*scan_asset("two"), b"two");
        assets.evict_unused();
        assert!(assets.0.is_empty());
    }
}
