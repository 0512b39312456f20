//! The public handle of a prompt.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::{Definition, Info, PromptBuilder};
use crate::content::Reply;
use crate::handler::States;

pub(crate) type PromptDefinition = Definition<Reply>;

/// A prompt that can be added to a server. [`#[prompt]`](macro@crate::prompt) creates one from a
/// function, and [`Prompt::builder`] creates one at run time. Clones are cheap.
///
/// ```
/// use mcp_prompts::{Argument, Prompt, Server, text};
///
/// let greet = Prompt::builder("greet")
///     .description("Greet someone.")
///     .argument(Argument::new("name").default("world"))
///     .handler(|values, _cx| text!("Greet {}.", values.get("name").unwrap_or_default()));
/// let server = Server::builder("demo", "1.0.0").prompts([greet]).build()?;
/// assert_eq!(server.list()[0].name, "greet");
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "a prompt does nothing until it is added to a server"]
pub struct Prompt(Source);

#[derive(Clone)]
enum Source {
    /// Deferred construction, which lets a generated prompt be a `const`.
    Deferred(fn() -> Prompt),
    Built(Arc<PromptDefinition>),
}

impl Prompt {
    /// Returns a builder for a prompt that is defined at run time.
    pub fn builder(name: &str) -> PromptBuilder {
        PromptBuilder::new(name)
    }

    #[doc(hidden)]
    pub const fn from_fn(build: fn() -> Self) -> Self {
        Self(Source::Deferred(build))
    }

    /// Returns the prompt's name, description and arguments.
    ///
    /// ```
    /// #[mcp_prompts::prompt]
    /// fn explain(term: &str) -> String { term.into() }
    ///
    /// assert_eq!(EXPLAIN.get_info().arguments[0].name, "term");
    /// ```
    pub fn get_info(&self) -> Cow<'_, Info> {
        match &self.0 {
            Source::Deferred(build) => Cow::Owned(build().get_info().into_owned()),
            Source::Built(definition) => Cow::Borrowed(&definition.info),
        }
    }

    pub(super) fn new(mut definition: PromptDefinition) -> Self {
        definition.read_signature();
        Self(Source::Built(Arc::new(definition)))
    }

    fn into_definition(self) -> Arc<PromptDefinition> {
        match self.0 {
            Source::Deferred(build) => build().into_definition(),
            Source::Built(definition) => definition,
        }
    }

    /// Renames the prompt to `prefix.name`, unless `prefix` is empty.
    pub(crate) fn add_prefix(self, prefix: &str) -> Self {
        let mut definition = self.into_definition();
        if !prefix.is_empty() {
            let name = &mut Arc::make_mut(&mut definition).info.name;
            *name = format!("{prefix}.{name}");
        }
        Self(Source::Built(definition))
    }

    /// Returns the definition to serve, and appends its setup errors to `errors`.
    pub(crate) fn prepare_shared_definition(
        self,
        states: &States,
        errors: &mut Vec<String>,
    ) -> Arc<PromptDefinition> {
        let definition = self.into_definition();
        for error in definition.find_setup_errors(states) {
            errors.push(format!("prompt {:?}: {error}", definition.info.name));
        }
        definition
    }

    /// Like [`prepare_shared_definition`](Self::prepare_shared_definition), for a caller that
    /// modifies the definition.
    #[cfg(feature = "files")]
    pub(crate) fn prepare_definition(
        self,
        states: &States,
        errors: &mut Vec<String>,
    ) -> PromptDefinition {
        Arc::unwrap_or_clone(self.prepare_shared_definition(states, errors))
    }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Prompt")
            .field(&self.get_info().name)
            .finish()
    }
}
