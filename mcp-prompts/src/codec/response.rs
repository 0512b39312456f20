//! The result of each method, and its encoding.

use std::ops::Range;
use std::sync::Arc;

use super::content::{
    write_content, write_prompt_message, write_resource_contents, write_title_and_icons,
};
use super::writer::{ObjectWriter, encode_object, write_message, write_string};
use super::{EncodedList, ListKind};
use crate::completion::Completion;
use crate::content::{Content, Meta, Reply, ResourceData};
use crate::protocol::{
    CacheHint, CacheScope, RequestId, ResponseStatus, Revision, RpcError, SKILLS_EXTENSION_ID,
    ServerInfo,
};

pub(super) const SUBSCRIPTION_ID_KEY: &str = "io.modelcontextprotocol/subscriptionId";
pub(crate) const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";
/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MAX_SAFE_INTEGER: u128 = (1 << 53) - 1;

/// A successful result, in the same form for every protocol version.
pub(crate) enum Response<'a> {
    Empty,
    Initialized {
        instructions: Option<String>,
    },
    Discovered {
        instructions: Option<String>,
        cache: CacheHint,
    },
    Page(Page),
    Prompt {
        reply: Reply,
        /// The prompt's description, for a `reply` that has none.
        default_description: Option<&'a str>,
    },
    Tool {
        content: Vec<Content>,
        meta: Meta,
        is_error: bool,
    },
    Resource {
        uri: &'a str,
        mime_type: String,
        data: ResourceData,
        cache: CacheHint,
    },
    /// The result of `skills/get`: one entry of the encoded `skills/list`.
    Skill {
        list: Arc<EncodedList>,
        index: usize,
        cache: CacheHint,
    },
    Completion(Completion),
    SubscriptionEnded,
    /// A round of elicitation: an encoded object with `inputRequests` and `requestState`.
    InputRequired(Vec<u8>),
}

pub(crate) struct Page {
    pub kind: ListKind,
    pub list: Arc<EncodedList>,
    /// The non-empty ranges of the entries of `list` that are on this page.
    pub ranges: Vec<Range<usize>>,
    pub next_cursor: Option<String>,
    pub cache: CacheHint,
}

/// Appends the response to request `id` to `output`.
pub(crate) fn encode_response(
    output: &mut Vec<u8>,
    id: &RequestId,
    result: &Result<Response<'_>, RpcError>,
    server_info: &ServerInfo,
    revision: Revision,
) -> ResponseStatus {
    match result {
        Ok(response) => {
            let encoder = ResultEncoder {
                id,
                server_info,
                revision,
            };
            write_message(output, |json| {
                json.write_literal(r#""jsonrpc":"2.0""#);
                json.write_id("id", id);
                json.write_object("result", |json| {
                    encoder.write_result(json, response);
                    encoder.write_result_metadata(json, response);
                });
            });
            ResponseStatus::Ok
        }
        Err(error) => {
            encode_error(output, Some(id), error, Some(revision));
            ResponseStatus::for_error(error, revision)
        }
    }
}

/// Appends an error response to `output`. `id` and `revision` are `None` if they are unknown.
pub(crate) fn encode_error(
    output: &mut Vec<u8>,
    id: Option<&RequestId>,
    error: &RpcError,
    revision: Option<Revision>,
) {
    write_message(output, |json| {
        json.write_literal(r#""jsonrpc":"2.0""#);
        match id {
            Some(id) => json.write_id("id", id),
            None if revision.is_none_or(Revision::omits_unknown_id) => {}
            None => json.write_value("id", &()),
        }
        json.write_object("error", |json| {
            json.write_value("code", &error.code);
            json.write_string("message", &error.message);
            if let Some(data) = &error.data {
                json.write_value("data", data);
            }
        });
    });
}

struct ResultEncoder<'a> {
    id: &'a RequestId,
    server_info: &'a ServerInfo,
    revision: Revision,
}

impl ResultEncoder<'_> {
    /// Writes the members that are specific to the method.
    fn write_result(&self, json: &mut ObjectWriter<'_>, response: &Response<'_>) {
        let revision = self.revision;
        match response {
            Response::Empty | Response::SubscriptionEnded => {}
            Response::Initialized { instructions } => {
                json.write_constant("protocolVersion", revision.as_str());
                json.write_object("serverInfo", |json| self.write_server_info(json));
                json.write_object("capabilities", |json| self.write_capabilities(json));
                json.write_optional_string("instructions", instructions.as_deref());
            }
            Response::Discovered {
                instructions,
                cache,
            } => {
                json.write_value("supportedVersions", &Revision::ALL.map(Revision::as_str));
                json.write_object("capabilities", |json| self.write_capabilities(json));
                json.write_optional_string("instructions", instructions.as_deref());
                self.write_cache_hint(json, cache);
            }
            Response::Page(page) => {
                let key = match page.kind {
                    ListKind::Prompts => "prompts",
                    ListKind::Tools => "tools",
                    ListKind::Resources => "resources",
                    ListKind::Templates => "resourceTemplates",
                    ListKind::Skills => "skills",
                };
                json.write_array(key, &page.ranges, |output, range| {
                    output.extend_from_slice(page.list.get_entries(range));
                });
                json.write_optional_string("nextCursor", page.next_cursor.as_deref());
                self.write_cache_hint(json, &page.cache);
            }
            Response::Prompt {
                reply,
                default_description,
            } => {
                let description = reply.description.as_deref().or(*default_description);
                json.write_optional_string("description", description);
                json.write_array("messages", &reply.messages, |output, message| {
                    write_prompt_message(output, message, revision);
                });
            }
            Response::Tool {
                content, is_error, ..
            } => {
                json.write_array("content", content, |output, block| {
                    write_content(output, block, revision);
                });
                json.write_value("isError", is_error);
            }
            Response::Resource {
                uri,
                mime_type,
                data,
                cache,
            } => {
                json.write_array("contents", [data], |output, data| {
                    write_resource_contents(output, uri, mime_type, data);
                });
                self.write_cache_hint(json, cache);
            }
            Response::Skill { list, index, cache } => {
                let entry = list.get_entries(&(*index..index + 1));
                json.write_key("skill").extend_from_slice(entry);
                self.write_cache_hint(json, cache);
            }
            Response::Completion(completion) => json.write_object("completion", |json| {
                json.write_array("values", &completion.values, |output, value| {
                    write_string(output, value);
                });
                json.write_value("total", &completion.total);
                json.write_value("hasMore", &completion.has_more());
            }),
            Response::InputRequired(members) => json.copy_members(members),
        }
    }

    /// Writes `_meta`, and on stateless versions `resultType`.
    fn write_result_metadata(&self, json: &mut ObjectWriter<'_>, response: &Response<'_>) {
        let handler_meta = match response {
            Response::Prompt { reply, .. } => Some(&reply.meta),
            Response::Tool { meta, .. } => Some(meta),
            _ => None,
        };
        if self.revision.has_handshake() {
            if let Some(meta) = handler_meta {
                json.write_meta(meta);
            }
            return;
        }
        match response {
            Response::InputRequired(_) => json.write_literal(r#""resultType":"input_required""#),
            _ => json.write_literal(r#""resultType":"complete""#),
        }
        json.write_object("_meta", |json| {
            if let Response::Discovered { .. } = response {
                json.write_object(SERVER_INFO_KEY, |json| self.write_server_info(json));
            } else if !handler_meta.is_some_and(|meta| meta.contains_key(SERVER_INFO_KEY)) {
                json.write_key(SERVER_INFO_KEY)
                    .extend_from_slice(self.get_name_and_version());
            }
            if let Response::SubscriptionEnded = response {
                json.write_id(SUBSCRIPTION_ID_KEY, self.id);
            }
            if let Some(meta) = handler_meta {
                json.write_entries(meta);
            }
        });
    }

    fn get_name_and_version(&self) -> &[u8] {
        self.server_info.encoded_name_and_version.get_or_init(|| {
            encode_object(|json| {
                json.write_string("name", &self.server_info.name);
                json.write_string("version", &self.server_info.version);
            })
        })
    }

    fn write_cache_hint(&self, json: &mut ObjectWriter<'_>, cache: &CacheHint) {
        if !self.revision.has_handshake() {
            json.write_value(
                "ttlMs",
                &(cache.ttl.as_millis().min(MAX_SAFE_INTEGER) as u64),
            );
            match cache.scope {
                CacheScope::Public => json.write_literal(r#""cacheScope":"public""#),
                CacheScope::Private => json.write_literal(r#""cacheScope":"private""#),
            }
        }
    }

    fn write_server_info(&self, json: &mut ObjectWriter<'_>) {
        let info = self.server_info;
        json.copy_members(self.get_name_and_version());
        write_title_and_icons(json, info.title.as_deref(), &info.icons, self.revision);
        if self.revision.supports_server_description() {
            json.write_optional_string("description", info.description.as_deref());
            json.write_optional_string("websiteUrl", info.website.as_deref());
        }
    }

    fn write_capabilities(&self, json: &mut ObjectWriter<'_>) {
        let info = self.server_info;
        json.write_object("prompts", |json| json.write_value("listChanged", &true));
        if self.revision.supports_completions_capability() {
            json.write_object("completions", |_| {});
        }
        if info.has_resources {
            json.write_object("resources", |json| {
                if info.has_skills {
                    json.write_value("listChanged", &true);
                }
            });
        }
        if info.offers_tools() {
            json.write_object("tools", |json| json.write_value("listChanged", &true));
        }
        if self.revision.supports_extensions() && !info.extensions.is_empty() {
            json.write_value("extensions", &info.extensions);
        } else if info.has_skills && self.revision.supports_skills_capability() {
            json.write_object("extensions", |json| {
                json.write_value(SKILLS_EXTENSION_ID, &info.extensions[SKILLS_EXTENSION_ID]);
            });
        }
    }
}
