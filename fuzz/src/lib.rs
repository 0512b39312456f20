//! The server under test. libFuzzer reports every panic, including one that the server would catch.

use std::sync::LazyLock;

use mcp_prompts::{Choice, Context, Form, Result, Server, prompt, resource, text};
use tokio::runtime::{Builder, Runtime};

#[derive(Choice)]
enum Tone {
    Formal,
    VeryCasual,
}

#[derive(Form)]
struct Details {
    tones: Vec<Tone>,
    count: Option<u8>,
}

#[prompt]
fn echo(
    #[arg(max_len = 50)] text: &str,
    tones: Option<Vec<Tone>>,
    #[arg(default = 1)] count: i8,
) -> String {
    text!(
        "<a n={count}>{text}</a> {}",
        tones.unwrap_or_default().len()
    )
}

#[prompt]
async fn asks(cx: Context<'_>) -> Result<String> {
    let first = cx.ask::<Details>("one", "?").await?;
    let second = cx.ask::<Details>("two", "?").await?;
    let summarize_form = |details: Details| (details.tones.len(), details.count);
    Ok(format!(
        "{:?}",
        [first, second].map(|details| details.map(summarize_form))
    ))
}

#[resource(uri = "files://{drive}/{+path}")]
fn read_file(_drive: &str, path: &str) -> String {
    path.into()
}

pub static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let builder = Server::builder("fuzz", "1")
        .prompts([ECHO, ASKS])
        .resources([READ_FILE])
        .prompts_as_tools();
    builder
        .page_size(1)
        .max_message_size(2000)
        .max_nesting(16)
        .build()
        .unwrap()
});

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_time().build().unwrap());
    RUNTIME.block_on(future)
}
