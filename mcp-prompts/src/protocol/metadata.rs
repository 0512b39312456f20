//! What a client declares about itself, in `initialize` or in the `_meta` of each request.

use super::fields::into_owned_text;
use super::{ElicitationCapabilities, Field, JsonObject, RequestId, TextField};

/// `params._meta`.
#[derive(Clone, Debug, Default)]
pub(crate) struct RequestMetadata<'a> {
    pub client: ClientMetadata<'a>,
    pub progress_token: Option<RequestId>,
    pub traceparent: TextField<'a>,
}

impl RequestMetadata<'_> {
    pub(super) fn into_owned(self) -> RequestMetadata<'static> {
        RequestMetadata {
            client: self.client.into_owned(),
            progress_token: self.progress_token,
            traceparent: into_owned_text(self.traceparent),
        }
    }
}

impl<'a> JsonObject<'a> for RequestMetadata<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        let client = &mut self.client;
        match key {
            "io.modelcontextprotocol/protocolVersion" => {
                Field::Text("protocolVersion", &mut client.protocol_version)
            }
            "io.modelcontextprotocol/clientInfo" => Field::Object("clientInfo", &mut client.info),
            "io.modelcontextprotocol/clientCapabilities" => {
                Field::Object("capabilities", &mut client.capabilities)
            }
            "progressToken" => Field::Id(&mut self.progress_token),
            "traceparent" => Field::Text("traceparent", &mut self.traceparent),
            _ => Field::Unknown,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ClientMetadata<'a> {
    pub protocol_version: TextField<'a>,
    pub info: ClientInfo<'a>,
    pub capabilities: ClientCapabilities,
}

impl ClientMetadata<'_> {
    pub(super) fn into_owned(self) -> ClientMetadata<'static> {
        ClientMetadata {
            protocol_version: into_owned_text(self.protocol_version),
            info: ClientInfo {
                name: into_owned_text(self.info.name),
            },
            capabilities: self.capabilities,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ClientInfo<'a> {
    pub name: TextField<'a>,
}

impl<'a> JsonObject<'a> for ClientInfo<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "name" => Field::Text("clientInfo.name", &mut self.name),
            _ => Field::Unknown,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClientCapabilities {
    /// Whether the client sent the object at all, which stateless versions require.
    pub is_declared: bool,
    pub elicitation: ElicitationCapabilities,
}

impl<'a> JsonObject<'a> for ClientCapabilities {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "elicitation" => Field::Object("capabilities.elicitation", &mut self.elicitation),
            _ => Field::Unknown,
        }
    }

    fn mark_present(&mut self) {
        self.is_declared = true;
    }
}

impl<'a> JsonObject<'a> for ElicitationCapabilities {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "form" => Field::IsObject(&mut self.form),
            "url" => Field::IsObject(&mut self.url),
            _ => Field::Unknown,
        }
    }

    /// The specification defines an object that names no mode as support for forms.
    fn mark_present(&mut self) {
        self.form |= !self.url;
    }
}
