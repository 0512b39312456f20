//! The methods with which a handler elicits input.

use super::pending::{create_failure_error, send_elicitation};
use super::request::{Elicitation, ElicitationResult};
use crate::argument::{Argument, ArgumentError, RawArgument};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::handler::{Context, Parameters, describe_signature, invoke_function};
use crate::protocol::{ElicitationCapabilities, RequestId};
use crate::random::generate_token;
use crate::sync::lock_mutex;

/// Without a limit, a client that repeats an invalid response would keep its request open forever.
const MAX_ATTEMPTS: usize = 5;

/// A struct that the user can fill in as a form. Derive it; see [`Context::ask`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a form",
    note = "add `#[derive(mcp_prompts::Form)]` to it"
)]
pub trait Form: Sized {
    #[doc(hidden)]
    fn fields() -> Vec<Argument>;
    #[doc(hidden)]
    fn read(parameters: &mut Parameters<'_>) -> Option<Self>;
}

/// Elicitation: requests for input from the user.
///
/// On protocol version 2026-07-28 **the handler runs again from the start** after each elicitation,
/// and earlier elicitations then return their responses immediately. So elicit first, cause side
/// effects last, and propagate the error with `?`.
///
/// ```
/// use mcp_prompts::{Context, Form, Result, prompt, text};
///
/// #[derive(Form)]
/// struct Scope {
///     /// The service that is failing.
///     service: String,
///     /// Whether customers can see it.
///     #[arg(default = false)]
///     public: bool,
/// }
///
/// #[prompt]
/// async fn triage(cx: Context<'_>) -> Result<String> {
///     if cx.can_ask()
///         && let Some(Scope { service, public }) = cx.ask("scope", "Which part failed?").await?
///     {
///         return Ok(text!("Triage <service>{service}</service>. Public: {public}."));
///     }
///     Ok("Ask me what is failing, then triage it.".into())
/// }
/// ```
impl Context<'_> {
    /// Returns whether the client supports form elicitation.
    #[doc(alias = "supports_elicitation")]
    pub fn can_ask(self) -> bool {
        self.get_elicitation_capabilities().form
    }

    /// Returns whether the client supports URL elicitation.
    #[doc(alias = "supports_url_elicitation")]
    pub fn can_ask_url(self) -> bool {
        self.get_elicitation_capabilities().url
    }

    /// Shows `message` and a form to the user. Returns `None` if the user declines or cancels. After
    /// an invalid response the form is shown again.
    ///
    /// `key` distinguishes this elicitation from the handler's others. Never elicit secrets this way.
    ///
    /// # Errors
    /// If the client does not support forms or `ask_timeout` expires, and to end a round on
    /// protocol version 2026-07-28.
    #[doc(alias = "elicit")]
    pub async fn ask<F: Form>(self, key: &str, message: &str) -> Result<Option<F>> {
        let mut fields = F::fields();
        let needs = describe_signature(&mut fields, None, &|parameters| drop(F::read(parameters)));
        if !needs.problems.is_empty() {
            return Err(format!("form {key:?}: {}", needs.problems.join("; ")).into());
        }
        let parse_values = |values: Vec<RawArgument<'_>>| {
            let form_context = self.inner.with_arguments(&values);
            invoke_function(&fields, None, form_context.as_context(), F::read)
        };
        self.elicit_input(key, message, Elicitation::Form(&fields), parse_values)
            .await
    }

    /// Offers the user to open `url`, for input that must not pass through the client, such as a
    /// sign-in. `true` means that the user agreed to open the page, not that they finished there.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask), and if `url` is not an `http` or `https` URL.
    #[doc(alias = "elicit_url")]
    pub async fn ask_url(self, key: &str, message: &str, url: &str) -> Result<bool> {
        let is_http = url.starts_with("https://") || url.starts_with("http://");
        if !is_http || url.contains(char::is_whitespace) {
            let problem = "its URL must be http or https, without spaces";
            return Err(format!("elicitation {key:?}: {problem}").into());
        }
        let accepted = self
            .elicit_input(key, message, Elicitation::Url(url), |_| Ok(()))
            .await?;
        Ok(accepted.is_some())
    }

    /// Returns what the client declared, as far as the method, transport and version allow it.
    fn get_elicitation_capabilities(self) -> ElicitationCapabilities {
        let revision = self.revision();
        let request = self.inner.request;
        let can_send = self
            .inner
            .handle
            .is_none_or(|handle| handle.sender.can_send());
        if request.get_continuation().is_none() || revision.has_handshake() && !can_send {
            return ElicitationCapabilities::default();
        }
        let declared = match &self.inner.peer.handshake {
            Some(handshake) if revision.has_handshake() => handshake.elicitation,
            _ => request.metadata.client.capabilities.elicitation,
        };
        ElicitationCapabilities {
            form: declared.form && revision.supports_form_elicitation(),
            url: declared.url && revision.supports_elicitation_modes(),
        }
    }

    /// Elicits until `parse_values` accepts the response or the user declines.
    pub(super) async fn elicit_input<T>(
        self,
        key: &str,
        message: &str,
        elicitation: Elicitation<'_>,
        parse_values: impl Fn(Vec<RawArgument<'_>>) -> Result<T, Vec<ArgumentError>>,
    ) -> Result<Option<T>> {
        let revision = self.revision();
        let is_supported = match elicitation {
            Elicitation::Form(_) => self.can_ask(),
            Elicitation::Url(_) => self.can_ask_url(),
        };
        let Some(handle) = self.inner.handle.filter(|_| is_supported) else {
            let error =
                Error::from_rpc_error(elicitation.create_missing_capability_error(revision));
            return Err(error.with_kind(ErrorKind::MissingCapability));
        };
        // An empty list of errors means that the result itself is malformed.
        let parse_result = |result: &str| match elicitation.decode_result(result) {
            Some(ElicitationResult::Accepted(values)) => parse_values(values).map(Some),
            Some(ElicitationResult::Declined) => Ok(None),
            None => Err(Vec::new()),
        };
        let encode_request = |errors: &[ArgumentError], id: Option<&RequestId>| {
            let mut message = message.to_owned();
            if !errors.is_empty() {
                message += &format!(
                    "\n\nPlease correct: {}",
                    ArgumentError::join_messages(errors)
                );
            }
            elicitation.encode_request(&message, id, revision)
        };

        let mut errors = Vec::new();
        if !revision.has_handshake() {
            let round = &handle.elicitation.round;
            let (key, response) = lock_mutex(round).take_response(key);
            if let Some(response) = response {
                match parse_result(&response) {
                    Ok(value) => {
                        lock_mutex(round).accepted.insert(key, response);
                        return Ok(value);
                    }
                    Err(found) => errors = found,
                }
            }
            lock_mutex(round)
                .input_requests
                .push((key, encode_request(&errors, None)));
            return Err(Error::refused("Waiting for input from the user")
                .with_kind(ErrorKind::InputRequired));
        }
        for _ in 0..MAX_ATTEMPTS {
            let id = RequestId::Json(format!("\"{}\"", generate_token()).into());
            let request = encode_request(&errors, Some(&id));
            let result = send_elicitation(handle, self.inner.peer, &id, request).await?;
            match parse_result(&result) {
                Ok(value) => return Ok(value),
                Err(found) => errors = found,
            }
        }
        if errors.is_empty() {
            Err(create_failure_error())
        } else {
            Err(Error::new(Cause::Arguments(errors)))
        }
    }
}
