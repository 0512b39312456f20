//! Icons of prompts, resources and the server.

/// An icon of a prompt, a resource or the server. A string converts into one.
///
/// ```
/// use mcp_prompts::{Icon, Server, Theme};
///
/// let icon = Icon::new("https://example.com/dark.png")
///     .mime_type("image/png")
///     .sizes(["48x48"])
///     .theme(Theme::Dark);
/// Server::builder("demo", "1.0.0").icon(icon).icon("https://example.com/light.svg").build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Icon {
    /// An `https:` or `data:` URI.
    pub src: String,
    /// The MIME type, such as `image/png`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// The supported sizes, such as `48x48` or `any`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<String>,
    /// The background that the icon is designed for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub theme: Option<Theme>,
}

/// The background that an [`Icon`] is designed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// A light background.
    Light,
    /// A dark background.
    Dark,
}

impl Icon {
    /// Creates an icon from an `https:` or `data:` URI.
    pub fn new(src: impl Into<String>) -> Self {
        Self {
            src: src.into(),
            mime_type: None,
            sizes: Vec::new(),
            theme: None,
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

    /// Adds supported sizes.
    #[must_use]
    pub fn sizes(mut self, sizes: impl IntoIterator<Item: Into<String>>) -> Self {
        self.sizes.extend(sizes.into_iter().map(Into::into));
        self
    }

    /// Sets the background that the icon is designed for.
    #[must_use]
    pub fn theme(self, theme: Theme) -> Self {
        Self {
            theme: Some(theme),
            ..self
        }
    }
}

impl From<&str> for Icon {
    fn from(src: &str) -> Self {
        Self::new(src)
    }
}

impl From<String> for Icon {
    fn from(src: String) -> Self {
        Self::new(src)
    }
}
