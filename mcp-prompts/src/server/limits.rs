//! The limits on what one client can make a server do.

use std::time::Duration;

/// The most arguments in one request.
pub(crate) const MAX_ARGUMENTS: usize = 1024;
/// The most items in one list argument.
pub(crate) const MAX_ITEMS: usize = 100_000;
pub(crate) const MAX_BATCH_SIZE: usize = 1000;
/// A blocking handler cannot be paused, so each can produce a response that is never read.
pub(crate) const MAX_BLOCKING_HANDLERS_PER_CONNECTION: usize = 32;
/// The upper bound of `max_nesting`. The JSON parsers are recursive.
const MAX_NESTING_LIMIT: usize = 250;

/// The limits that [`ServerBuilder`](super::ServerBuilder) methods of the same names set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub max_message_size: usize,
    pub max_nesting: usize,
    pub max_in_flight: usize,
    pub max_subscriptions: usize,
    pub handler_timeout: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_message_size: 16 << 20,
            max_nesting: 128,
            max_in_flight: 256,
            max_subscriptions: 4096,
            handler_timeout: Duration::from_secs(60),
        }
    }
}

impl Limits {
    /// Returns a message for each invalid limit.
    pub fn list_problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if self.max_message_size == 0 {
            problems.push("max_message_size must be at least 1".into());
        }
        if !(1..=MAX_NESTING_LIMIT).contains(&self.max_nesting) {
            problems.push(format!("max_nesting must be from 1 to {MAX_NESTING_LIMIT}"));
        }
        if self.max_in_flight == 0 {
            problems.push("max_in_flight must be at least 1".into());
        }
        problems
    }
}
