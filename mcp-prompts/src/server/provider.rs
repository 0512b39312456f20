//! Providers: sources of prompts that depend on the caller.

use std::sync::Arc;

use crate::definition::Prompt;
use crate::error::Result;
use crate::handler::{BoxFuture, Context};

/// Supplies prompts for each request, for example those of the caller's tenant from a database.
///
/// Add one with [`ServerBuilder::add_provider`](crate::ServerBuilder::add_provider). Its prompts get
/// the same validation, visibility rules, middleware, host profiles and timeouts as static prompts.
/// A static prompt that the caller can see wins a name conflict.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// use mcp_prompts::{Caller, Context, Prompt, PromptProvider, Result, Server, text};
///
/// struct Greetings;
///
/// impl PromptProvider for Greetings {
///     async fn list_prompts(&self, cx: Context<'_>) -> Result<Vec<Prompt>> {
///         let Some(caller) = cx.caller() else { return Ok(Vec::new()) };
///         let greeting = text!("Greet {}.", caller.id);
///         Ok(vec![Prompt::builder("greet").handler(move |_, _| greeting.clone())])
///     }
/// }
///
/// let server = Server::builder("demo", "1.0.0").add_provider(Greetings).build()?;
/// let reply = server.bind_caller(Caller::new("u-17")).get("greet", &[]).await?;
/// assert_eq!(reply.messages[0].text(), Some("Greet u-17."));
/// assert!(server.get("greet", &[]).await.is_err());
/// # Ok(()) }
/// ```
pub trait PromptProvider: Send + Sync + 'static {
    /// Returns all prompts of the request's caller, in any order.
    ///
    /// # Errors
    /// An error fails the request, with -32603 unless it is [`Error::refused`](crate::Error::refused).
    fn list_prompts(&self, cx: Context<'_>) -> impl Future<Output = Result<Vec<Prompt>>> + Send;

    /// Returns the caller's prompt `name`, if it exists. The default searches
    /// [`list_prompts`](Self::list_prompts); implement it if one prompt is cheaper to load than all.
    ///
    /// # Errors
    /// As for [`list_prompts`](Self::list_prompts).
    fn find_prompt(
        &self,
        name: &str,
        cx: Context<'_>,
    ) -> impl Future<Output = Result<Option<Prompt>>> + Send {
        async move {
            let prompts = self.list_prompts(cx).await?;
            Ok(prompts
                .into_iter()
                .find(|prompt| prompt.get_info().name == name))
        }
    }
}

/// Lets the program keep its own reference to a provider, for example to edit its prompts.
impl<P: PromptProvider> PromptProvider for Arc<P> {
    fn list_prompts(&self, cx: Context<'_>) -> impl Future<Output = Result<Vec<Prompt>>> + Send {
        P::list_prompts(self, cx)
    }

    fn find_prompt(
        &self,
        name: &str,
        cx: Context<'_>,
    ) -> impl Future<Output = Result<Option<Prompt>>> + Send {
        P::find_prompt(self, name, cx)
    }
}

/// The dyn-compatible form of [`PromptProvider`].
pub(crate) trait DynProvider: Send + Sync {
    /// Returns the prompt `name` if it exists, or all prompts if `name` is `None`.
    fn load_prompts<'a>(
        &'a self,
        name: Option<&'a str>,
        context: Context<'a>,
    ) -> BoxFuture<'a, Result<Vec<Prompt>>>;
}

impl<P: PromptProvider> DynProvider for P {
    fn load_prompts<'a>(
        &'a self,
        name: Option<&'a str>,
        context: Context<'a>,
    ) -> BoxFuture<'a, Result<Vec<Prompt>>> {
        Box::pin(async move {
            match name {
                Some(name) => self.find_prompt(name, context).await.map(Vec::from_iter),
                None => self.list_prompts(context).await,
            }
        })
    }
}
