//! Builds a server.

use std::any::type_name;
use std::sync::Arc;
use std::time::Duration;

use super::settings::ScopeRule;
use super::source::Source;
use super::{PromptProvider, Registry, Server, ServerState, Settings, Snapshot, SubscriberList};
use crate::content::{Icon, Meta, Reply, validate_meta_key};
use crate::definition::{Info, Prompt, Resource, ResourceDefinition};
use crate::dispatch::MiddlewareStage;
use crate::error::{Result, SetupError};
use crate::handler::{BoxFuture, Context, States};
use crate::protocol::{CacheHint, CacheScope};

/// Collects the prompts and the settings of a [`Server`].
///
/// ```
/// use mcp_prompts::{Server, prompt};
///
/// #[prompt]
/// fn commit() -> &'static str { "Write a commit message for the staged changes." }
///
/// let server = Server::builder("team", "1.0.0")
///     .title("Team prompts")
///     .instructions("Prompts for everyday engineering.")
///     .prompts([COMMIT])
///     .mount("git", [COMMIT])
///     .build()?;
/// assert_eq!(server.list()[1].name, "git.commit");
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[must_use = "finish it with `build`"]
pub struct ServerBuilder {
    pub(crate) settings: Settings,
    /// Invalid settings, which `build` reports.
    pub(crate) problems: Vec<String>,
    pub(crate) sources: Vec<Arc<dyn Source>>,
    prompts: Vec<Prompt>,
    resources: Vec<Resource>,
    /// Only `resources` sets this, so the linker omits the code from a program without resources.
    prepare_resources: Option<PrepareResources>,
}

type PrepareResources = fn(Vec<Resource>, &States, &mut Vec<String>) -> Vec<ResourceDefinition>;

impl ServerBuilder {
    pub(super) fn new(name: String, version: String) -> Self {
        let mut settings = Settings::default();
        settings.server_info.name = name;
        settings.server_info.version = version;
        Self {
            settings,
            problems: Vec::new(),
            sources: Vec::new(),
            prompts: Vec::new(),
            resources: Vec::new(),
            prepare_resources: None,
        }
    }

    /// Adds `prompts`.
    pub fn prompts(mut self, prompts: impl IntoIterator<Item = Prompt>) -> Self {
        self.prompts.extend(prompts);
        self
    }

    /// Adds `prompts` with a name `prefix`: `commit` with the prefix `git` is served as `git.commit`.
    pub fn mount(self, prefix: &str, prompts: impl IntoIterator<Item = Prompt>) -> Self {
        self.prompts(prompts.into_iter().map(|prompt| prompt.add_prefix(prefix)))
    }

    /// Adds a `provider` of prompts that depend on the caller. In a name conflict, a static prompt
    /// wins, and then the provider that was added first. See [`PromptProvider`] for an example.
    pub fn add_provider(mut self, provider: impl PromptProvider) -> Self {
        let set = self.settings.providers.get_or_insert_default();
        set.providers.push(Box::new(provider));
        self
    }

    /// Adds `resources`, which prompts can embed or link and hosts can read.
    pub fn resources(mut self, resources: impl IntoIterator<Item = Resource>) -> Self {
        self.resources.extend(resources);
        self.prepare_resources = Some(prepare_resources);
        self
    }

    /// Adds a `value` that handlers receive as [`State<T>`](crate::State). Each type can have one.
    pub fn state<T: Send + Sync + 'static>(mut self, value: T) -> Self {
        if !self.settings.states.insert(value) {
            let name = type_name::<T>();
            self.problems.push(format!(
                "`.state(..)` was given two values of type `{name}`"
            ));
        }
        self
    }

    /// Sets the server's display name.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.settings.server_info.title = Some(title.into());
        self
    }

    /// Sets the description that hosts show to users.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.settings.server_info.description = Some(description.into());
        self
    }

    /// Sets the instructions that tell the model how to use the server.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.settings.server_info.instructions = Some(instructions.into());
        self
    }

    /// Sets the URL of the server's website.
    pub fn website(mut self, url: impl Into<String>) -> Self {
        self.settings.server_info.website = Some(url.into());
        self
    }

    /// Adds an icon of the server.
    pub fn icon(mut self, icon: impl Into<Icon>) -> Self {
        self.settings.server_info.icons.push(icon.into());
        self
    }

    /// Declares an extension in `capabilities.extensions`, with an `id` such as `com.example/audit`.
    pub fn extension(mut self, id: impl Into<String>, settings: Meta) -> Self {
        let id = id.into();
        if let Some(problem) = validate_meta_key(&id) {
            self.problems.push(problem);
        } else if !id.contains('/') {
            self.problems.push(format!(
                "the extension {id:?} needs a prefix, as in `com.example/`"
            ));
        }
        self.settings
            .server_info
            .extensions
            .insert(id, settings.into());
        self
    }

    /// Validates the prompts and the settings, and creates the server.
    ///
    /// # Errors
    /// Lists each invalid or duplicate name, missing state, default that does not parse, invalid
    /// limit and unreadable directory.
    pub fn build(self) -> Result<Server, SetupError> {
        #[cfg(all(feature = "cli", feature = "files"))]
        let builder = self.apply_plugin_settings();
        #[cfg(not(all(feature = "cli", feature = "files")))]
        let builder = self;
        let Self {
            mut settings,
            mut problems,
            sources,
            prompts,
            resources,
            prepare_resources,
        } = builder;
        problems.extend(settings.limits.list_problems());
        let snapshot = Snapshot::prepare_prompts(prompts, &settings.states, &mut problems);
        let resources = match prepare_resources {
            Some(prepare_resources) => {
                prepare_resources(resources, &settings.states, &mut problems)
            }
            None => Vec::new(),
        };
        settings.server_info.has_resources =
            !resources.is_empty() || settings.server_info.has_skills;
        SetupError::check_problems(problems)?;

        let server = Server(Arc::new(ServerState {
            settings,
            resources,
            registry: Registry::new(snapshot),
            subscribers: SubscriberList::default(),
            sources,
        }));
        let sources = server.0.sources.iter();
        let failures = sources.filter_map(|source| source.clone().start_source(&server).err());
        SetupError::check_problems(failures.collect())?;
        Ok(server)
    }
}

/// Returns the definitions in the order of their URIs, and adds each error to `problems`.
fn prepare_resources(
    resources: Vec<Resource>,
    states: &States,
    problems: &mut Vec<String>,
) -> Vec<ResourceDefinition> {
    let prepare_resource = |resource: Resource| resource.prepare_definition(states, problems);
    let mut definitions = Vec::from_iter(resources.into_iter().map(prepare_resource));
    definitions.sort_unstable_by(|left, right| left.get_uri().cmp(right.get_uri()));
    for group in definitions.chunk_by(|left, right| left.get_uri() == right.get_uri()) {
        if group.len() > 1 {
            problems.push(format!(
                "two resources have the URI {:?}",
                group[0].get_uri()
            ));
        }
    }
    definitions
}

/// Pagination and caching.
///
/// ```
/// use std::time::Duration;
/// use mcp_prompts::{CacheScope, Server};
///
/// Server::builder("demo", "1.0.0")
///     .page_size(50)
///     .cache(Duration::from_secs(300), CacheScope::Public)
///     .build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
impl ServerBuilder {
    /// Splits listings into pages of `entry_count` entries. The default is one page, because several
    /// hosts read only the first.
    pub fn page_size(mut self, entry_count: usize) -> Self {
        if entry_count == 0 {
            self.problems.push("page_size must be at least 1".into());
        }
        self.settings.page_size = Some(entry_count);
        self
    }

    /// Sets `ttlMs` and `cacheScope` of listings, discovery and resources. The default is zero and
    /// public. A result that can depend on the caller or the host is always private.
    pub fn cache(mut self, ttl: Duration, scope: CacheScope) -> Self {
        self.settings.cache = CacheHint { ttl, scope };
        self
    }
}

/// Visibility and middleware.
///
/// ```
/// use mcp_prompts::{Error, Server};
///
/// Server::builder("demo", "1.0.0")
///     .require_scope("admin", "prompts:admin")
///     .visible(|info, cx| !info.has_tag("beta") || cx.caller().is_some())
///     .around(|cx, next| Box::pin(async move {
///         if cx.argument("environment") == Some("production") {
///             return Err(Error::refused("Not during the freeze."));
///         }
///         next.await
///     }))
///     .build()?;
/// # Ok::<(), Error>(())
/// ```
impl ServerBuilder {
    /// Hides each prompt and resource for which `rule` returns `false`. All rules must return `true`.
    /// A request for a hidden prompt gets the same response as one for an unknown prompt.
    #[doc(alias = "visibility")]
    pub fn visible(
        mut self,
        rule: impl Fn(&Info, Context<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.settings.visibility_rules.push(Box::new(rule));
        self
    }

    /// Hides each prompt and resource that has `tag` from callers without `scope`.
    pub fn require_scope(mut self, tag: impl Into<String>, scope: impl Into<String>) -> Self {
        self.settings.scope_rules.push(ScopeRule {
            tag: tag.into(),
            scope: scope.into(),
        });
        self
    }

    /// Adds `middleware`, which wraps every request for a prompt on every transport. Awaiting its
    /// second parameter validates the name and the arguments and runs the handler. The middleware
    /// that is added first is outermost.
    #[doc(alias = "middleware")]
    pub fn around<F>(mut self, middleware: F) -> Self
    where
        F: for<'a> Fn(Context<'a>, BoxFuture<'a, Result<Reply>>) -> BoxFuture<'a, Result<Reply>>
            + Send
            + Sync
            + 'static,
    {
        self.settings.middleware.push(Box::new(middleware));
        self.settings.middleware_stage = Some(MiddlewareStage::new());
        self
    }
}

/// Host compatibility.
///
/// ```
/// use mcp_prompts::Server;
///
/// Server::builder("demo", "1.0.0")
///     .prompts_as_tools()
///     .flatten(|client_name| client_name == "text-only-host")
///     .disable_host_profiles()
///     .build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
impl ServerBuilder {
    /// Also offers each prompt as a read-only tool, for hosts that show no prompts. The model can
    /// then invoke a prompt that the user has not selected.
    pub fn prompts_as_tools(self) -> Self {
        self.settings.server_info.enable_tools();
        self
    }

    /// Converts each result to one user message of text, for the clients whose name `filter`
    /// accepts. A client without a name has the name `""`. Repeated calls add filters.
    pub fn flatten(mut self, filter: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.settings.hosts.flatten_filters.push(Box::new(filter));
        self
    }

    /// Treats every client as the specification describes. By default the server recognizes hosts
    /// by their client name, and adapts argument listings and results to their limitations.
    pub fn disable_host_profiles(mut self) -> Self {
        self.settings.hosts.disables_profiles = true;
        self
    }
}

/// Limits. A count applies to each connection, and to each HTTP service as a whole.
///
/// ```
/// use std::time::Duration;
///
/// mcp_prompts::Server::builder("demo", "1.0.0")
///     .max_message_size(1 << 20)
///     .max_nesting(32)
///     .max_in_flight(16)
///     .max_subscriptions(100)
///     .handler_timeout(Duration::from_secs(5))
///     .build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
impl ServerBuilder {
    /// Sets the maximum size of one message from a client. The default is 16 MiB.
    pub fn max_message_size(mut self, byte_count: usize) -> Self {
        self.settings.limits.max_message_size = byte_count;
        self
    }

    /// Sets the maximum nesting depth of a message's JSON. The default is 128, and the most is 250.
    pub fn max_nesting(mut self, depth: usize) -> Self {
        self.settings.limits.max_nesting = depth;
        self
    }

    /// Sets how many async and blocking requests run at once. The default is 256. Their messages
    /// may total 64 KiB per request. Further requests wait, and their connection is not read.
    pub fn max_in_flight(mut self, request_count: usize) -> Self {
        self.settings.limits.max_in_flight = request_count;
        self
    }

    /// Sets how many subscriptions and event streams can be open. The default is 4096. Further ones
    /// are rejected.
    pub fn max_subscriptions(mut self, subscription_count: usize) -> Self {
        self.settings.limits.max_subscriptions = subscription_count;
        self
    }

    /// Sets the timeout of a handler that is async or runs on the blocking pool. The default is 60
    /// seconds. Time spent waiting for an elicitation response is excluded.
    pub fn handler_timeout(mut self, timeout: Duration) -> Self {
        self.settings.limits.handler_timeout = timeout;
        self
    }
}
