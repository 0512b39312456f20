//! Bounds the memory of compiled prompt files.
//!
//! minijinja reserves about 10 KiB for each compiled template, however short, and every prompt has
//! its own compiled partials. Only the most recently compiled prompts therefore keep that form. The
//! others are compiled again from their source when they are requested.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};

use super::compiled::CompiledTemplate;
use crate::sync::lock_mutex;

/// The limit for the estimated size of all compiled prompt files of the process, in bytes.
const MAX_CACHE_SIZE: usize = 4 << 20;

static EVICTION_QUEUE: Mutex<EvictionQueue> = Mutex::new(EvictionQueue {
    entries: VecDeque::new(),
    total_size: 0,
});

type Slot = Mutex<Option<Arc<CompiledTemplate>>>;

/// The occupied slots, oldest first, each with its size. The references are weak, so that a dropped
/// prompt releases the files that it embeds immediately.
struct EvictionQueue {
    entries: VecDeque<(Weak<Slot>, usize)>,
    total_size: usize,
}

/// The compiled form of one prompt file, unless it was evicted.
#[derive(Default)]
pub(super) struct CacheEntry(Arc<Slot>);

impl CacheEntry {
    pub fn get_template(&self) -> Option<Arc<CompiledTemplate>> {
        lock_mutex(&self.0).clone()
    }

    /// Stores `template`, and evicts the oldest other entries while the limit is exceeded.
    pub fn store_template(&self, template: Arc<CompiledTemplate>) {
        let size = template.estimate_size();
        if lock_mutex(&self.0).replace(template).is_some() {
            // Another thread compiled the same prompt, and has queued the slot.
            return;
        }
        let mut queue = lock_mutex(&EVICTION_QUEUE);
        queue.total_size += size;
        while queue.total_size > MAX_CACHE_SIZE
            && let Some((slot, evicted_size)) = queue.entries.pop_front()
        {
            queue.total_size -= evicted_size;
            if let Some(slot) = slot.upgrade() {
                lock_mutex(&slot).take();
            }
        }
        queue.entries.push_back((Arc::downgrade(&self.0), size));
    }
}
