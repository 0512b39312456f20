//! Adds a prompt to an rmcp tool server on stdio.

use mcp_prompts::{Result, Server, prompt, text};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServerHandler, schemars, tool, tool_handler, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Draft {
    text: String,
}

struct Tools;

#[tool_router]
impl Tools {
    /// Count the words of a text.
    #[tool]
    fn count_words(&self, Parameters(draft): Parameters<Draft>) -> String {
        draft.text.split_whitespace().count().to_string()
    }
}

#[tool_handler(name = "editor", version = "1.0.0")]
impl ServerHandler for Tools {}

/// Shorten a draft to a word limit.
#[prompt]
fn shorten(
    /// The text to shorten.
    draft: &str,
    /// The maximum number of words.
    #[arg(default = 100)]
    words: u32,
) -> String {
    text!(
        "Shorten <draft>{draft}</draft> to {words} words or fewer. Check the result with count_words."
    )
}

#[tokio::main]
async fn main() -> Result<()> {
    let server = Server::builder("editor", "1.0.0")
        .prompts([SHORTEN])
        .build()?;
    Ok(server.wrap_rmcp(Tools).serve_stdio().await?)
}
