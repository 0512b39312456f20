//! The `--http` option and its access control options.

use std::io::ErrorKind;

use super::CommandError;
use crate::server::Server;
use crate::transport::http::{Auth, HttpConfig};

#[derive(clap::Args, Clone, Debug)]
#[group(id = "mcp-http")]
pub(super) struct HttpOptions {
    /// Serve Streamable HTTP at /mcp on this address, or on this port of 127.0.0.1
    #[arg(long, value_name = "ADDRESS")]
    http: Option<String>,
    /// Require the bearer token in this environment variable
    #[arg(long, value_name = "VARIABLE", requires = "http")]
    token_env: Option<String>,
    /// Allow a non-loopback address without a token
    #[arg(long, requires = "http", conflicts_with = "token_env")]
    allow_anonymous: bool,
    /// Accept this Host header in addition to the loopback names
    #[arg(long, value_name = "HOST", requires = "http")]
    allow_host: Vec<String>,
    /// Accept browser requests from this origin
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
}

impl HttpOptions {
    pub fn is_enabled(&self) -> bool {
        self.http.is_some()
    }
}

pub(super) async fn serve_http(server: &Server, options: HttpOptions) -> Result<(), CommandError> {
    let mut config = HttpConfig::new();
    for host in options.allow_host {
        config = config.allow_host(host);
    }
    for origin in options.allow_origin {
        config = config.allow_origin(origin);
    }
    if options.allow_anonymous {
        config = config.allow_anonymous();
    }
    if let Some(variable) = options.token_env {
        config = config.auth(Auth::token(read_token(&variable)?));
    }
    let mut address = options.http.unwrap_or_default();
    if address.parse::<u16>().is_ok() {
        address = format!("127.0.0.1:{address}");
    }
    let result = server.serve_http(&*address, config).await;
    result.map_err(|error| match error.kind() {
        ErrorKind::InvalidInput => CommandError::Usage(format!("--http {address}: {error}")),
        _ => CommandError::Io(error),
    })
}

fn read_token(variable: &str) -> Result<String, CommandError> {
    match std::env::var(variable).unwrap_or_default().trim() {
        "" => Err(CommandError::Usage(format!(
            "--token-env: the environment variable {variable:?} is unset or empty"
        ))),
        token => Ok(token.to_owned()),
    }
}
