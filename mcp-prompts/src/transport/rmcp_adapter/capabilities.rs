//! Merges the native capabilities and instructions into those of the wrapped handler.

use rmcp::ServerHandler;
use rmcp::model::{DiscoverResult, InitializeResult, ServerCapabilities};

use super::request::RmcpParams;
use super::{Result, RmcpContext, WithPrompts};
use crate::hosts::build_instructions;
use crate::protocol::{Method, Revision, SKILLS_EXTENSION_ID, ServerInfo};

impl<H: ServerHandler> WithPrompts<H> {
    /// Appends the names of the native tools that the caller can see to `instructions`.
    pub(super) fn announce_tools(
        &self,
        instructions: &mut Option<String>,
        method: &Method,
        params: &impl RmcpParams,
        context: &RmcpContext,
    ) -> Result<()> {
        let settings = self.server.get_settings();
        if !settings.server_info.offers_tools() {
            return Ok(());
        }
        let snapshot = self.server.get_snapshot();
        let mut prompts: Vec<_> = snapshot
            .list_prompts()
            .iter()
            .filter(|prompt| !prompt.info.disables_model_invocation)
            .collect();
        let has_visible_prompts = self.check_visibility(method, params, context, |cx| {
            prompts.retain(|prompt| settings.is_visible(&prompt.info, cx));
            !prompts.is_empty()
        })?;
        if has_visible_prompts {
            let tool_names = snapshot.get_tool_names();
            let names = prompts
                .iter()
                .map(|prompt| tool_names.get_tool_name(&prompt.info.name));
            *instructions = build_instructions(instructions.as_deref(), names);
        }
        Ok(())
    }
}

fn merge_server_info(
    server_info: &ServerInfo,
    capabilities: &mut ServerCapabilities,
    instructions: &mut Option<String>,
) {
    capabilities.prompts.get_or_insert_default().list_changed = Some(true);
    if server_info.has_resources {
        capabilities.resources.get_or_insert_default();
    }
    // `rmcp` rejects the extension's methods unless `get_info` declares it, on every version.
    if server_info.has_skills {
        capabilities.resources.get_or_insert_default().list_changed = Some(true);
        let extensions = capabilities.extensions.get_or_insert_default();
        let settings = extensions.entry(SKILLS_EXTENSION_ID.into()).or_default();
        settings.insert("directoryRead".into(), true.into());
    }
    if server_info.offers_tools() {
        capabilities.tools.get_or_insert_default().list_changed = Some(true);
    }
    *instructions = [instructions.take(), server_info.instructions.clone()]
        .into_iter()
        .flatten()
        .reduce(|wrapped, native| format!("{wrapped}\n\n{native}"));
}

pub(super) fn extend_initialize_result(
    server_info: &ServerInfo,
    mut result: InitializeResult,
) -> InitializeResult {
    merge_server_info(
        server_info,
        &mut result.capabilities,
        &mut result.instructions,
    );
    let revision = Revision::from_name(result.protocol_version.as_str());
    if revision.is_none_or(Revision::supports_completions_capability) {
        result.capabilities.completions.get_or_insert_default();
    }
    result
}

pub(super) fn extend_discover_result(
    server_info: &ServerInfo,
    mut result: DiscoverResult,
) -> DiscoverResult {
    merge_server_info(
        server_info,
        &mut result.capabilities,
        &mut result.instructions,
    );
    result.capabilities.completions.get_or_insert_default();
    for (id, settings) in &server_info.extensions {
        let extensions = result.capabilities.extensions.get_or_insert_default();
        extensions
            .entry(id.clone())
            .or_insert_with(|| settings.as_object().cloned().unwrap_or_default());
    }
    result
}
