//! Prompts behind an OAuth authorization server that issues JWTs.
//!
//! ```sh
//! curl -o jwks.json https://login.example.com/.well-known/jwks.json
//! cargo run --example jwt -- --keys jwks.json --issuer https://login.example.com \
//!     --url https://prompts.example.com/mcp
//! ```

mod verifier;

use std::path::PathBuf;

use clap::Parser;
use mcp_prompts::{Auth, Context, HttpConfig, Result, Server, prompt, text};
use verifier::Verifier;

#[derive(Parser)]
struct Options {
    /// A file with the issuer's public keys, as a JWK set
    #[arg(long)]
    keys: PathBuf,
    /// The authorization server, which must equal the `iss` claim
    #[arg(long)]
    issuer: String,
    /// This endpoint's public URL, which must be in the `aud` claim
    #[arg(long)]
    url: String,
    /// The address to bind, behind a proxy that terminates TLS
    #[arg(long, default_value = "127.0.0.1:8080")]
    http: String,
}

/// Draft your update for the standup.
#[prompt]
fn standup(cx: Context<'_>) -> Result<String> {
    let user = &cx.caller().ok_or("the request has no caller")?.id;
    Ok(text!(
        "Draft a standup update from yesterday's commits by <user>{user}</user>."
    ))
}

/// Review who has access to a system.
#[prompt(tags = ["admin"])]
fn access_review(system: &str) -> String {
    text!("List the accounts of <system>{system}</system> that have more access than they use.")
}

#[tokio::main]
async fn main() -> Result<()> {
    let Options {
        keys,
        issuer,
        url,
        http,
    } = Options::parse();
    let keys = std::fs::read(&keys).map_err(|error| format!("{}: {error}", keys.display()))?;
    let verifier = Verifier::new(&serde_json::from_slice(&keys)?, &issuer, &url)?;
    let auth = Auth::bearer(move |token| std::future::ready(Ok(verifier.verify_token(&token))))
        .resource(&url, [issuer])
        .require_scopes(["prompts"]);
    let host = url::Url::parse(&url)?
        .host_str()
        .ok_or("--url has no host")?
        .to_owned();

    let server = Server::builder("team", "1.0.0")
        .prompts([STANDUP, ACCESS_REVIEW])
        .require_scope("admin", "prompts:admin")
        .build()?;
    Ok(server
        .serve_http(http, HttpConfig::new().allow_host(host).auth(auth))
        .await?)
}
