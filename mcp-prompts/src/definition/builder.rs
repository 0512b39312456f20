//! The builder that both generated code and run-time prompts use.

use std::any::Any;
use std::sync::Arc;

use super::{Definition, Info, Prompt, Values};
use crate::argument::Argument;
use crate::content::{Icon, Reply, ResourceData};
use crate::handler::{BoxFuture, Context, ExecutionMode, HandlerFn, IntoHandlerResult, Receiver};

/// Builds a [`Prompt`] at run time. `#[prompt]` expands to calls of the same methods.
#[must_use = "call `handler` or `async_handler` to create the prompt"]
pub struct PromptBuilder {
    pub(super) info: Info,
    receiver: Option<Receiver>,
}

impl PromptBuilder {
    pub(super) fn new(name: &str) -> Self {
        Self {
            info: Info {
                name: name.into(),
                ..Info::default()
            },
            receiver: None,
        }
    }

    /// Sets the display name.
    pub fn title(mut self, title: &str) -> Self {
        self.info.title = Some(title.into());
        self
    }

    /// Sets the description.
    pub fn description(mut self, description: &str) -> Self {
        self.info.description = Some(description.into());
        self
    }

    /// Never offers the prompt as a tool, so that only the user can invoke it.
    pub fn disable_model_invocation(mut self) -> Self {
        self.info.disables_model_invocation = true;
        self
    }

    /// Adds an icon.
    pub fn icon(mut self, icon: impl Into<Icon>) -> Self {
        self.info.icons.push(icon.into());
        self
    }

    /// Adds a label for visibility rules.
    pub fn tag(mut self, tag: &str) -> Self {
        self.info.tags.push(tag.into());
        self
    }

    #[cfg(feature = "files")]
    pub(crate) fn set_free_form_tags(mut self, tags: Vec<String>) -> Self {
        self.info.tags = tags;
        self.info.has_free_form_tags = true;
        self
    }

    /// Adds an entry to the prompt's `_meta` in listings.
    pub fn meta(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.info.meta.insert(key.into(), value.into());
        self
    }

    /// Appends an argument.
    pub fn argument(mut self, argument: Argument) -> Self {
        // `Argument` is large and most prompts have one or two, but `push` would allocate four.
        if self.info.arguments.len() < 2 {
            self.info.arguments.reserve_exact(1);
        }
        self.info.arguments.push(argument);
        self
    }

    #[doc(hidden)]
    pub fn add_arguments(self, arguments: Vec<Argument>) -> Self {
        arguments.into_iter().fold(self, Self::argument)
    }

    /// Creates the prompt from a synchronous closure, which may have any return type that a
    /// `#[prompt]` function may have. It runs on the thread that read the request.
    pub fn handler<F, R, M>(self, handler: F) -> Prompt
    where
        F: Fn(Values<'_>, Context<'_>) -> R + Send + Sync + 'static,
        R: IntoHandlerResult<Reply, M>,
    {
        self.build_synchronous(ExecutionMode::Inline, handler)
    }

    /// Like [`handler`](Self::handler), for a closure that always runs on tokio's blocking pool.
    ///
    /// ```
    /// use mcp_prompts::Prompt;
    ///
    /// let notes = Prompt::builder("notes")
    ///     .blocking_handler(|_values, _cx| std::fs::read_to_string("NOTES.md"));
    /// ```
    pub fn blocking_handler<F, R, M>(self, handler: F) -> Prompt
    where
        F: Fn(Values<'_>, Context<'_>) -> R + Send + Sync + 'static,
        R: IntoHandlerResult<Reply, M>,
    {
        self.build_synchronous(ExecutionMode::Blocking, handler)
    }

    fn build_synchronous<F, R, M>(self, mode: ExecutionMode, handler: F) -> Prompt
    where
        F: Fn(Values<'_>, Context<'_>) -> R + Send + Sync + 'static,
        R: IntoHandlerResult<Reply, M>,
    {
        self.set_receiver(Arc::new(handler))
            .build_prompt(mode, |parameters| {
                let values = Values(parameters.read_all_arguments());
                let converter = parameters.prepare_call()?;
                let handler = parameters.get_receiver::<F>()?;
                converter.convert_value(handler(values, parameters.get_context()?))
            })
    }

    /// Creates the prompt from a closure that returns a boxed future.
    ///
    /// ```
    /// use mcp_prompts::{Prompt, text};
    ///
    /// let status = Prompt::builder("status").async_handler(|_values, cx| {
    ///     Box::pin(async move { text!("Report on {}.", cx.name()) })
    /// });
    /// ```
    pub fn async_handler<F, R, M>(self, handler: F) -> Prompt
    where
        F: for<'a> Fn(Values<'a>, Context<'a>) -> BoxFuture<'a, R> + Send + Sync + 'static,
        R: IntoHandlerResult<Reply, M> + 'static,
    {
        self.set_receiver(Arc::new(handler))
            .build_prompt(ExecutionMode::Async, |parameters| {
                let values = Values(parameters.read_all_arguments());
                let converter = parameters.prepare_call()?;
                let handler = parameters.get_receiver::<F>()?;
                converter.convert_future(handler(values, parameters.get_context()?))
            })
    }

    #[doc(hidden)]
    pub fn set_mime_type(mut self, mime_type: &str) -> Self {
        self.info.mime_type = Some(mime_type.into());
        self
    }

    #[doc(hidden)]
    pub fn set_receiver<T: Any + Send + Sync>(mut self, receiver: Arc<T>) -> Self {
        self.receiver = Some(receiver);
        self
    }

    #[doc(hidden)]
    pub fn build_prompt(self, mode: ExecutionMode, function: HandlerFn<Reply>) -> Prompt {
        Prompt::new(Definition::new(self.info, mode, function, self.receiver))
    }

    #[doc(hidden)]
    pub fn build_resource(
        self,
        mode: ExecutionMode,
        function: HandlerFn<Option<ResourceData>>,
    ) -> Definition<Option<ResourceData>> {
        Definition::new(self.info, mode, function, self.receiver)
    }
}
