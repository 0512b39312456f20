//! Encodes `elicitation/create` and decodes its result.

use serde_json::json;

use crate::argument::{Argument, RawArgument};
use crate::codec::{self, SchemaDialect};
use crate::protocol::{RequestId, Revision, RpcError};

#[derive(Clone, Copy)]
pub(super) enum Elicitation<'a> {
    /// A form with these fields.
    Form(&'a [Argument]),
    Url(&'a str),
}

pub(super) enum ElicitationResult<'a> {
    Accepted(Vec<RawArgument<'a>>),
    /// The user declined or cancelled.
    Declined,
}

impl Elicitation<'_> {
    /// With an `id` the result is a JSON-RPC request. Without one it is an entry of `inputRequests`.
    pub fn encode_request(
        self,
        message: &str,
        id: Option<&RequestId>,
        revision: Revision,
    ) -> Vec<u8> {
        codec::encode_object(|json| {
            if let Some(id) = id {
                json.write_constant("jsonrpc", "2.0");
                json.write_id("id", id);
            }
            json.write_constant("method", "elicitation/create");
            json.write_object("params", |json| {
                json.write_string("message", message);
                if revision.supports_elicitation_modes() {
                    json.write_constant("mode", self.get_mode());
                }
                match self {
                    Self::Form(fields) => {
                        let dialect = get_form_dialect(revision);
                        codec::write_schema(json.write_key("requestedSchema"), fields, dialect);
                    }
                    Self::Url(url) => {
                        json.write_string("url", url);
                        if let Some(id) = id {
                            json.write_id("elicitationId", id);
                        }
                    }
                }
            });
        })
    }

    /// Decodes an `ElicitResult`, and keeps only the values of requested fields.
    pub fn decode_result(self, result: &str) -> Option<ElicitationResult<'_>> {
        let action: String = serde_json::from_str(codec::find_member(result, "action")?).ok()?;
        match &*action {
            "accept" => {}
            "decline" | "cancel" => return Some(ElicitationResult::Declined),
            _ => return None,
        }
        let mut values = Vec::<RawArgument<'_>>::new();
        if let (Self::Form(fields), Some(content)) = (self, codec::find_member(result, "content")) {
            codec::for_each_member(content, |name, value| {
                if fields.iter().any(|field| field.name == name) {
                    values.retain(|earlier| earlier.name != name);
                    values.push(RawArgument::from_json(name, value));
                }
            });
        }
        Some(ElicitationResult::Accepted(values))
    }

    pub fn create_missing_capability_error(self, revision: Revision) -> RpcError {
        let mode = self.get_mode();
        let code = if revision.has_handshake() {
            RpcError::INVALID_REQUEST
        } else {
            RpcError::MISSING_CAPABILITY
        };
        let message = format!(
            "This request needs input from the user, but the client lacks {mode} elicitation"
        );
        RpcError::new(code, message)
            .with_data(json!({"requiredCapabilities": {"elicitation": {mode: {}}}}))
    }

    fn get_mode(self) -> &'static str {
        match self {
            Self::Form(_) => "form",
            Self::Url(_) => "url",
        }
    }
}

fn get_form_dialect(revision: Revision) -> SchemaDialect {
    let is_extended = revision.supports_extended_form_schema();
    SchemaDialect {
        allows_any_array: false,
        allows_choice_array: is_extended,
        allows_any_default: is_extended,
        allows_additional_properties_keyword: false,
    }
}
