//! Bearer token authentication and OAuth protected resource metadata.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::header::{AUTHORIZATION, WWW_AUTHENTICATE};
use http::{HeaderMap, StatusCode, Uri};
use serde_json::json;
use subtle::ConstantTimeEq;

use super::get_header;
use super::response::Rejection;
use crate::error::{Result, catch_panics};
use crate::handler::BoxFuture;
use crate::log;
use crate::protocol::Caller;
use crate::server::ScopeRule;

pub(super) const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

type TokenVerifier = dyn Fn(String) -> BoxFuture<'static, Result<Option<Caller>>> + Send + Sync;

/// Verifies the bearer token of each HTTP request.
///
/// ```
/// use mcp_prompts::{Auth, Caller};
///
/// let auth = Auth::bearer(|token| async move {
///     // Verify the signature, the audience and the expiry time here.
///     Ok((token == "valid-token").then(|| Caller::new("u-17").scopes(["prompts"])))
/// })
/// .resource("https://prompts.example.com/mcp", ["https://login.example.com"])
/// .require_scopes(["prompts"]);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Auth {
    verifier: Arc<TokenVerifier>,
    resource_url: Option<String>,
    authorization_servers: Vec<String>,
    required_scopes: Vec<String>,
    /// Reported by `HttpConfig::validate_settings`.
    pub(super) setup_errors: Vec<String>,
}

impl Auth {
    /// Passes each token to `verify`. `Ok(None)` rejects the token with status 401. `Err` means
    /// that verification failed to run: the error is logged, and the client receives status 503.
    pub fn bearer<F>(verify: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Option<Caller>>> + Send + 'static,
    {
        Self {
            verifier: Arc::new(move |token| Box::pin(verify(token))),
            resource_url: None,
            authorization_servers: Vec::new(),
            required_scopes: Vec::new(),
            setup_errors: Vec::new(),
        }
    }

    /// Accepts the single shared token `expected`. Its caller has the id `token` and no scopes.
    #[doc(alias = "static_token")]
    pub fn token(expected: impl Into<String>) -> Self {
        let expected = expected.into();
        let is_sendable = !expected.is_empty()
            && expected.trim() == expected
            && expected.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        let mut auth = Self::bearer(move |token| {
            let is_match = bool::from(token.as_bytes().ct_eq(expected.as_bytes()));
            std::future::ready(Ok(is_match.then(|| Caller::new("token"))))
        });
        if !is_sendable {
            let message = "the token of `Auth::token` must be non-empty printable ASCII without \
                           leading or trailing whitespace";
            auth.setup_errors.push(message.into());
        }
        auth
    }

    /// Publishes protected resource metadata (RFC 9728), from which a host discovers the
    /// `authorization_servers` and the scopes. `url` is the public URL of this endpoint. Repeated
    /// calls add authorization servers, and must pass the same `url`.
    ///
    /// When the service is mounted in an application, also route
    /// `/.well-known/oauth-protected-resource`, followed by the path of `url`, to the service.
    #[doc(alias = "resource_metadata")]
    pub fn resource(
        mut self,
        url: impl Into<String>,
        authorization_servers: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        let url = url.into();
        if build_metadata_url(&url).is_none() {
            self.setup_errors.push(format!(
                "the `url` of `Auth::resource` must be an absolute URL, but is {url:?}"
            ));
        }
        if let Some(existing) = self.resource_url.as_ref().filter(|other| **other != url) {
            self.setup_errors.push(format!(
                "`Auth::resource` was called with two URLs, {existing:?} and {url:?}"
            ));
        }
        self.resource_url = Some(url);
        extend_unique(&mut self.authorization_servers, authorization_servers);
        self
    }

    /// Rejects a caller that lacks any of `scopes` with status 403. Repeated calls add scopes.
    pub fn require_scopes(mut self, scopes: impl IntoIterator<Item: Into<String>>) -> Self {
        let existing_count = self.required_scopes.len();
        extend_unique(&mut self.required_scopes, scopes);
        for scope in &self.required_scopes[existing_count..] {
            if !is_scope_token(scope) {
                self.setup_errors.push(format!(
                    "each scope of `Auth::require_scopes` must be non-empty printable ASCII \
                     without spaces, quotes or backslashes, but one is {scope:?}"
                ));
            }
        }
        self
    }

    /// Returns the JSON of the resource metadata, if `resource` was called. It includes the scopes
    /// of `scope_rules`, because a hidden prompt never causes a challenge that would name them.
    pub(super) fn encode_metadata(&self, scope_rules: &[ScopeRule]) -> Option<Vec<u8>> {
        let mut metadata = json!({
            "resource": self.resource_url.as_ref()?,
            "authorization_servers": self.authorization_servers,
            "bearer_methods_supported": ["header"],
        });
        let mut scopes = self.required_scopes.clone();
        extend_unique(&mut scopes, scope_rules.iter().map(|rule| &rule.scope));
        if !scopes.is_empty() {
            metadata["scopes_supported"] = json!(scopes);
        }
        Some(metadata.to_string().into())
    }

    /// Creates a rejection with a `WWW-Authenticate` challenge (RFC 6750, section 3).
    fn create_challenge(
        &self,
        status: StatusCode,
        error: Option<&str>,
        message: &str,
    ) -> Rejection {
        let scopes = Some(self.required_scopes.join(" ")).filter(|scopes| !scopes.is_empty());
        let metadata_url = self.resource_url.as_deref().and_then(build_metadata_url);
        let parameters: Vec<String> = [
            ("error", error.map(Into::into)),
            ("scope", scopes),
            ("resource_metadata", metadata_url),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some(format!("{name}={:?}", value?)))
        .collect();
        let challenge = format!("Bearer {}", parameters.join(", "));
        Rejection::new(status, message).add_header(WWW_AUTHENTICATE, challenge.trim_end())
    }

    /// Verifies the token in `headers` within `timeout`, and checks the required scopes.
    pub(super) async fn authenticate_request(
        &self,
        headers: &HeaderMap,
        timeout: Duration,
    ) -> Result<Caller, Rejection> {
        let Some(token) = parse_bearer_token(headers) else {
            let message = "The request lacks the header `Authorization: Bearer <token>`";
            return Err(self.create_challenge(StatusCode::UNAUTHORIZED, None, message));
        };
        let verification = pin!(async { (self.verifier)(token.into()).await });
        let result = tokio::time::timeout(timeout, catch_panics(verification))
            .await
            .unwrap_or_else(|elapsed| Err(elapsed.into()));
        match result {
            Ok(Some(caller)) => self.check_scopes(caller),
            Ok(None) => Err(self.create_challenge(
                StatusCode::UNAUTHORIZED,
                Some("invalid_token"),
                "The bearer token is invalid",
            )),
            Err(error) => {
                log::log_failure("the token verifier failed", &error.to_string());
                Err(Rejection::new(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "The token verifier failed; retry the request",
                ))
            }
        }
    }

    fn check_scopes(&self, caller: Caller) -> Result<Caller, Rejection> {
        let mut scopes = self.required_scopes.iter();
        match scopes.find(|scope| !caller.has_scope(scope)) {
            None => Ok(caller),
            Some(missing_scope) => Err(self.create_challenge(
                StatusCode::FORBIDDEN,
                Some("insufficient_scope"),
                &format!("The token lacks the required scope {missing_scope:?}"),
            )),
        }
    }
}

impl fmt::Debug for Auth {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Auth")
            .field("resource", &self.resource_url)
            .field("scopes", &self.required_scopes)
            .finish_non_exhaustive()
    }
}

fn parse_bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = get_header(headers, AUTHORIZATION)?.split_once(' ')?;
    Some(token.trim()).filter(|token| scheme.eq_ignore_ascii_case("bearer") && !token.is_empty())
}

/// Inserts the well-known path between the authority and the path (RFC 9728, section 3.1).
fn build_metadata_url(resource_url: &str) -> Option<String> {
    let url: Uri = resource_url.parse().ok()?;
    Some(format!(
        "{}://{}{METADATA_PATH}{}",
        url.scheme()?,
        url.authority()?,
        url.path().trim_end_matches('/')
    ))
}

/// Whether `scope` matches the `scope-token` grammar of RFC 6749, section 3.3.
fn is_scope_token(scope: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    !scope.is_empty() && scope.bytes().all(is_allowed)
}

/// Appends each of `additions` that `values` does not contain yet.
fn extend_unique(values: &mut Vec<String>, additions: impl IntoIterator<Item: Into<String>>) {
    for addition in additions.into_iter().map(Into::into) {
        if !values.contains(&addition) {
            values.push(addition);
        }
    }
}
