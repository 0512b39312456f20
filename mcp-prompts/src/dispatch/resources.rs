//! `resources/read`, and the resources that prompts embed and link.

use std::time::Duration;

use super::execution::{Handler, run_function};
use super::failure::attach_received_values;
use super::{Dispatcher, require_parameter, require_task};
use crate::argument::RawArgument;
use crate::codec::Response;
use crate::content::{Content, ResourceData, ResourceLink};
use crate::definition::ResourceDefinition;
use crate::elicitation;
use crate::error::{Cause, Error, Result};
use crate::handler::Context;
use crate::message_format::{truncate_text, truncate_text_to};
use crate::protocol::ReadResourceParams;

impl<'a> Dispatcher<'a> {
    pub(super) async fn read_resource(
        &self,
        params: &'a ReadResourceParams<'a>,
    ) -> Result<Response<'a>> {
        if let Some(uri) = params.uri.as_deref()
            && let Some(response) = self.read_skill_file(uri).await?
        {
            return Ok(response);
        }
        let context = self.get_context();
        require_task(context).await;
        elicitation::resume_round(context)?;
        let uri = require_parameter(params.uri.as_deref(), "uri")?;
        let contents = run_resource_handler(context, uri).await?;
        let mut cache = self.get_cache_hint(contents.is_caller_specific);
        if params.continuation.is_retry() {
            cache.ttl = Duration::ZERO;
        }
        Ok(Response::Resource {
            uri,
            mime_type: contents.mime_type,
            data: contents.data,
            cache,
        })
    }
}

pub(crate) async fn embed_resource(context: Context<'_>, uri: &str) -> Result<Content> {
    let convert_error = |error: Error| match error.get_cause() {
        // These errors are not about the prompt's arguments, even if the names are equal.
        Cause::Arguments(_) => {
            Error::refused(format!("Cannot read {:?}: {error}", truncate_text(uri)))
        }
        _ => error,
    };
    let contents = run_resource_handler(context, uri)
        .await
        .map_err(convert_error)?;
    Ok(Content::resource(uri, contents.mime_type, contents.data))
}

pub(crate) fn link_resource(context: Context<'_>, uri: &str) -> Result<ResourceLink> {
    let (resource, _) = match_resource(context, uri)?;
    let info = &resource.definition.info;
    Ok(ResourceLink {
        title: info.title.clone(),
        description: info.description.clone(),
        mime_type: info.mime_type.clone(),
        icons: info.icons.clone(),
        ..ResourceLink::new(uri, &info.name)
    })
}

pub(super) fn list_visible_resources(
    context: Context<'_>,
) -> impl Iterator<Item = &ResourceDefinition> {
    let resources = context.server().list_resources().iter();
    resources.filter(move |resource| {
        context
            .get_settings()
            .is_visible(&resource.definition.info, context)
    })
}

pub(super) fn create_not_found_error(uri: &str) -> Error {
    Error::new(Cause::NotFound(truncate_text_to(uri, 2048).into()))
}

/// Returns the most specific visible resource that matches `uri`, and its arguments.
fn match_resource<'a>(
    context: Context<'a>,
    uri: &'a str,
) -> Result<(&'a ResourceDefinition, Vec<RawArgument<'a>>)> {
    list_visible_resources(context)
        .filter_map(|resource| Some((resource, resource.match_uri(uri)?)))
        .max_by_key(|(resource, _)| resource.template.get_specificity())
        .ok_or_else(|| create_not_found_error(uri))
}

struct ResourceContents {
    mime_type: String,
    data: ResourceData,
    is_caller_specific: bool,
}

async fn run_resource_handler(context: Context<'_>, uri: &str) -> Result<ResourceContents> {
    let (resource, arguments) = match_resource(context, uri)?;
    let definition = &resource.definition;
    let resource_context = context.inner.with_arguments(&arguments);
    let context = resource_context.as_context();
    let result = run_function(Handler, definition, context).await;
    let data = result.map_err(|error| attach_received_values(error, context))?;
    let data = data.ok_or_else(|| create_not_found_error(uri))?;
    let default_mime_type = match data {
        ResourceData::Text(_) => "text/plain",
        ResourceData::Blob(_) => "application/octet-stream",
    };
    Ok(ResourceContents {
        mime_type: definition
            .info
            .mime_type
            .as_deref()
            .unwrap_or(default_mime_type)
            .into(),
        data,
        is_caller_specific: definition.reads_context,
    })
}
