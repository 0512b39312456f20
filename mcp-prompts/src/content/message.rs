//! Messages, and the result of a prompt.

use std::fmt;

use super::{Body, Content, Meta, ResourceData, Role};
use crate::hosts::flatten::flatten_to_text;

/// One turn of a conversation.
///
/// ```
/// use mcp_prompts::{Message, Role};
///
/// let turns = [Message::user("2 + 2?"), Message::assistant("4")];
/// assert_eq!((turns[1].role, turns[1].text()), (Role::Assistant, Some("4")));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// The sender.
    pub role: Role,
    /// The content block.
    pub content: Content,
}

impl Message {
    /// Creates a message from the user.
    pub fn user(content: impl Into<Content>) -> Self {
        Self {
            role: Role::User,
            content: content.into(),
        }
    }

    /// Creates a message from the model.
    pub fn assistant(content: impl Into<Content>) -> Self {
        Self {
            role: Role::Assistant,
            content: content.into(),
        }
    }

    /// Returns the text, if this is a text message.
    pub fn text(&self) -> Option<&str> {
        match &self.content.body {
            Body::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// The result of a prompt. A string, a [`Content`], a [`Message`] and a list of messages convert
/// into it.
///
/// Its `Display` output is a transcript with a stable format, for snapshot tests. Like [`Message`]
/// and [`Content`], it serializes in MCP's shape.
///
/// ```
/// use mcp_prompts::{Message, Reply};
///
/// let reply = Reply::from([Message::user("2 + 2?"), Message::assistant("4")])
///     .meta("com.example/level", 1);
/// assert_eq!(reply.to_string(), "[user]\n2 + 2?\n\n[assistant]\n4\n");
/// let json = serde_json::to_value(&reply).unwrap();
/// assert_eq!(json["messages"][1]["content"], serde_json::json!({"type": "text", "text": "4"}));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "GetPromptResult")]
pub struct Reply {
    /// The description of this result. If it is `None`, clients receive the prompt's description.
    pub description: Option<String>,
    /// The messages, in order.
    pub messages: Vec<Message>,
    /// The entries of `_meta`.
    pub meta: Meta,
}

impl Reply {
    /// Sets the description of this result, which replaces the prompt's description.
    #[must_use]
    pub fn description(self, description: impl Into<String>) -> Self {
        Self {
            description: Some(description.into()),
            ..self
        }
    }

    /// Adds an entry to `_meta`.
    #[must_use]
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.meta.insert(key.into(), value.into());
        self
    }

    /// Returns all messages as one text, for a model API that takes a single user message.
    ///
    /// This is the text that [`ServerBuilder::flatten`](crate::ServerBuilder::flatten) sends. If
    /// there is an assistant message, tags identify the roles. Text resources and links are
    /// included, and a note replaces each image, audio clip and binary resource.
    ///
    /// ```
    /// use mcp_prompts::{Message, Reply};
    ///
    /// let reply = Reply::from([Message::user("2 + 2?"), Message::assistant("4")]);
    /// assert_eq!(reply.flatten_to_text(), "<user>\n2 + 2?\n</user>\n\n<assistant>\n4\n</assistant>");
    /// ```
    #[doc(alias = "flatten")]
    pub fn flatten_to_text(&self) -> String {
        flatten_to_text(&self.messages)
    }
}

impl From<Vec<Message>> for Reply {
    fn from(messages: Vec<Message>) -> Self {
        Self {
            messages,
            ..Self::default()
        }
    }
}

impl<const N: usize> From<[Message; N]> for Reply {
    fn from(messages: [Message; N]) -> Self {
        Vec::from(messages).into()
    }
}

impl From<Message> for Reply {
    fn from(message: Message) -> Self {
        vec![message].into()
    }
}

impl<T: Into<Content>> From<T> for Reply {
    fn from(content: T) -> Self {
        Message::user(content).into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = self.role.as_str();
        match &self.content.body {
            Body::Text(text) => write!(f, "[{role}]\n{text}"),
            Body::Image { data, mime_type } => {
                write!(f, "[{role}] image, {mime_type}, {} bytes", data.len())
            }
            Body::Audio { data, mime_type } => {
                write!(f, "[{role}] audio, {mime_type}, {} bytes", data.len())
            }
            Body::Link(link) => write!(f, "[{role}] link to {} ({})", link.uri, link.name),
            Body::Resource {
                uri,
                mime_type,
                data,
            } => {
                write!(f, "[{role}] resource {uri}, {mime_type}")?;
                match data {
                    ResourceData::Text(text) => write!(f, "\n{text}"),
                    ResourceData::Blob(bytes) => write!(f, ", {} bytes", bytes.len()),
                }
            }
        }
    }
}

impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, message) in self.messages.iter().enumerate() {
            let separator = if index == 0 { "" } else { "\n" };
            writeln!(f, "{separator}{message}")?;
        }
        Ok(())
    }
}
