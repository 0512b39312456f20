use mcp_prompts::prompt;

#[prompt]
async fn shared() -> String { // mistake
    let text = std::rc::Rc::new(String::new());
    std::future::ready(()).await;
    text.to_string()
}

fn main() {
    let _ = SHARED;
}
