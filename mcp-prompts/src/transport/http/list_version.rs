//! Detects whether a session may have missed a change of the prompt list.
//!
//! A session id contains the list version at the time of `initialize`. If it differs from the
//! current version when the client opens a GET stream, the stream starts with `list_changed`.
//!
//! The version is random instead of a hash of the list. A hash would miss a change that was
//! reverted after the client had listed it, and a deployment that changes only visibility rules.
//! The cost is one redundant notification when a stream connects to another replica.

use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use crate::server::{Server, Snapshot};
use crate::sync::lock_mutex;

pub(super) struct ListVersion(Mutex<State>);

struct State {
    snapshots: watch::Receiver<Arc<Snapshot>>,
    /// Generated on first use after each change.
    version: Option<String>,
}

impl ListVersion {
    pub fn new(server: &Server) -> Self {
        Self(Mutex::new(State {
            snapshots: server.get_registry().subscribe_to_changes(),
            version: None,
        }))
    }

    /// Returns a token that is unique to this endpoint and to the current prompt list.
    pub fn get_current(&self) -> String {
        let mut state = lock_mutex(&self.0);
        if state.snapshots.borrow_and_update().has_changed() {
            state.version = None;
        }
        state
            .version
            .get_or_insert_with(crate::random::generate_token)
            .clone()
    }
}
