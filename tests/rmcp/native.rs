//! The prompts and resources that the adapter adds to a handler.

use mcp_prompts::{Context, Message, Result, Server, ServerBuilder, prompt, resource, text};

/// Ask some questions.
#[prompt(title = "Quiz")]
fn quiz(
    #[arg(complete = ["rust", "go"])] topic: &str,
    #[arg(default = 3)] count: u8,
    cx: Context<'_>,
) -> String {
    let client = cx.client_name().unwrap_or_default();
    let revision = cx.revision();
    text!("{count} on {topic} for {client} in {revision}")
}

#[prompt]
fn both() -> &'static str {
    "native both"
}

#[prompt]
async fn cite(cx: Context<'_>) -> Result<Message> {
    Ok(Message::user(cx.link("docs://page/style")?))
}

#[resource(uri = "docs://index")]
fn index() -> &'static str {
    "style"
}

#[resource(uri = "docs://page/{name}")]
fn page(#[arg(complete = ["style"])] name: &str) -> Option<&'static str> {
    (name == "style").then_some("Short sentences.")
}

pub fn create_builder() -> ServerBuilder {
    Server::builder("native", "1.0.0")
        .prompts([QUIZ, BOTH, CITE])
        .resources([INDEX, PAGE])
}
