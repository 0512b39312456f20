//! Content blocks: text, images, audio, links and embedded resources.

use std::borrow::Cow;

use super::{Meta, ResourceLink, Role};

/// The content of one message. Strings and [`ResourceLink`]s convert into it.
///
/// ```
/// use mcp_prompts::{Content, Message, Role};
///
/// let chart = Content::image(b"\x89PNG", "image/png").audience([Role::Assistant]).priority(0.8);
/// let schema = Content::resource("db://schema", "application/sql", "CREATE TABLE t (n);");
/// let messages = [Message::user(chart), Message::user(schema), Message::user("Explain.")];
/// assert_eq!(messages[2].text(), Some("Explain."));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Content {
    /// The payload.
    pub body: Body,
    /// Hints for the host.
    pub annotations: Annotations,
    /// The entries of `_meta`.
    pub meta: Meta,
}

/// The payload of a [`Content`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Body {
    /// Plain text.
    Text(String),
    /// An image.
    Image {
        /// The raw bytes, without base64 encoding.
        data: Vec<u8>,
        /// The MIME type, such as `image/png`.
        mime_type: String,
    },
    /// An audio clip. Clients of revision 2024-11-05 receive it as an embedded resource.
    Audio {
        /// The raw bytes, without base64 encoding.
        data: Vec<u8>,
        /// The MIME type, such as `audio/wav`.
        mime_type: String,
    },
    /// A link to a resource. Clients of revisions before 2025-06-18 receive it as text.
    Link(Box<ResourceLink>),
    /// An embedded resource.
    Resource {
        /// The URI of the resource.
        uri: String,
        /// The MIME type, such as `text/markdown`.
        mime_type: String,
        /// The contents of the resource.
        data: ResourceData,
    },
}

/// The contents of a resource. Strings convert into text, and bytes into a blob.
#[derive(Clone, Debug, PartialEq)]
pub enum ResourceData {
    /// Text, which is sent unchanged.
    Text(String),
    /// Bytes, which are sent as base64.
    Blob(Vec<u8>),
}

/// Hints on how a host should use a [`Content`].
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Annotations {
    /// The intended readers.
    pub audience: Vec<Role>,
    /// The importance, from 0 (optional) to 1 (essential).
    pub priority: Option<f64>,
    /// The time of the last modification, in ISO 8601 format.
    pub last_modified: Option<String>,
}

impl Content {
    pub(crate) fn new(body: Body) -> Self {
        Self {
            body,
            annotations: Annotations::default(),
            meta: Meta::new(),
        }
    }

    /// Creates a text block.
    pub fn text(text: impl Into<String>) -> Self {
        Self::new(Body::Text(text.into()))
    }

    /// Creates an image block from the bytes of an image file.
    pub fn image(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::new(Body::Image {
            data: data.into(),
            mime_type: mime_type.into(),
        })
    }

    /// Creates an audio block from the bytes of an audio file.
    pub fn audio(data: impl Into<Vec<u8>>, mime_type: impl Into<String>) -> Self {
        Self::new(Body::Audio {
            data: data.into(),
            mime_type: mime_type.into(),
        })
    }

    /// Creates an embedded resource from text or bytes.
    pub fn resource(
        uri: impl Into<String>,
        mime_type: impl Into<String>,
        data: impl Into<ResourceData>,
    ) -> Self {
        Self::new(Body::Resource {
            uri: uri.into(),
            mime_type: mime_type.into(),
            data: data.into(),
        })
    }

    /// Adds roles to the intended readers.
    #[must_use]
    pub fn audience(mut self, audience: impl IntoIterator<Item = Role>) -> Self {
        for role in audience {
            if !self.annotations.audience.contains(&role) {
                self.annotations.audience.push(role);
            }
        }
        self
    }

    /// Sets the importance, from 0 to 1. A value outside that range is clamped when it is sent.
    #[must_use]
    pub fn priority(mut self, priority: f64) -> Self {
        self.annotations.priority = Some(priority);
        self
    }

    /// Sets the time of the last modification, in ISO 8601 format: `2025-01-12T15:00:58Z`.
    #[must_use]
    pub fn last_modified(mut self, time: impl Into<String>) -> Self {
        self.annotations.last_modified = Some(time.into());
        self
    }

    /// Adds an entry to `_meta`.
    #[must_use]
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<serde_json::Value>) -> Self {
        self.meta.insert(key.into(), value.into());
        self
    }
}

macro_rules! impl_from_text {
    ($($text:ty),*) => {$(
        impl From<$text> for Content {
            fn from(text: $text) -> Self {
                Self::text(text)
            }
        }

        impl From<$text> for ResourceData {
            fn from(text: $text) -> Self {
                Self::Text(text.into())
            }
        }
    )*};
}
impl_from_text!(String, &String, &str, Cow<'_, str>);

impl From<ResourceLink> for Content {
    fn from(link: ResourceLink) -> Self {
        Self::new(Body::Link(Box::new(link)))
    }
}

impl From<Vec<u8>> for ResourceData {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Blob(bytes)
    }
}

impl From<&[u8]> for ResourceData {
    fn from(bytes: &[u8]) -> Self {
        Self::Blob(bytes.into())
    }
}

impl<const N: usize> From<&[u8; N]> for ResourceData {
    fn from(bytes: &[u8; N]) -> Self {
        Self::Blob(bytes.into())
    }
}
