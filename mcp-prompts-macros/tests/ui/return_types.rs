use mcp_prompts::{prompt, resource};

#[prompt]
fn number() -> u32 { 1 } // mistake

#[prompt]
async fn later() -> Result<Vec<u32>, std::io::Error> { Ok(vec![]) } // mistake

#[prompt]
fn nothing() {} // mistake

#[resource(uri = "docs://count")]
fn count() -> u32 { 1 } // mistake

fn main() {
    let _ = ([NUMBER, LATER, NOTHING], COUNT);
}
