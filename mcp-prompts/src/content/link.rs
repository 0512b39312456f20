//! Links to resources.

use std::fmt;

use super::Icon;

/// A link to a resource that the host may fetch. For this server's own resources, use
/// [`Context::link`](crate::Context::link).
///
/// ```
/// use mcp_prompts::{Message, ResourceLink};
///
/// let link = ResourceLink::new("docs://guide", "guide").mime_type("text/markdown");
/// assert_eq!(link.to_string(), "Resource: guide <docs://guide> (text/markdown)");
/// let message = Message::user(link);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceLink {
    /// The URI of the resource.
    pub uri: String,
    /// The programmatic name.
    pub name: String,
    /// The display name.
    pub title: Option<String>,
    /// A description of the contents.
    pub description: Option<String>,
    /// The MIME type, such as `text/markdown`.
    pub mime_type: Option<String>,
    /// The size in bytes.
    pub size: Option<u64>,
    /// The icons that hosts may show.
    pub icons: Vec<Icon>,
}

impl ResourceLink {
    /// Creates a link from a URI and a name.
    pub fn new(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            uri: uri.into(),
            name: name.into(),
            ..Self::default()
        }
    }

    /// Sets the display name.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self {
            title: Some(title.into()),
            ..self
        }
    }

    /// Sets the description.
    #[must_use]
    pub fn description(self, description: impl Into<String>) -> Self {
        Self {
            description: Some(description.into()),
            ..self
        }
    }

    /// Sets the MIME type.
    #[must_use]
    pub fn mime_type(self, mime_type: impl Into<String>) -> Self {
        Self {
            mime_type: Some(mime_type.into()),
            ..self
        }
    }

    /// Sets the size in bytes.
    #[must_use]
    pub fn size(self, size: u64) -> Self {
        Self {
            size: Some(size),
            ..self
        }
    }

    /// Adds an icon.
    #[must_use]
    pub fn icon(mut self, icon: impl Into<Icon>) -> Self {
        self.icons.push(icon.into());
        self
    }
}

/// Formats the link for hosts that accept only text.
impl fmt::Display for ResourceLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Resource: {} <{}>",
            self.title.as_ref().unwrap_or(&self.name),
            self.uri
        )?;
        if let Some(mime_type) = &self.mime_type {
            write!(f, " ({mime_type})")?;
        }
        self.description
            .iter()
            .try_for_each(|description| write!(f, "\n{description}"))
    }
}
