//! Protocol versions, and every difference between them.

use std::fmt;

/// A version of the Model Context Protocol. Later versions compare greater.
///
/// ```
/// use mcp_prompts::Revision;
///
/// assert_eq!(Revision::LATEST.to_string(), "2026-07-28");
/// assert!(Revision::V2025_06_18 < Revision::LATEST);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[doc(alias = "ProtocolVersion")]
pub enum Revision {
    /// The first version.
    V2024_11_05,
    /// Adds audio content and batches.
    V2025_03_26,
    /// Adds titles, resource links and form elicitation; removes batches.
    V2025_06_18,
    /// Adds icons and URL elicitation.
    V2025_11_25,
    /// Removes the handshake: each request carries the client's version and capabilities.
    V2026_07_28,
}

impl Revision {
    /// The newest supported version.
    pub const LATEST: Self = Self::ALL[0];
    /// All supported versions, newest first.
    pub const ALL: [Self; 5] = [
        Self::V2026_07_28,
        Self::V2025_11_25,
        Self::V2025_06_18,
        Self::V2025_03_26,
        Self::V2024_11_05,
    ];
    /// The version offered to a client whose `initialize` requests an unsupported one.
    pub(crate) const LATEST_WITH_HANDSHAKE: Self = Self::V2025_11_25;
    /// The version of an HTTP request without `MCP-Protocol-Version`, which predates that header.
    pub(crate) const WITHOUT_VERSION_HEADER: Self = Self::V2025_03_26;

    /// Returns the date that identifies this version in messages.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::V2024_11_05 => "2024-11-05",
            Self::V2025_03_26 => "2025-03-26",
            Self::V2025_06_18 => "2025-06-18",
            Self::V2025_11_25 => "2025-11-25",
            Self::V2026_07_28 => "2026-07-28",
        }
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|revision| revision.as_str() == name)
    }

    /// Whether a client begins with `initialize`. Otherwise the version is stateless: it has
    /// `server/discover`, subscriptions, cache hints, `resultType` and elicitation in rounds.
    pub(crate) fn has_handshake(self) -> bool {
        self <= Self::LATEST_WITH_HANDSHAKE
    }

    pub(crate) fn supports_batches(self) -> bool {
        self == Self::V2025_03_26
    }

    pub(crate) fn supports_audio(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub(crate) fn supports_completions_capability(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub(crate) fn supports_progress_message(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub(crate) fn supports_tool_annotations(self) -> bool {
        self >= Self::V2025_03_26
    }

    pub(crate) fn supports_titles(self) -> bool {
        self >= Self::V2025_06_18
    }

    pub(crate) fn supports_resource_links(self) -> bool {
        self >= Self::V2025_06_18
    }

    pub(crate) fn supports_last_modified(self) -> bool {
        self >= Self::V2025_06_18
    }

    /// Whether content blocks and the entries of listings can have `_meta`.
    pub(crate) fn supports_nested_meta(self) -> bool {
        self >= Self::V2025_06_18
    }

    pub(crate) fn supports_icons(self) -> bool {
        self >= Self::V2025_11_25
    }

    /// Whether `serverInfo` can have `description` and `websiteUrl`.
    pub(crate) fn supports_server_description(self) -> bool {
        self >= Self::V2025_11_25
    }

    /// Whether an error response omits an unknown `id`. Otherwise it is `null`, as in JSON-RPC.
    pub(crate) fn omits_unknown_id(self) -> bool {
        self >= Self::V2025_11_25
    }

    /// The skills extension is specified for stateless versions, but the official clients also look
    /// for it in the result of `initialize`.
    pub(crate) fn supports_skills_capability(self) -> bool {
        self >= Self::V2025_11_25
    }

    pub(crate) fn supports_extensions(self) -> bool {
        self >= Self::V2026_07_28
    }

    /// Whether a missing resource has the error code -32002 instead of -32602.
    pub(crate) fn has_resource_not_found_code(self) -> bool {
        self < Self::V2026_07_28
    }

    pub(crate) fn supports_form_elicitation(self) -> bool {
        self >= Self::V2025_06_18
    }

    /// Whether elicitation has a `mode`, which can be `url`.
    pub(crate) fn supports_elicitation_modes(self) -> bool {
        self >= Self::V2025_11_25
    }

    /// Whether a form can have arrays of choices, and defaults for every type.
    pub(crate) fn supports_extended_form_schema(self) -> bool {
        self >= Self::V2025_11_25
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::Revision;

    #[test]
    fn all_lists_every_variant_newest_first() {
        let discriminants = Revision::ALL.map(|revision| revision as usize);
        assert!(discriminants.into_iter().eq((0..Revision::ALL.len()).rev()));
        for revision in Revision::ALL {
            assert_eq!(Revision::from_name(revision.as_str()), Some(revision));
        }
    }
}
