//! Expresses roles and non-text content as text, for hosts and tool results that cannot carry them.

use super::Profile;
use super::profile::ResultFormat;
use crate::content::{Body, Content, Message, ResourceData, Role};
use crate::escape::Text;

impl ResultFormat {
    pub fn convert_messages(self, messages: Vec<Message>) -> Vec<Message> {
        match self {
            Self::TaggedRoles if has_assistant_message(&messages) => {
                let content = convert_to_blocks(messages, true);
                content.into_iter().map(Message::user).collect()
            }
            Self::Unchanged | Self::TaggedRoles => messages,
            Self::InlineResources => messages.into_iter().map(inline_resource).collect(),
            Self::AlternatingRoles => alternate_roles(messages),
            Self::SingleText => flatten_messages(messages),
        }
    }
}

/// Converts `messages` into one user message that contains text.
pub(crate) fn flatten_messages(messages: Vec<Message>) -> Vec<Message> {
    if get_single_user_text(&messages).is_some() {
        return messages;
    }
    vec![Message::user(flatten_to_text(&messages))]
}

/// Returns the text of the message that [`flatten_messages`] produces.
pub(crate) fn flatten_to_text(messages: &[Message]) -> String {
    match get_single_user_text(messages) {
        Some(text) => text.into(),
        None => format_messages(messages, has_assistant_message(messages)),
    }
}

fn get_single_user_text(messages: &[Message]) -> Option<&str> {
    match messages {
        [only] if only.role == Role::User => only.text(),
        _ => None,
    }
}

/// Converts messages to the content of a tool result, which has no roles. A client without a
/// `profile` receives resources unchanged, as the specification describes.
pub(crate) fn convert_to_tool_content(
    messages: Vec<Message>,
    profile: Option<&Profile>,
) -> Vec<Content> {
    let mut blocks = convert_to_blocks(messages, profile.is_some());
    if profile.is_some_and(|profile| profile.concatenates_tool_text) {
        let mut text_bodies = blocks.iter_mut().filter_map(|block| match &mut block.body {
            Body::Text(text) => Some(text),
            _ => None,
        });
        text_bodies.next_back();
        text_bodies.for_each(|text| text.push_str("\n\n"));
    }
    blocks
}

/// Replaces roles by tags and, if `inlines_resources` is set, text resources by text.
fn convert_to_blocks(messages: Vec<Message>, inlines_resources: bool) -> Vec<Content> {
    let has_roles = has_assistant_message(&messages);
    let convert_message = |message: Message| match &message.content.body {
        Body::Text(_) if has_roles => convert_to_text(message, true).content,
        Body::Resource {
            data: ResourceData::Text(_),
            ..
        } if inlines_resources => convert_to_text(message, has_roles).content,
        _ => message.content,
    };
    messages.into_iter().map(convert_message).collect()
}

fn inline_resource(message: Message) -> Message {
    match message.content.body {
        Body::Link(_) | Body::Resource { .. } => convert_to_text(message, false),
        _ => message,
    }
}

/// Joins consecutive messages of one role. If the result does not start and end with a user
/// message, it is flattened instead.
fn alternate_roles(messages: Vec<Message>) -> Vec<Message> {
    let is_user = |message: Option<&Message>| message.is_some_and(|it| it.role == Role::User);
    if !is_user(messages.first()) || !is_user(messages.last()) {
        return flatten_messages(messages);
    }
    let join_turn = |turn: &[Message]| match turn {
        [only] if matches!(only.content.body, Body::Text(_) | Body::Image { .. }) => only.clone(),
        _ => Message {
            role: turn[0].role,
            content: Content::text(format_messages(turn, false)),
        },
    };
    let turns = messages.chunk_by(|first, second| first.role == second.role);
    turns.map(join_turn).collect()
}

fn has_assistant_message(messages: &[Message]) -> bool {
    messages
        .iter()
        .any(|message| message.role == Role::Assistant)
}

/// Replaces the body of `message` by its text form, and keeps its annotations and `_meta`.
fn convert_to_text(mut message: Message, has_role_tags: bool) -> Message {
    let text = format_messages(std::slice::from_ref(&message), has_role_tags);
    message.content.body = Body::Text(text);
    message
}

fn format_messages(messages: &[Message], has_role_tags: bool) -> String {
    let mut text = Text::new();
    for (index, message) in messages.iter().enumerate() {
        if index > 0 {
            text.template("\n\n");
        }
        let role = message.role.as_str();
        if has_role_tags {
            text.template("<").template(role).template(">\n");
        }
        write_body(&mut text, &message.content.body);
        if has_role_tags {
            text.template("\n</").template(role).template(">");
        }
    }
    text.finish()
}

fn write_body(text: &mut Text, body: &Body) {
    match body {
        Body::Text(content) => text.value(content),
        Body::Link(link) => text.value(link),
        Body::Resource {
            uri,
            mime_type,
            data: ResourceData::Text(content),
        } => {
            text.template("<resource uri=\"").value(uri);
            text.template("\" type=\"").value(mime_type);
            text.template("\">\n").value(content);
            text.template("\n</resource>")
        }
        Body::Resource {
            uri,
            mime_type,
            data: ResourceData::Blob(data),
        } => text.value(format_args!(
            "[{uri} is left out: {mime_type}, {} bytes]",
            data.len()
        )),
        Body::Image { data, mime_type } | Body::Audio { data, mime_type } => {
            text.value(format_args!(
                "[An attachment is left out: {mime_type}, {} bytes]",
                data.len()
            ))
        }
    };
}
