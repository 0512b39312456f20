//! The messages and content blocks that a prompt returns.

mod block;
mod icon;
mod link;
mod message;
mod meta;
mod serialize;

pub use block::{Annotations, Body, Content, ResourceData};
pub use icon::{Icon, Theme};
pub use link::ResourceLink;
pub use message::{Message, Reply};
pub use meta::Meta;
pub(crate) use meta::validate_meta_key;

/// The sender of a message, or the audience of a content block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The human user.
    User,
    /// The model.
    Assistant,
}

impl Role {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}
