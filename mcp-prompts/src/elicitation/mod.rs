//! Elicitation (feature `ask`): requests for input from the user while a handler runs.
//!
//! On handshake versions the server sends `elicitation/create` and the handler waits for the
//! response (`pending`). On stateless versions the handler returns, the elicitation is sent as an
//! `InputRequiredResult`, and the client's retry runs the handler again with the responses so far
//! (`rounds`).
//!
//! Without the feature, `disabled.rs` replaces this module. It must define the same crate-internal
//! items that this file exports.

mod cipher;
mod context;
mod missing_arguments;
mod pending;
mod request;
mod rounds;
mod settings;

use std::sync::Mutex;
use std::time::Duration;

pub use context::Form;
pub(crate) use missing_arguments::elicit_missing_arguments;
pub(crate) use pending::PendingElicitations;
pub(crate) use rounds::{resume_round, take_input_required};
pub(crate) use settings::ElicitationSettings;

use crate::sync::lock_mutex;

/// The elicitation state of one request.
#[derive(Default)]
pub(crate) struct ElicitationState {
    round: Mutex<rounds::RoundState>,
    wait: Mutex<pending::WaitState>,
}

impl ElicitationState {
    /// Returns the time spent waiting for the user, which `handler_timeout` excludes.
    pub fn get_paused_duration(&self) -> Duration {
        lock_mutex(&self.wait).get_paused_duration()
    }

    /// Whether that time is still increasing.
    pub fn is_paused(&self) -> bool {
        lock_mutex(&self.wait).is_paused()
    }
}
