//! The thread that rescans a directory after file events and at intervals.
//!
//! An event only triggers a scan. The scan finds changes by comparison, so the result does not
//! depend on the sequence of operations that an editor, git or Kubernetes used.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::watcher::{DirectoryWatcher, WatchTargets};
use crate::server::Server;

/// How often to check whether the server was dropped or the path resolves to another directory.
/// File events report neither.
const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// A change is complete when two scans that are this far apart agree.
const DEBOUNCE: Duration = Duration::from_millis(75);
/// The debounce interval after a file is removed or truncated. Editors do that before they write,
/// and a busy disk can delay the write.
const REMOVAL_DEBOUNCE: Duration = Duration::from_millis(250);
/// A directory that changes continuously is published at this interval.
const DEBOUNCE_TIMEOUT: Duration = Duration::from_secs(5);
/// The periodic rescan retries failed reads and finds changes that caused no event.
const MIN_RESCAN_INTERVAL: Duration = Duration::from_secs(3);
/// The rescan interval is at least this multiple of a scan's CPU time, which is 0.5% of a core.
const RESCAN_COST_FACTOR: u32 = 200;
/// The stack size of a main thread, so that a file that loads at startup also reloads.
const STACK_SIZE: usize = 8 << 20;

/// Content that is loaded from a directory and reloaded when the directory changes.
pub(crate) trait Reloadable: Send + 'static {
    /// Loads what changed on disk without publishing it. Returns whether anything changed.
    fn scan_changes(&mut self) -> io::Result<bool>;
    /// Returns whether the last scan found a published file absent or empty.
    fn has_missing_content(&self) -> bool;
    /// Returns the paths that the last scan depended on.
    fn list_watch_targets(&self) -> WatchTargets;
    /// Makes the result of the last scan visible to clients, if it differs from what they see.
    fn publish_changes(&mut self, server: &Server);
    fn report_scan_error(&mut self, error: &io::Error);
}

/// Reloads `content`, which was already scanned once, from `path` until `server` is dropped.
pub(crate) fn spawn_reload_thread(
    path: PathBuf,
    content: impl Reloadable,
    server: &Server,
) -> io::Result<()> {
    let upgrade_server = server.create_weak_handle();
    let run_reloader = move || {
        let reloader = Reloader {
            watcher: DirectoryWatcher::new(path),
            content,
            rescan_interval: MIN_RESCAN_INTERVAL,
        };
        reloader.run_loop(upgrade_server);
    };
    thread::Builder::new()
        .name("mcp-reload".into())
        .stack_size(STACK_SIZE)
        .spawn(run_reloader)
        .map(drop)
}

struct Reloader<T> {
    watcher: DirectoryWatcher,
    content: T,
    rescan_interval: Duration,
}

impl<T: Reloadable> Reloader<T> {
    fn run_loop(mut self, upgrade_server: impl Fn() -> Option<Server>) {
        // On Linux, a process that has a watch takes several milliseconds longer to exit. A command
        // such as `list` ends during this delay.
        thread::sleep(DEBOUNCE);
        self.watcher
            .update_watches(self.content.list_watch_targets());
        // The first iteration finds the edits between the initial scan and the first watch.
        loop {
            let result = self.wait_until_stable();
            match (upgrade_server(), result) {
                (None, _) => return,
                (Some(server), Ok(())) => self.content.publish_changes(&server),
                (Some(_), Err(error)) => self.content.report_scan_error(&error),
            }
            let rescan_time = Instant::now() + self.rescan_interval;
            while Instant::now() < rescan_time && !self.watcher.wait_for_event(POLL_INTERVAL) {
                if upgrade_server().is_none() {
                    return;
                }
            }
        }
    }

    /// Scans until the directory stops changing or `DEBOUNCE_TIMEOUT` elapses.
    fn wait_until_stable(&mut self) -> io::Result<()> {
        let start = Instant::now();
        let mut last_change = start;
        while start.elapsed() <= DEBOUNCE_TIMEOUT {
            thread::sleep(DEBOUNCE);
            let scan_time = Instant::now();
            if self.scan_and_watch()? {
                last_change = scan_time;
            } else if !self.content.has_missing_content()
                || scan_time - last_change >= REMOVAL_DEBOUNCE
            {
                break;
            }
        }
        Ok(())
    }

    /// Scans once and updates the watches. Returns whether another scan is needed.
    fn scan_and_watch(&mut self) -> io::Result<bool> {
        let start_cpu_time = read_cpu_time();
        self.watcher.discard_events();
        let result = self.content.scan_changes().map(|has_changed| {
            // An edit between the scan and a new watch causes no event, so scan again.
            let has_new_watches = self
                .watcher
                .update_watches(self.content.list_watch_targets());
            has_changed || has_new_watches
        });
        // A scan that compiled files or added watches costs more than a periodic one will.
        if !matches!(result, Ok(true)) {
            let scan_cost = read_cpu_time().saturating_sub(start_cpu_time);
            self.rescan_interval = MIN_RESCAN_INTERVAL.max(scan_cost * RESCAN_COST_FACTOR);
        }
        result
    }
}

/// Returns the CPU time of the current thread, which other load on the machine does not inflate.
#[cfg(any(target_os = "linux", target_os = "macos"))]
fn read_cpu_time() -> Duration {
    use rustix::time::{ClockId, clock_gettime};
    Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default()
}

/// Returns monotonic time. Its differences are an upper bound on a thread's CPU time.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn read_cpu_time() -> Duration {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    START.elapsed()
}
