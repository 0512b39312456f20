//! A minimal server: one prompt, served over stdio.

use mcp_prompts::{Result, Server, prompt, text};

/// Explain a term to someone who is new to it.
#[prompt]
fn explain(term: &str) -> String {
    text!("Explain <term>{term}</term> in plain words, with one example.")
}

#[tokio::main]
async fn main() -> Result<()> {
    Ok(Server::builder("minimal", "1.0.0")
        .prompts([EXPLAIN])
        .build()?
        .serve_stdio()
        .await?)
}
