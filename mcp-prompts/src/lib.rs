//! Write [Model Context Protocol](https://modelcontextprotocol.io) prompts as Rust functions.
//!
//! ```no_run
//! use mcp_prompts::{Result, Server, prompt, text};
//!
//! /// Find the defects in a piece of code.
//! #[prompt]
//! fn code_review(
//!     /// The code to review.
//!     code: &str,
//! ) -> String {
//!     text!("Find the defects in this code, worst first: <code>{code}</code>")
//! }
//!
//! #[tokio::main]
//! async fn main() -> Result<()> {
//!     Server::builder("team", "1.0.0").prompts([CODE_REVIEW]).build()?.serve_stdio().await?;
//!     Ok(())
//! }
//! ```
//!
//! Start with [`#[prompt]`](macro@prompt), [`text!`], [`ServerBuilder`] and [`TestClient`].
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` | `Server::run`: a command line that serves, lists, gets and checks |
//! | `http` | Streamable HTTP, as a `tower` service and as a listener |
//! | `ask` | elicitation: forms that a prompt shows to the user |
//! | `files` | directories of Markdown prompts, reloaded live; `#[derive(Template)]` |
//! | `skills` | Agent Skills over MCP |
//! | `rmcp` | prompts for an existing `rmcp` server |
//! | `simd` | faster JSON for large arguments |
//! | `full` | all of these |
#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Optional features use items of the core modules. The build with all of them checks for unused code.
#![cfg_attr(not(feature = "full"), allow(dead_code, unused_imports))]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod argument;
#[cfg(feature = "cli")]
mod cli;
mod codec;
mod completion;
mod content;
mod definition;
mod dispatch;
#[cfg_attr(not(feature = "ask"), path = "elicitation/disabled.rs")]
mod elicitation;
mod error;
mod escape;
#[cfg(feature = "files")]
mod files;
mod handler;
mod hosts;
mod log;
#[cfg(all(doc, not(doctest)))]
pub mod manual;
mod message_format;
mod processor;
mod protocol;
#[cfg(any(feature = "ask", feature = "http"))]
mod random;
mod server;
#[cfg_attr(not(feature = "skills"), path = "skills/disabled.rs")]
mod skills;
mod sync;
#[cfg(feature = "files")]
mod template;
mod testing;
#[cfg(any(feature = "cli", feature = "files"))]
mod text_file;
mod transport;

pub use argument::{Argument, ArgumentType, UnknownChoice};
#[cfg(feature = "cli")]
pub use cli::Cli;
pub use completion::Completion;
pub use content::{
    Annotations, Body, Content, Icon, Message, Meta, Reply, ResourceData, ResourceLink, Role, Theme,
};
pub use definition::{Info, Prompt, PromptBuilder, Resource, Values};
pub use error::{Error, ErrorKind, Result, SetupError};
pub use escape::Text;
pub use handler::{Arguments, BoxFuture, Context, State};
pub use mcp_prompts_macros::{Arguments, Choice, prompt, prompts, resource};
pub use protocol::{CacheScope, Caller, Revision, RpcError};
pub use server::{BoundServer, Diagnostic, PromptProvider, Server, ServerBuilder, Severity};
pub use testing::{Finding, TestClient};
pub use transport::Session;
#[cfg(feature = "http")]
pub use transport::http::{Auth, HttpBody, HttpConfig, HttpService};
#[cfg(feature = "rmcp")]
pub use transport::rmcp_adapter::WithPrompts;
#[cfg(feature = "ask")]
pub use {elicitation::Form, mcp_prompts_macros::Form};
#[cfg(feature = "files")]
pub use {mcp_prompts_macros::Template, template::typed::Template};

/// What generated code uses. It is not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use mcp_prompts_macros::expand_text;

    pub use crate::argument::parse_choice;
    pub use crate::escape::render_text;
    pub use crate::handler::{ExecutionMode, Parameters, format_choices};
    pub use crate::message_format::extract_first_paragraph;
    #[cfg(feature = "files")]
    pub use crate::template::typed::{TemplateDeclaration, TemplateFields, TemplateSource};
}
