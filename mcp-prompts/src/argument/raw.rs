//! Arguments as they arrive, before validation.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::ComputedDefault;

/// The name and the unparsed value of one argument of a request.
#[derive(Clone, Debug)]
pub struct RawArgument<'a> {
    pub(crate) name: Cow<'a, str>,
    /// `None` represents JSON's `null`.
    pub(crate) text: Option<Cow<'a, str>>,
    /// Whether the value was a JSON array or object, in which case `text` is its JSON.
    pub(crate) structured: bool,
    attachment: OnceLock<Attachment>,
}

/// Data that lives as long as the request, so that parameters can borrow from it.
#[derive(Clone, Debug)]
enum Attachment {
    /// The decoded items of a JSON array, for a `Vec<&str>` parameter.
    Items(Vec<String>),
    /// The default that was computed for this request. `text` is `None`.
    Default(Arc<ComputedDefault>),
}

impl<'a> RawArgument<'a> {
    pub(crate) fn new(name: impl Into<Cow<'a, str>>, text: impl Into<Cow<'a, str>>) -> Self {
        Self {
            text: Some(text.into()),
            ..Self::null(name.into())
        }
    }

    /// Creates an argument whose value is JSON's `null`.
    pub(crate) fn null(name: Cow<'a, str>) -> Self {
        Self {
            name,
            text: None,
            structured: false,
            attachment: OnceLock::new(),
        }
    }

    /// Converts any JSON value to text: a string is decoded, and a number keeps its exact digits.
    pub(crate) fn from_json(name: Cow<'a, str>, json: &'a str) -> Self {
        match json.as_bytes().first() {
            Some(b'n') => Self::null(name),
            Some(b'"') => {
                let text = serde_json::from_str::<String>(json).unwrap_or_default();
                Self::new(name, text)
            }
            first_byte => Self {
                structured: matches!(first_byte, Some(b'[' | b'{')),
                ..Self::new(name, json)
            },
        }
    }

    /// Creates an unset argument that carries its default.
    pub(super) fn from_default(name: &str, default: ComputedDefault) -> Self {
        Self {
            attachment: Attachment::Default(Arc::new(default)).into(),
            ..Self::null(name.to_owned().into())
        }
    }

    /// Returns the value, or `""` for `null`.
    ///
    /// `Context::argument` must read values through this method: it records an attempt to read a
    /// computed default that has no text. See [`ComputedDefault::record_read`].
    pub(crate) fn get_text(&self) -> &str {
        match &self.text {
            Some(text) => text,
            None => self.read_null_text(),
        }
    }

    #[cold]
    fn read_null_text(&self) -> &str {
        if let Some(default) = self.get_computed_default() {
            default.record_read();
        }
        ""
    }

    pub(crate) fn get_computed_default(&self) -> Option<&ComputedDefault> {
        match self.attachment.get()? {
            Attachment::Default(default) => Some(default),
            Attachment::Items(_) => None,
        }
    }

    /// Stores the decoded items of the JSON array in `text`, and borrows them.
    pub(super) fn store_items(&self, items: Vec<String>) -> &[String] {
        match self.attachment.get_or_init(|| Attachment::Items(items)) {
            Attachment::Items(items) => items,
            Attachment::Default(_) => &[],
        }
    }

    /// Clones the argument without copying its name or its text.
    pub(super) fn clone_borrowed(&'a self) -> Self {
        Self {
            name: Cow::Borrowed(&self.name),
            text: self.text.as_deref().map(Cow::Borrowed),
            structured: self.structured,
            attachment: self.attachment.clone(),
        }
    }

    pub(crate) fn into_owned(self) -> RawArgument<'static> {
        RawArgument {
            name: self.name.into_owned().into(),
            text: self.text.map(|text| text.into_owned().into()),
            structured: self.structured,
            attachment: self.attachment,
        }
    }
}
