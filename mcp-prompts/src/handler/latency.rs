//! Detects plain functions that are too slow to run inline.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A call that takes longer than this noticeably delays the other requests on its thread.
const SLOW_CALL_THRESHOLD: Duration = Duration::from_millis(10);
/// A function returns to inline execution after this many consecutive fast calls. A fast function
/// can appear slow once, when its thread is preempted or an argument is very large.
const FAST_CALLS_UNTIL_INLINE: u32 = 1000;

/// Holds the number of fast calls that remain until the function runs inline again.
#[derive(Default)]
pub(crate) struct LatencyMonitor(AtomicU32);

impl LatencyMonitor {
    /// Whether the function must run on the blocking pool.
    pub fn is_slow(&self) -> bool {
        self.0.load(Relaxed) > 0
    }

    #[inline]
    pub fn measure_call<T>(&self, function: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let output = function();
        self.record_call(Instant::now() > start + SLOW_CALL_THRESHOLD);
        output
    }

    fn record_call(&self, was_slow: bool) {
        if was_slow {
            self.0.store(FAST_CALLS_UNTIL_INLINE, Relaxed);
        } else {
            let _ = self
                .0
                .try_update(Relaxed, Relaxed, |count| count.checked_sub(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn function_returns_inline_only_after_consecutive_fast_calls() {
        let monitor = LatencyMonitor::default();
        monitor.record_call(false);
        assert!(!monitor.is_slow());
        for _ in 0..2 {
            monitor.record_call(true);
            (1..FAST_CALLS_UNTIL_INLINE).for_each(|_| monitor.record_call(false));
            assert!(monitor.is_slow());
        }
        monitor.record_call(false);
        assert!(!monitor.is_slow());
    }
}
