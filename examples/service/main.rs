//! Prompts in a multi-tenant axum service: reviews of git repositories, tenants' own prompts in
//! SQLite, a health check and Prometheus metrics.
//!
//! ```sh
//! export TOKEN_SECRET=$(openssl rand -hex 32) ELICITATION_SECRET=$(openssl rand -hex 32)
//! git clone . /tmp/repositories/payments/api
//! TOKEN=$(cargo run -q --example service -- issue-token payments u-17 --scope prompts:edit)
//! cargo run --example service -- serve --database prompts.db --repositories /tmp/repositories &
//! curl -X PUT -H "Authorization: Bearer $TOKEN" -d 'Check $ARGUMENTS for PCI compliance.' \
//!     http://127.0.0.1:8080/prompts/review
//! curl -H "Authorization: Bearer $TOKEN" --json '{"arguments": "the refund API"}' \
//!     http://127.0.0.1:8080/prompts/review/text
//! curl http://127.0.0.1:9090/metrics
//! ```
//!
//! Hosts connect to `/mcp` with the token. Replicas share the database file and both secrets. In
//! production, put a reverse proxy in front for TLS, connection limits and read timeouts.

pub mod application;
pub mod authentication;
mod git;
mod metrics;
mod prompts;
mod release_notes;
mod routes;
mod store;

use std::net::SocketAddr;
use std::process::ExitCode;

use anyhow::Context as _;
use application::{Application, Settings};
use authentication::TokenKeys;
use clap::Parser;
use tokio::net::TcpListener;

#[derive(Parser)]
enum Command {
    /// Serve the prompts over HTTP
    Serve {
        #[command(flatten)]
        settings: Settings,
        /// The address for tenants
        #[arg(long, default_value = "127.0.0.1:8080")]
        address: SocketAddr,
        /// The address of /health and /metrics, which have no authentication; keep it private
        #[arg(long, default_value = "127.0.0.1:9090")]
        operations_address: SocketAddr,
    },
    /// Print a bearer token that is valid for 24 hours
    IssueToken {
        tenant: String,
        user: String,
        /// A permission: prompts:edit or production
        #[arg(long = "scope")]
        scopes: Vec<String>,
    },
    /// Inspect the static prompts, for example with `mcp check --baseline FILE` in CI
    Mcp(mcp_prompts::Cli),
}

fn read_secret(variable: &str) -> anyhow::Result<String> {
    let secret = std::env::var(variable).ok().filter(|text| text.len() >= 32);
    secret.with_context(|| format!("set {variable} to a random secret of at least 32 bytes"))
}

#[tokio::main]
async fn main() -> anyhow::Result<ExitCode> {
    match Command::parse() {
        Command::Serve {
            settings,
            address,
            operations_address,
        } => {
            tracing_subscriber::fmt()
                .with_writer(std::io::stderr)
                .init();
            let keys = TokenKeys::new(&read_secret("TOKEN_SECRET")?)?;
            let elicitation_secret = read_secret("ELICITATION_SECRET")?;
            let application = Application::new(settings, keys, &elicitation_secret)?;
            let listener = bind_listener(address).await?;
            let operations_listener = bind_listener(operations_address).await?;
            let shutdown = async { tokio::signal::ctrl_c().await.unwrap_or_default() };
            application
                .serve_requests(listener, operations_listener, shutdown)
                .await?;
        }
        Command::IssueToken {
            tenant,
            user,
            scopes,
        } => {
            let keys = TokenKeys::new(&read_secret("TOKEN_SECRET")?)?;
            println!("{}", keys.issue_token(tenant, user, scopes)?);
        }
        Command::Mcp(cli) => {
            // This server has no tenants, so it never reads the repository directory.
            let server = prompts::create_builder(Default::default()).build()?;
            return Ok(server.run_with(cli).await?);
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn bind_listener(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).await;
    let listener = listener.with_context(|| format!("cannot bind {address}"))?;
    eprintln!("listening on http://{}", listener.local_addr()?);
    Ok(listener)
}
