//! Subscribes to the file events of a directory, and drops those that cannot affect a prompt.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::files::paths::{is_ignored, is_ignored_in_skill, is_prompt_file};
use crate::log::log_failure;
use crate::sync::lock_mutex;

/// Whether one watch covers a whole tree. Elsewhere each directory consumes one of a limited number
/// of watches, so only the directories that matter are watched.
const HAS_RECURSIVE_WATCHES: bool = cfg!(any(windows, target_os = "macos"));

/// The absolute paths that a scan depended on.
#[derive(Default)]
pub(crate) struct WatchTargets {
    root: PathBuf,
    /// The directories in which a new file can become a prompt.
    scanned_directories: HashSet<PathBuf>,
    /// The directories of skills, in which a file of any type matters.
    skill_directories: HashSet<PathBuf>,
    /// Dependencies and link targets, with their ancestors. They need not exist.
    referenced_paths: HashSet<PathBuf>,
    /// The scanned and skill directories, and the existing directories that contain a referenced path.
    directories: HashSet<PathBuf>,
}

impl WatchTargets {
    /// `root` is canonical, and the other paths are relative to it unless they are outside it.
    pub fn new<'a>(
        root: &Path,
        subdirectories: impl Iterator<Item = &'a PathBuf>,
        referenced_paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Self {
        let mut scanned_directories = HashSet::from([root.to_owned()]);
        scanned_directories.extend(subdirectories.map(|path| root.join(path)));

        let referenced_paths: HashSet<_> = HashSet::<_>::from_iter(referenced_paths)
            .into_iter()
            // The ancestors of an external path include directories that cannot be watched.
            .flat_map(|path| {
                path.ancestors()
                    .take(if path.is_absolute() { 1 } else { usize::MAX })
            })
            .filter(|path| !path.is_empty())
            .map(|path| root.join(path))
            .collect();
        let parents = HashSet::<_>::from_iter(referenced_paths.iter().flat_map(|p| p.parent()));
        let mut directories = scanned_directories.clone();
        for parent in parents {
            // A link is not watched. If it is followed, its target is among `referenced_paths`.
            if !directories.contains(parent)
                && parent.is_dir()
                && parent.canonicalize().is_ok_and(|path| path == parent)
            {
                directories.insert(parent.into());
            }
        }
        Self {
            root: root.into(),
            scanned_directories,
            skill_directories: HashSet::new(),
            referenced_paths,
            directories,
        }
    }

    /// Adds the canonical `paths` of skills' directories and subdirectories.
    pub fn add_skill_directories<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        self.skill_directories.extend(paths.cloned());
        self.directories
            .extend(self.skill_directories.iter().cloned());
    }

    /// Returns whether an event of `kind` at `path` can change the result of a scan.
    fn is_relevant(&self, kind: EventKind, path: &Path) -> bool {
        let parent = path.parent().unwrap_or(path);
        let is_scanned =
            self.scanned_directories.contains(parent) && !path.file_name().is_some_and(is_ignored);
        let is_in_skill = self.skill_directories.contains(parent)
            && !path.file_name().is_some_and(is_ignored_in_skill);
        if is_in_skill || self.referenced_paths.contains(path) || is_scanned && is_prompt_file(path)
        {
            return true;
        }
        if let EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) = kind {
            return false;
        }
        // A link matters even if it is hidden: Kubernetes updates a volume by replacing `..data`.
        self.directories.contains(path)
            || self.directories.contains(parent)
                && path
                    .symlink_metadata()
                    .is_ok_and(|metadata| metadata.is_symlink() || is_scanned && metadata.is_dir())
    }

    /// Returns whether the event ends a watch, or leaves it attached to a moved directory.
    fn invalidates_watch(&self, kind: EventKind, path: &Path) -> bool {
        matches!(
            kind,
            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        ) && self.directories.contains(path)
    }
}

/// The state that the reload thread shares with the thread that receives events.
struct EventFilter {
    targets: Mutex<Arc<WatchTargets>>,
    /// Whether watches may have been lost, so that all must be registered again.
    is_stale: AtomicBool,
    sender: SyncSender<()>,
}

impl EventFilter {
    fn handle_event(&self, event: notify::Result<Event>) {
        let targets = lock_mutex(&self.targets).clone();
        let event = event.ok().filter(|event| !event.need_rescan());
        // After an error or a queue overflow, any event may have been lost.
        let matches_event = |predicate: fn(&WatchTargets, EventKind, &Path) -> bool| {
            event.as_ref().is_none_or(|event| {
                let mut paths = event.paths.iter();
                paths.any(|path| predicate(&targets, event.kind, path))
            })
        };
        if matches_event(WatchTargets::invalidates_watch) {
            self.is_stale.store(true, Ordering::Relaxed);
        }
        if matches_event(WatchTargets::is_relevant) {
            // If the channel is full, a scan is already pending.
            let _ = self.sender.try_send(());
        }
    }
}

/// The canonical path and the creation time of a directory.
type DirectoryIdentity = (PathBuf, Option<SystemTime>);

fn read_identity(path: &Path) -> Option<DirectoryIdentity> {
    let creation_time = path.metadata().and_then(|metadata| metadata.created());
    Some((path.canonicalize().ok()?, creation_time.ok()))
}

/// Watches the directory that a path currently resolves to.
pub(crate) struct DirectoryWatcher {
    path: PathBuf,
    identity: Option<DirectoryIdentity>,
    backend: Option<RecommendedWatcher>,
    watched_directories: HashSet<PathBuf>,
    /// Whether the last registration failed. Only the first of consecutive failures is logged.
    has_failed: bool,
    filter: Arc<EventFilter>,
    receiver: Receiver<()>,
}

impl DirectoryWatcher {
    pub fn new(path: PathBuf) -> Self {
        let (sender, receiver) = mpsc::sync_channel(1);
        Self {
            identity: read_identity(&path),
            path,
            backend: None,
            watched_directories: HashSet::new(),
            has_failed: false,
            filter: Arc::new(EventFilter {
                targets: Mutex::default(),
                is_stale: AtomicBool::new(false),
                sender,
            }),
            receiver,
        }
    }

    /// Waits for at most `timeout`, and returns whether the directory may have changed.
    pub fn wait_for_event(&mut self, timeout: Duration) -> bool {
        let has_event = self.receiver.recv_timeout(timeout).is_ok();
        if has_event {
            tracing::debug!(directory = ?self.path, "a file event triggered a rescan");
        }
        let identity = read_identity(&self.path);
        if identity == self.identity {
            return has_event;
        }
        self.identity = identity;
        self.filter.is_stale.store(true, Ordering::Relaxed);
        true
    }

    /// Discards the pending event, which a scan that starts now covers.
    pub fn discard_events(&self) {
        let _ = self.receiver.try_recv();
    }

    /// Watches exactly the directories of `targets`, and retries registrations that failed.
    /// Returns whether a watch was added.
    pub fn update_watches(&mut self, targets: WatchTargets) -> bool {
        let targets = Arc::new(targets);
        *lock_mutex(&self.filter.targets) = targets.clone();
        let directories = match HAS_RECURSIVE_WATCHES {
            true => &HashSet::from([targets.root.clone()]),
            false => &targets.directories,
        };
        if self.filter.is_stale.swap(false, Ordering::Relaxed)
            || !self.watched_directories.is_subset(directories)
        {
            self.backend = None;
            self.watched_directories.clear();
        }
        let previous_count = self.watched_directories.len();
        let result = self.add_watches(directories);
        if let Err(error) = &result
            && !self.has_failed
        {
            log_failure(
                "cannot watch a directory; edits are found by the periodic rescan",
                &format!("{}: {error}", self.path.display()),
            );
        }
        self.has_failed = result.is_err();
        self.watched_directories.len() > previous_count
    }

    /// Watches as many of `directories` as possible, and returns the last error.
    fn add_watches(&mut self, directories: &HashSet<PathBuf>) -> notify::Result<()> {
        let backend = match &mut self.backend {
            Some(backend) => backend,
            None => self.backend.insert(create_backend(self.filter.clone())?),
        };
        let mode = match HAS_RECURSIVE_WATCHES {
            true => RecursiveMode::Recursive,
            false => RecursiveMode::NonRecursive,
        };
        let mut result = Ok(());
        for directory in directories {
            if self.watched_directories.contains(directory) {
                continue;
            }
            match backend.watch(directory, mode) {
                Ok(()) => drop(self.watched_directories.insert(directory.clone())),
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    return Err(error);
                }
                Err(error) if directory.exists() => result = Err(error),
                // The directory was removed after the scan.
                Err(_) => {}
            }
        }
        result
    }
}

fn create_backend(filter: Arc<EventFilter>) -> notify::Result<RecommendedWatcher> {
    let config = Config::default()
        .with_event_kinds(EventKindMask::CORE)
        .with_follow_symlinks(false);
    RecommendedWatcher::new(move |event| filter.handle_event(event), config)
}

#[cfg(test)]
mod tests {
    use notify::event::{DataChange, Flag};

    use super::*;

    fn create_targets(root: &Path) -> WatchTargets {
        WatchTargets::new(root, ["git".into()].iter(), ["_assets/a.png".into()].iter())
    }

    #[test]
    fn only_prompt_files_and_dependencies_are_relevant() {
        let root = Path::new("/prompts");
        let targets = create_targets(root);
        for (path, expected) in [
            ("a.md", true),
            ("git/a.md", true),
            ("_assets/a.png", true),
            ("_assets/b.md", false),
            (".a.md", false),
            ("git/server.log", false),
            ("node_modules/a.md", false),
        ] {
            let kind = EventKind::Modify(ModifyKind::Data(DataChange::Any));
            assert_eq!(
                targets.is_relevant(kind, &root.join(path)),
                expected,
                "{path}"
            );
        }
    }

    #[test]
    fn overflow_and_errors_register_all_watches_again() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        let mut watcher = DirectoryWatcher::new(root.clone());
        assert!(watcher.update_watches(create_targets(&root)));
        for event in [
            Ok(Event::new(EventKind::Other).set_flag(Flag::Rescan)),
            Err(notify::Error::generic("failure")),
        ] {
            assert!(!watcher.update_watches(create_targets(&root)));
            watcher.filter.handle_event(event);
            assert!(watcher.wait_for_event(Duration::ZERO));
            assert!(watcher.update_watches(create_targets(&root)));
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn failed_registration_is_retried() {
        let directory = tempfile::tempdir().unwrap();
        let root = directory.path().canonicalize().unwrap();
        let mut watcher = DirectoryWatcher::new(root.clone());
        watcher.update_watches(create_targets(&root));
        std::fs::create_dir(root.join("git")).unwrap();
        assert!(watcher.update_watches(create_targets(&root)));
    }
}
