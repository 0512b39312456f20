//! The set of prompts, which can change while the server runs.

use std::sync::Arc;

use tokio::sync::watch;

use super::Snapshot;
use super::snapshot::format_duplicate_name;
use crate::definition::PromptDefinition;

/// Holds the current [`Snapshot`], and notifies subscribers when it is replaced.
pub(crate) struct Registry(pub(super) watch::Sender<Arc<Snapshot>>);

impl Registry {
    pub(super) fn new(snapshot: Snapshot) -> Self {
        Self(watch::Sender::new(Arc::new(snapshot)))
    }

    pub fn get_snapshot(&self) -> Arc<Snapshot> {
        self.0.borrow().clone()
    }

    /// Returns a receiver that observes every later change.
    pub fn subscribe_to_changes(&self) -> watch::Receiver<Arc<Snapshot>> {
        self.0.subscribe()
    }

    /// Fails if a prompt with the same name exists and `may_replace` is `false`.
    pub(super) fn insert_prompt(
        &self,
        prompt: Arc<PromptDefinition>,
        may_replace: bool,
    ) -> Result<(), String> {
        let mut result = Ok(());
        self.0.send_if_modified(|snapshot| {
            match snapshot.find_index(&prompt.info.name) {
                Ok(_) if !may_replace => result = Err(format_duplicate_name(&prompt.info.name)),
                Ok(index) => Snapshot::edit_prompts(snapshot)[index] = prompt,
                Err(index) => Snapshot::edit_prompts(snapshot).insert(index, prompt),
            }
            result.is_ok()
        });
        result
    }

    /// Returns whether a prompt with this `name` existed.
    pub(super) fn remove_prompt(&self, name: &str) -> bool {
        self.0.send_if_modified(|snapshot| {
            let Ok(index) = snapshot.find_index(name) else {
                return false;
            };
            Snapshot::edit_prompts(snapshot).remove(index);
            true
        })
    }
}
