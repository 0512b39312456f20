//! What a server declares about itself and about its results.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::content::{Icon, Meta};

pub(crate) const SKILLS_EXTENSION_ID: &str = "io.modelcontextprotocol/skills";

/// The server's identity and capabilities.
#[derive(Default)]
pub(crate) struct ServerInfo {
    pub name: String,
    pub version: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub website: Option<String>,
    pub icons: Vec<Icon>,
    pub instructions: Option<String>,
    pub extensions: Meta,
    pub has_resources: bool,
    /// Whether the server implements the skills extension. It then also has resources.
    pub has_skills: bool,
    /// Atomic because the command line can enable tools after `build`.
    pub has_tools: AtomicBool,
    /// `codec` caches this object here, because every stateless result contains it.
    pub encoded_name_and_version: OnceLock<Vec<u8>>,
}

impl ServerInfo {
    pub fn offers_tools(&self) -> bool {
        self.has_tools.load(Ordering::Relaxed)
    }

    /// Offers each prompt as a tool. Call it before serving.
    pub fn enable_tools(&self) {
        self.has_tools.store(true, Ordering::Relaxed);
    }
}

/// Which caches may store a listing or a resource.
///
/// See [`ServerBuilder::cache`](crate::ServerBuilder::cache).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheScope {
    /// A shared cache may serve the result to any caller.
    #[default]
    Public,
    /// The result is only for the caller that requested it.
    Private,
}

/// `ttlMs` and `cacheScope`.
#[derive(Clone, Copy, Default)]
pub(crate) struct CacheHint {
    pub ttl: Duration,
    pub scope: CacheScope,
}
