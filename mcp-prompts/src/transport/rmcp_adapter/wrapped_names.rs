//! Caches the names in the wrapped handler's lists, which decide where a request is routed.
//!
//! Those lists can depend on the client and can change. Each client therefore has its own entry,
//! which is invalidated when the client requests the list, so a name is served as it was listed.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::request::Parts;
use http::{HeaderMap, HeaderName};

use super::RmcpContext;
use super::conversion::get_caller;
use crate::protocol::Method;
use crate::sync::lock_mutex;

/// Limits the age of an entry whose client requested the list from another replica.
const ENTRY_TTL: Duration = Duration::from_secs(10);
/// The cache is cleared when it has more names and entries than this.
const MAX_ITEM_COUNT: usize = 100_000;

/// The prefixes of the header names that describe one request instead of its client.
const REQUEST_HEADER_PREFIXES: [&str; 7] = [
    "content-length",
    "mcp-method",
    "mcp-name",
    "mcp-param-",
    "traceparent",
    "tracestate",
    "x-request-id",
];

/// The members of `_meta` that describe the client.
const CLIENT_META_KEYS: [&str; 2] = [
    "io.modelcontextprotocol/clientInfo",
    "io.modelcontextprotocol/clientCapabilities",
];

/// Identifies one list of one client.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct CacheKey(u64);

/// Clones share their entries, because `rmcp` can clone a handler for each HTTP request.
#[derive(Default)]
pub(super) struct WrappedNameCache {
    shared: Arc<SharedState>,
    /// Distinguishes the clients of other transports, which have one clone each.
    clone_index: u64,
}

#[derive(Default)]
struct SharedState {
    hasher: RandomState,
    clone_count: AtomicU64,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    entries: HashMap<CacheKey, Entry>,
    /// The number of names and entries that were inserted since the table was cleared.
    item_count: usize,
}

struct Entry {
    /// `None` after an invalidation.
    names: Option<HashSet<String>>,
    /// When the fetch started, or when the entry was invalidated.
    time: Instant,
}

impl Clone for WrappedNameCache {
    fn clone(&self) -> Self {
        Self {
            shared: self.shared.clone(),
            clone_index: self.shared.clone_count.fetch_add(1, Ordering::Relaxed) + 1,
        }
    }
}

impl WrappedNameCache {
    pub fn create_key(&self, list_method: &Method, context: &RmcpContext) -> CacheKey {
        let mut hasher = self.shared.hasher.build_hasher();
        list_method.as_str().hash(&mut hasher);
        get_caller(context)
            .map(|caller| (&caller.id, &caller.scopes, &caller.claims))
            .hash(&mut hasher);
        CLIENT_META_KEYS
            .map(|key| context.meta.get(key))
            .hash(&mut hasher);
        match context.extensions.get::<Parts>() {
            None => self.clone_index.hash(&mut hasher),
            Some(request) => (&request.uri, self.hash_headers(&request.headers)).hash(&mut hasher),
        }
        CacheKey(hasher.finish())
    }

    /// The hash does not depend on the order of `headers`, which can differ between requests.
    fn hash_headers(&self, headers: &HeaderMap) -> u64 {
        let describes_request = |name: &HeaderName| {
            let mut prefixes = REQUEST_HEADER_PREFIXES.iter();
            prefixes.any(|prefix| name.as_str().starts_with(prefix))
        };
        headers
            .iter()
            .filter(|(name, _)| !describes_request(name))
            .map(|header| self.shared.hasher.hash_one(header))
            .fold(0, u64::wrapping_add)
    }

    /// Returns whether the list contains `name`, or `None` if the list must be fetched.
    pub fn contains_name(&self, key: CacheKey, name: &str) -> Option<bool> {
        let table = lock_mutex(&self.shared.table);
        let entry = table.entries.get(&key)?;
        let names = entry.names.as_ref()?;
        (entry.time.elapsed() < ENTRY_TTL).then(|| names.contains(name))
    }

    /// Stores `names`, unless the entry was invalidated after `fetch_start`.
    pub fn insert_names(&self, key: CacheKey, names: HashSet<String>, fetch_start: Instant) {
        self.store_entry(key, Some(names), fetch_start);
    }

    pub fn invalidate_names(&self, key: CacheKey) {
        self.store_entry(key, None, Instant::now());
    }

    fn store_entry(&self, key: CacheKey, names: Option<HashSet<String>>, time: Instant) {
        let mut table = lock_mutex(&self.shared.table);
        if table
            .entries
            .get(&key)
            .is_some_and(|entry| entry.time > time)
        {
            return;
        }
        if table.item_count > MAX_ITEM_COUNT {
            *table = Table::default();
        }
        table.item_count += names.as_ref().map_or(0, HashSet::len) + 1;
        table.entries.insert(key, Entry { names, time });
    }
}
