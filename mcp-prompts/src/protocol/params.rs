//! The parameters of each method. A method reads only the members that its type declares.

use super::fields::into_owned_text;
use super::{ClientMetadata, Field, JsonObject, TextField};
use crate::argument::RawArgument;

fn into_owned_arguments(arguments: Vec<RawArgument<'_>>) -> Vec<RawArgument<'static>> {
    arguments.into_iter().map(RawArgument::into_owned).collect()
}

/// For a method that reads no parameters.
#[derive(Clone, Debug, Default)]
pub(crate) struct NoParams;

impl NoParams {
    pub(super) fn into_owned(self) -> Self {
        self
    }
}

impl<'a> JsonObject<'a> for NoParams {
    fn get_field(&mut self, _key: &str) -> Field<'_, 'a> {
        Field::Unknown
    }
}

/// For `initialize`.
#[derive(Clone, Debug, Default)]
pub(crate) struct InitializeParams<'a> {
    pub client: ClientMetadata<'a>,
}

impl InitializeParams<'_> {
    pub(super) fn into_owned(self) -> InitializeParams<'static> {
        InitializeParams {
            client: self.client.into_owned(),
        }
    }
}

impl<'a> JsonObject<'a> for InitializeParams<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "protocolVersion" => Field::Text("protocolVersion", &mut self.client.protocol_version),
            "clientInfo" => Field::Object("clientInfo", &mut self.client.info),
            "capabilities" => Field::Object("capabilities", &mut self.client.capabilities),
            _ => Field::Unknown,
        }
    }
}

/// For the methods that list prompts, tools, resources, resource templates and skills.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListParams<'a> {
    pub cursor: TextField<'a>,
}

impl ListParams<'_> {
    pub(super) fn into_owned(self) -> ListParams<'static> {
        ListParams {
            cursor: into_owned_text(self.cursor),
        }
    }
}

impl<'a> JsonObject<'a> for ListParams<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "cursor" => Field::Text("cursor", &mut self.cursor),
            _ => Field::Unknown,
        }
    }
}

/// The members with which a client retries a request after a round of elicitation.
#[derive(Clone, Debug, Default)]
pub(crate) struct Continuation<'a> {
    pub request_state: TextField<'a>,
    /// The JSON text of `inputResponses`.
    pub input_responses: TextField<'a>,
}

impl<'a> Continuation<'a> {
    pub fn is_retry(&self) -> bool {
        self.request_state.is_some() || self.input_responses.is_some()
    }

    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "requestState" => Field::Text("requestState", &mut self.request_state),
            "inputResponses" => Field::RawObject("inputResponses", &mut self.input_responses),
            _ => Field::Unknown,
        }
    }

    fn into_owned(self) -> Continuation<'static> {
        Continuation {
            request_state: into_owned_text(self.request_state),
            input_responses: into_owned_text(self.input_responses),
        }
    }
}

/// For `prompts/get` and `tools/call`.
#[derive(Clone, Debug, Default)]
pub(crate) struct InvokeParams<'a> {
    pub name: TextField<'a>,
    pub arguments: Vec<RawArgument<'a>>,
    pub continuation: Continuation<'a>,
}

impl InvokeParams<'_> {
    pub(super) fn into_owned(self) -> InvokeParams<'static> {
        InvokeParams {
            name: into_owned_text(self.name),
            arguments: into_owned_arguments(self.arguments),
            continuation: self.continuation.into_owned(),
        }
    }
}

impl<'a> JsonObject<'a> for InvokeParams<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "name" => Field::Text("name", &mut self.name),
            "arguments" => Field::Arguments(&mut self.arguments),
            _ => self.continuation.get_field(key),
        }
    }
}

/// For `resources/read`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ReadResourceParams<'a> {
    pub uri: TextField<'a>,
    pub continuation: Continuation<'a>,
}

impl ReadResourceParams<'_> {
    pub(super) fn into_owned(self) -> ReadResourceParams<'static> {
        ReadResourceParams {
            uri: into_owned_text(self.uri),
            continuation: self.continuation.into_owned(),
        }
    }
}

impl<'a> JsonObject<'a> for ReadResourceParams<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "uri" => Field::Text("uri", &mut self.uri),
            _ => self.continuation.get_field(key),
        }
    }
}

/// For `skills/get` and `resources/directory/read`. Only the latter is paginated.
#[derive(Clone, Debug, Default)]
pub(crate) struct UriParams<'a> {
    pub uri: TextField<'a>,
    pub cursor: TextField<'a>,
}

impl UriParams<'_> {
    pub(super) fn into_owned(self) -> UriParams<'static> {
        UriParams {
            uri: into_owned_text(self.uri),
            cursor: into_owned_text(self.cursor),
        }
    }
}

impl<'a> JsonObject<'a> for UriParams<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "uri" => Field::Text("uri", &mut self.uri),
            "cursor" => Field::Text("cursor", &mut self.cursor),
            _ => Field::Unknown,
        }
    }
}

/// For `completion/complete`.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompleteParams<'a> {
    pub reference: CompletionReference<'a>,
    pub argument: CompletionArgument<'a>,
    pub context: CompletionContext<'a>,
}

impl CompleteParams<'_> {
    pub(super) fn into_owned(self) -> CompleteParams<'static> {
        CompleteParams {
            reference: CompletionReference {
                name: into_owned_text(self.reference.name),
                uri: into_owned_text(self.reference.uri),
            },
            argument: CompletionArgument {
                name: into_owned_text(self.argument.name),
                partial_value: into_owned_text(self.argument.partial_value),
            },
            context: CompletionContext {
                arguments: into_owned_arguments(self.context.arguments),
            },
        }
    }
}

impl<'a> JsonObject<'a> for CompleteParams<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "ref" => Field::Object("ref", &mut self.reference),
            "argument" => Field::Object("argument", &mut self.argument),
            "context" => Field::Object("context", &mut self.context),
            _ => Field::Unknown,
        }
    }
}

/// The prompt (by `name`) or the resource template (by `uri`) whose argument is completed.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompletionReference<'a> {
    pub name: TextField<'a>,
    pub uri: TextField<'a>,
}

impl<'a> JsonObject<'a> for CompletionReference<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "name" => Field::Text("name", &mut self.name),
            "uri" => Field::Text("uri", &mut self.uri),
            _ => Field::Unknown,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CompletionArgument<'a> {
    pub name: TextField<'a>,
    pub partial_value: TextField<'a>,
}

impl<'a> JsonObject<'a> for CompletionArgument<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "name" => Field::Text("argument.name", &mut self.name),
            "value" => Field::Text("argument.value", &mut self.partial_value),
            _ => Field::Unknown,
        }
    }
}

/// The arguments that the user has filled in so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct CompletionContext<'a> {
    pub arguments: Vec<RawArgument<'a>>,
}

impl<'a> JsonObject<'a> for CompletionContext<'a> {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "arguments" => Field::Arguments(&mut self.arguments),
            _ => Field::Unknown,
        }
    }
}

/// For `subscriptions/listen`.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListenParams {
    pub filter: SubscriptionFilter,
}

impl ListenParams {
    pub(super) fn into_owned(self) -> Self {
        self
    }
}

impl<'a> JsonObject<'a> for ListenParams {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "notifications" => Field::Object("notifications", &mut self.filter),
            _ => Field::Unknown,
        }
    }
}

/// The lists for which a client requests `list_changed` notifications.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SubscriptionFilter {
    pub prompts: bool,
    pub tools: bool,
    pub resources: bool,
}

impl<'a> JsonObject<'a> for SubscriptionFilter {
    fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
        match key {
            "promptsListChanged" => Field::IsTrue(&mut self.prompts),
            "toolsListChanged" => Field::IsTrue(&mut self.tools),
            "resourcesListChanged" => Field::IsTrue(&mut self.resources),
            _ => Field::Unknown,
        }
    }
}
