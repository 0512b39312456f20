//! What a handler, a completer or middleware can learn about its request.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use super::State;
use crate::argument::RawArgument;
use crate::content::{Content, ResourceLink};
use crate::definition::{Info, PromptDefinition};
use crate::error::Result;
use crate::processor::RequestHandle;
use crate::protocol::{Caller, Params, Peer, Request, Revision};
use crate::server::{Server, Settings};
use crate::{codec, dispatch};

/// The data behind a [`Context`]. Dispatch derives copies with another prompt or other arguments.
#[derive(Clone, Copy)]
pub(crate) struct RequestContext<'a> {
    pub server: &'a Server,
    pub peer: &'a Peer,
    pub request: &'a Request<'a>,
    pub revision: Revision,
    /// `None` while the request is answered inline.
    pub handle: Option<&'a Arc<RequestHandle>>,
    /// The prompt that the request names, once dispatch has resolved it.
    pub prompt: Option<&'a Arc<PromptDefinition>>,
    /// The request's arguments, or those from word binding, a URI or a form.
    pub arguments: &'a [RawArgument<'a>],
    /// Whether the handler runs on the blocking pool, where it may compute for a long time.
    pub may_block: bool,
}

impl<'a> RequestContext<'a> {
    pub fn new(
        server: &'a Server,
        peer: &'a Peer,
        request: &'a Request<'a>,
        revision: Revision,
        handle: Option<&'a Arc<RequestHandle>>,
    ) -> Self {
        Self {
            server,
            peer,
            request,
            revision,
            handle,
            prompt: None,
            arguments: request.get_arguments(),
            may_block: false,
        }
    }

    pub fn with_prompt(&self, prompt: &'a Arc<PromptDefinition>) -> Self {
        Self {
            prompt: Some(prompt),
            ..*self
        }
    }

    pub fn with_arguments(&self, arguments: &'a [RawArgument<'a>]) -> Self {
        Self { arguments, ..*self }
    }

    pub fn as_context(&self) -> Context<'_> {
        Context { inner: self }
    }
}

/// The current request. A handler or a completer can take it as a parameter, which is not listed as
/// an argument.
///
/// ```
/// use mcp_prompts::{Context, prompt, text};
///
/// fn list_regions(cx: Context<'_>) -> &'static [&'static str] {
///     match cx.argument("cloud") {
///         Some("aws") => &["eu-west-1", "us-east-1"],
///         _ => &[],
///     }
/// }
///
/// #[prompt]
/// fn plan_move(
///     cloud: &str,
///     #[arg(complete = list_regions)] region: &str,
///     cx: Context<'_>,
/// ) -> String {
///     let owner = cx.caller().map_or("the team", |caller| &caller.id);
///     text!("Plan a move to {region} on {cloud} for {owner}.")
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) inner: &'a RequestContext<'a>,
}

impl<'a> Context<'a> {
    /// Returns the name of the requested prompt or the URI of the requested resource. It is empty in
    /// a listing. For a prompt that is called as a tool, it is the prompt's name.
    pub fn name(self) -> &'a str {
        match self.inner.prompt {
            Some(prompt) => &prompt.info.name,
            None => self.inner.request.get_target().unwrap_or_default(),
        }
    }

    /// Returns the argument `name`, unless it is absent or empty. A completer sees the arguments
    /// that are filled in so far.
    ///
    /// Middleware and completers get the value that the handler reads: its default if it is unset,
    /// the canonical form of a choice, number or boolean, and the items of a list joined by `,`.
    /// Elsewhere the value is as the client sent it.
    pub fn argument(self, name: &str) -> Option<&'a str> {
        let argument = self
            .inner
            .arguments
            .iter()
            .find(|argument| argument.name == name)?;
        Some(argument.get_text()).filter(|text| !text.is_empty())
    }

    /// Returns the name and the value of each argument that is set or has a default, in the prompt's
    /// order and in the form that middleware gets from [`argument`](Self::argument).
    ///
    /// ```
    /// mcp_prompts::Server::builder("demo", "1.0.0").around(|cx, next| Box::pin(async move {
    ///     for (name, value) in cx.list_arguments() {
    ///         eprintln!("{name} has {} bytes", value.len());
    ///     }
    ///     next.await
    /// })).build()?;
    /// # Ok::<(), mcp_prompts::Error>(())
    /// ```
    pub fn list_arguments(self) -> Vec<(&'a str, Cow<'a, str>)> {
        let received = self.inner.arguments;
        let Some(prompt) = self.inner.prompt else {
            let convert_argument = |raw: &'a RawArgument<'a>| (&*raw.name, raw.get_text().into());
            return received.iter().map(convert_argument).collect();
        };
        let mut arguments = Vec::new();
        for argument in &prompt.info.arguments {
            let raw = received.iter().find(|raw| raw.name == argument.name);
            if let Some(canonical) = argument.canonicalize_value(raw)
                && !canonical.get_text().is_empty()
            {
                arguments.extend(canonical.text.map(|text| (&*argument.name, text)));
            }
        }
        arguments
    }

    /// Returns the metadata of the prompt that the request resolved to. It is `None` if the prompt is
    /// unknown or hidden, so its name is a bounded metric label, unlike [`name`](Self::name). See
    /// [`ErrorKind`](crate::ErrorKind) for an example.
    pub fn get_prompt_info(self) -> Option<&'a Info> {
        self.inner.prompt.map(|prompt| &prompt.info)
    }

    /// Returns the protocol version of the request.
    #[doc(alias = "protocol_version")]
    pub fn revision(self) -> Revision {
        self.inner.revision
    }

    /// Returns the name that the client reports. It is not authenticated.
    pub fn client_name(self) -> Option<&'a str> {
        let client = &self.inner.request.metadata.client;
        if client.protocol_version.is_some() {
            client.info.name.as_deref()
        } else {
            self.inner.peer.handshake.as_ref()?.client_name.as_deref()
        }
    }

    /// Returns the caller, if the request is authenticated.
    pub fn caller(self) -> Option<&'a Caller> {
        self.inner.peer.caller.as_ref()
    }

    /// Returns a value that the embedding program's middleware put in the HTTP request's extensions.
    #[cfg(any(feature = "http", feature = "rmcp"))]
    pub fn extension<T: Send + Sync + 'static>(self) -> Option<&'a T> {
        self.inner.peer.extensions.get()
    }

    /// Returns the server that handles the request, for example to add or remove prompts.
    pub fn server(self) -> &'a Server {
        self.inner.server
    }

    /// Returns the server's state of type `T`, for closures that cannot take it as a parameter.
    pub fn state<T: Send + Sync + 'static>(self) -> Option<State<T>> {
        self.get_settings().states.get()
    }

    /// Returns whether the request was cancelled or timed out. An async handler is dropped in that
    /// case; a `blocking` handler should check this and return.
    pub fn is_cancelled(self) -> bool {
        self.inner
            .handle
            .is_some_and(|handle| handle.handler_cancellation.is_cancelled())
    }

    /// Returns a future that resolves when [`is_cancelled`](Self::is_cancelled) becomes `true`. It
    /// can be moved into a task that the handler spawns. It never resolves if the request completes
    /// normally, so use it in `select!` with the task's own work.
    pub fn cancelled(self) -> impl Future<Output = ()> + Send + use<> {
        let token = self
            .inner
            .handle
            .map(|handle| handle.handler_cancellation.clone());
        async move {
            match token {
                Some(token) => token.wait_until_cancelled().await,
                None => std::future::pending().await,
            }
        }
    }

    /// Sends a progress notification, if the client sent a progress token. It is skipped if `done`
    /// has not increased or the client's queue is full. `message` can be empty.
    ///
    /// ```
    /// use mcp_prompts::{Context, prompt};
    ///
    /// #[prompt(blocking)]
    /// fn survey(cx: Context<'_>) -> &'static str {
    ///     for step in (1..=3).take_while(|_| !cx.is_cancelled()) {
    ///         cx.progress(step.into(), Some(3.0), "Reading the repository");
    ///     }
    ///     "Describe this repository."
    /// }
    /// ```
    pub fn progress(self, done: f64, total: Option<f64>, message: &str) {
        if let (Some(handle), Some(token)) = (
            self.inner.handle,
            &self.inner.request.metadata.progress_token,
        ) {
            let encode_message =
                || codec::encode_progress(token, done, total, message, self.revision());
            handle.sender.send_progress(done, encode_message);
        }
    }

    /// Reads the server's resource at `uri`, to embed it in a message.
    ///
    /// ```
    /// use mcp_prompts::{Context, Message, Result, prompt, resource};
    ///
    /// #[resource(uri = "docs://style", mime_type = "text/markdown")]
    /// fn style() -> &'static str { "Short sentences." }
    ///
    /// #[prompt]
    /// async fn edit(cx: Context<'_>) -> Result<Vec<Message>> {
    ///     let embedded = Message::user(cx.embed("docs://style").await?);
    ///     Ok(vec![embedded, Message::user(cx.link("docs://style")?)])
    /// }
    /// ```
    ///
    /// # Errors
    /// If the resource does not exist or is hidden from the caller, or if its handler fails.
    pub async fn embed(self, uri: &str) -> Result<Content> {
        dispatch::embed_resource(self, uri).await
    }

    /// Returns a link to the server's resource at `uri`, without reading it.
    ///
    /// # Errors
    /// If `uri` matches no resource that is visible to the caller.
    pub fn link(self, uri: &str) -> Result<ResourceLink> {
        dispatch::link_resource(self, uri)
    }

    pub(crate) fn get_settings(self) -> &'a Settings {
        self.inner.server.get_settings()
    }

    /// Returns the text to complete, which is empty unless this is `completion/complete`.
    pub(crate) fn get_partial_value(self) -> &'a str {
        match &self.inner.request.params {
            Params::Complete(params) => {
                params.argument.partial_value.as_deref().unwrap_or_default()
            }
            _ => "",
        }
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Context")
            .field("name", &self.name())
            .field("revision", &self.revision())
            .finish_non_exhaustive()
    }
}
