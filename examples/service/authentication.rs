//! Bearer tokens that identify a user of a tenant. To accept the tokens of an OAuth authorization
//! server instead, see the `jwt` example.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use jsonwebtoken::{DecodingKey, EncodingKey, Header, Validation};
use mcp_prompts::{Caller, Error};
use serde::{Deserialize, Serialize};

const TOKEN_LIFETIME_SECONDS: u64 = 24 * 60 * 60;

#[derive(Serialize, Deserialize)]
struct Claims {
    tenant: String,
    sub: String,
    scopes: Vec<String>,
    exp: u64,
}

/// Signs and verifies JWTs with HMAC-SHA256.
pub struct TokenKeys {
    encoding: EncodingKey,
    decoding: DecodingKey,
}

impl TokenKeys {
    pub fn new(secret: &str) -> anyhow::Result<Self> {
        Ok(Self {
            encoding: EncodingKey::from_secret(secret.as_bytes())?,
            decoding: DecodingKey::from_secret(secret.as_bytes())?,
        })
    }

    pub fn issue_token(
        &self,
        tenant: String,
        user: String,
        scopes: Vec<String>,
    ) -> anyhow::Result<String> {
        anyhow::ensure!(is_valid_name(&tenant), "tenant {tenant:?} {NAME_RULE}");
        let exp = jsonwebtoken::get_current_timestamp() + TOKEN_LIFETIME_SECONDS;
        let claims = Claims {
            tenant,
            sub: user,
            scopes,
            exp,
        };
        Ok(jsonwebtoken::encode(
            &Header::default(),
            &claims,
            &self.encoding,
        )?)
    }

    fn verify_request(&self, request: &Request) -> Option<Caller> {
        let authorization = request.headers().get(header::AUTHORIZATION)?;
        let (scheme, token) = authorization.to_str().ok()?.split_once(' ')?;
        let token_data = jsonwebtoken::decode(token, &self.decoding, &Validation::default());
        let Claims {
            tenant,
            sub,
            scopes,
            ..
        } = token_data.ok()?.claims;
        // The id includes the tenant, because two tenants can have users with the same name.
        let caller = Caller::new(format!("{tenant}/{sub}")).scopes(scopes);
        let is_valid = scheme.eq_ignore_ascii_case("bearer") && is_valid_name(&tenant);
        is_valid.then(|| caller.claim("tenant", tenant))
    }
}

/// Inserts the request's `Caller` as an extension, which both the routes and the MCP service read.
pub async fn authenticate_request(
    State(keys): State<Arc<TokenKeys>>,
    mut request: Request,
    next: Next,
) -> Response {
    let Some(caller) = keys.verify_request(&request) else {
        let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
        let message = "the bearer token is missing, invalid or expired";
        return (StatusCode::UNAUTHORIZED, challenge, message).into_response();
    };
    request.extensions_mut().insert(caller);
    next.run(request).await
}

pub fn get_tenant(caller: &Caller) -> Option<&str> {
    caller.claims.get("tenant")?.as_str()
}

pub fn require_tenant(caller: Option<&Caller>) -> mcp_prompts::Result<&str> {
    let tenant = caller.and_then(get_tenant);
    tenant.ok_or_else(|| Error::refused("This request needs a tenant's token."))
}

pub const NAME_RULE: &str = "must be 1 to 64 characters from a-z, 0-9, - and _";

/// Reports whether `name` satisfies [`NAME_RULE`], which makes it a single path component.
pub fn is_valid_name(name: &str) -> bool {
    let is_allowed = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    (1..=64).contains(&name.len()) && name.bytes().all(is_allowed)
}
