use mcp_prompts::{Choice, Form, prompt};

#[derive(Choice)]
enum WithData { Custom(String) } // mistake

#[derive(Choice)]
enum Alike { ReadOnly, #[choice(name = "read_only")] Viewer } // mistake

#[derive(Choice)]
#[choice(rename_all = "snake-case")] // mistake
enum BadCase { One }

#[derive(Form)]
struct Tuple(String); // mistake

#[derive(Form)]
struct Nested { inner: Tuple } // mistake

#[prompt]
fn uses_them(a: WithData, b: Alike, c: BadCase) -> String { format!("{a}{b}{c}") }

#[derive(Choice)]
enum FinalSigma { #[choice(name = "οδος")] Street, #[choice(alias = "οδοσ")] Road } // mistake

fn main() {
    let _ = USES_THEM;
}
