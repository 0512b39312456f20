//! Serves a Rust prompt and a directory of prompt files. Edits to the files reach clients while the
//! server runs.
//!
//! Try `cargo run --example folder -- list`.

use mcp_prompts::{Result, Server, prompt, text};

/// Explain an error message.
#[prompt]
fn explain_error(
    /// The message, as it was printed.
    message: &str,
) -> String {
    text!("Explain what causes <error>{message}</error> and how to fix it.")
}

#[tokio::main]
async fn main() -> Result<()> {
    let prompt_directory = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/prompts");
    Ok(Server::builder("team", "1.0.0")
        .prompts([EXPLAIN_ERROR])
        .folder(prompt_directory)
        .build()?
        .run()
        .await?)
}
