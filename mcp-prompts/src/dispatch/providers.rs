//! Loads the prompts of providers for one request.
//!
//! They are merged with the static prompts into a snapshot that belongs to the request. Listing,
//! tool names, suggestions and visibility then work on it as they do on the static snapshot.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::Arc;

use super::timeout::{TimeoutScope, run_with_timeout};
use super::{Dispatcher, require_task};
use crate::definition::PromptDefinition;
use crate::error::{Error, ErrorKind, Result, catch_panics};
use crate::handler::BoxFuture;
use crate::server::{DynProvider, Snapshot};

/// A server's providers. Only `add_provider` creates this and refers to the loading code, so the
/// linker omits that code from a program without providers.
pub(crate) struct ProviderSet {
    pub providers: Vec<Box<dyn DynProvider>>,
    load_prompts: for<'d> fn(&'d Dispatcher<'d>) -> BoxFuture<'d, Result<()>>,
}

impl Default for ProviderSet {
    fn default() -> Self {
        Self {
            providers: Vec::new(),
            load_prompts: |dispatcher| Box::pin(dispatcher.load_merged_snapshot()),
        }
    }
}

impl<'a> Dispatcher<'a> {
    pub(super) fn has_providers(&self) -> bool {
        self.get_settings().providers.is_some()
    }

    /// Returns the prompts of this request, which include those that were loaded from providers.
    pub(super) fn get_prompts(&self) -> &'a Snapshot {
        let merged = self.merged_snapshot.and_then(|snapshot| snapshot.get());
        merged.unwrap_or(self.snapshot)
    }

    /// Loads the caller's prompts. If the request names a prompt, it loads only what is necessary
    /// to resolve that name.
    pub(super) async fn load_provided_prompts(&self) -> Result<()> {
        match &self.get_settings().providers {
            Some(set) => (set.load_prompts)(self).await,
            None => Ok(()),
        }
    }

    async fn load_merged_snapshot(&self) -> Result<()> {
        let name = self.request_context.request.get_name();
        if name.is_some_and(|name| self.is_resolved_by(self.snapshot, name)) {
            return Ok(());
        }
        let handle = require_task(self.get_context()).await;
        let loading = pin!(self.load_snapshot(name));
        let timeout = self.get_settings().limits.handler_timeout;
        let snapshot = run_with_timeout(
            TimeoutScope::Handler,
            timeout,
            handle,
            catch_panics(loading),
        )
        .await?;
        if let Some(merged_snapshot) = self.merged_snapshot {
            merged_snapshot.get_or_init(|| snapshot);
        }
        Ok(())
    }

    /// Whether no further prompt could change what `name` refers to. A converted tool name such as
    /// `git_clean` depends on all other names, so only an exact match counts.
    fn is_resolved_by(&self, snapshot: &Snapshot, name: &str) -> bool {
        snapshot
            .find_prompt(name)
            .is_some_and(|prompt| self.is_prompt_visible(prompt))
    }

    async fn load_snapshot(&self, name: Option<&str>) -> Result<Snapshot> {
        if let Some(name) = name {
            let candidates = self.merge_prompts(&[], self.call_providers(Some(name)).await?);
            if self.is_resolved_by(&candidates, name) {
                return Ok(candidates);
            }
        }
        // An unresolved name needs the whole list too, for tool names and for a suggestion.
        let provided = self.call_providers(None).await?;
        Ok(self.merge_prompts(self.snapshot.list_prompts(), provided))
    }

    async fn call_providers(&self, name: Option<&str>) -> Result<Vec<Arc<PromptDefinition>>> {
        let settings = self.get_settings();
        let mut definitions = Vec::new();
        let mut setup_errors = Vec::new();
        for provider in settings.providers.iter().flat_map(|set| &set.providers) {
            let loaded = provider.load_prompts(name, self.get_context()).await;
            for prompt in loaded.map_err(convert_provider_error)? {
                definitions
                    .push(prompt.prepare_shared_definition(&settings.states, &mut setup_errors));
            }
        }
        if !setup_errors.is_empty() {
            return Err(
                format!("a provider returned an invalid {}", setup_errors.join("; ")).into(),
            );
        }
        Ok(definitions)
    }

    /// Of the prompts with one name, the first visible one wins, starting with the static prompt. A
    /// hidden prompt must not shadow another, because the caller could then infer that it exists.
    fn merge_prompts(
        &self,
        static_prompts: &[Arc<PromptDefinition>],
        provided: Vec<Arc<PromptDefinition>>,
    ) -> Snapshot {
        let mut by_name = BTreeMap::new();
        for prompt in static_prompts.iter().chain(&provided) {
            by_name
                .entry(&*prompt.info.name)
                .and_modify(|existing: &mut &Arc<PromptDefinition>| {
                    if !self.is_prompt_visible(existing) {
                        *existing = prompt;
                    }
                })
                .or_insert(prompt);
        }
        Snapshot::new(by_name.into_values().cloned().collect())
    }
}

/// Only a refusal is meant for the client. A provider's other errors are logged.
fn convert_provider_error(error: Error) -> Error {
    match error.get_kind() {
        ErrorKind::Refused | ErrorKind::InputRequired | ErrorKind::MissingCapability => error,
        _ => format!("a provider failed: {error}").into(),
    }
}
