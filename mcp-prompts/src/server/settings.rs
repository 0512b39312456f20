//! The settings of a server, which do not change after `build`.

use super::Limits;
use crate::content::Reply;
use crate::definition::Info;
use crate::dispatch::{MiddlewareStage, ProviderSet};
use crate::elicitation::ElicitationSettings;
use crate::error::Result;
use crate::handler::{BoxFuture, Context, States};
use crate::hosts::HostSettings;
use crate::protocol::{CacheHint, ServerInfo};

type VisibilityRule = dyn Fn(&Info, Context<'_>) -> bool + Send + Sync;
type Middleware = dyn for<'a> Fn(Context<'a>, BoxFuture<'a, Result<Reply>>) -> BoxFuture<'a, Result<Reply>>
    + Send
    + Sync;

/// Prompts and resources with `tag` are visible only to callers with `scope`.
pub(crate) struct ScopeRule {
    pub tag: String,
    pub scope: String,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub server_info: ServerInfo,
    pub limits: Limits,
    pub states: States,
    pub cache: CacheHint,
    pub page_size: Option<usize>,
    pub visibility_rules: Vec<Box<VisibilityRule>>,
    pub scope_rules: Vec<ScopeRule>,
    /// Outermost first.
    pub middleware: Vec<Box<Middleware>>,
    pub middleware_stage: Option<MiddlewareStage>,
    pub providers: Option<ProviderSet>,
    pub hosts: HostSettings,
    pub elicitation: ElicitationSettings,
    #[cfg(feature = "files")]
    pub template_overrides: Option<std::sync::Arc<crate::template::typed::TemplateOverrides>>,
}

impl Settings {
    /// Whether any prompt or resource can be hidden from a caller.
    pub fn restricts_visibility(&self) -> bool {
        !self.visibility_rules.is_empty() || !self.scope_rules.is_empty()
    }

    /// Whether the caller of `context` may see the prompt or resource `info`.
    pub fn is_visible(&self, info: &Info, context: Context<'_>) -> bool {
        let is_satisfied = |rule: &ScopeRule| {
            !info.is_restricted_by(&rule.tag)
                || context
                    .caller()
                    .is_some_and(|caller| caller.has_scope(&rule.scope))
        };
        self.scope_rules.iter().all(is_satisfied)
            && self.visibility_rules.iter().all(|rule| rule(info, context))
    }
}
