use mcp_prompts::{prompt, resource};

#[prompt(titel = "Review")] // mistake
fn misspelt() -> String { String::new() }

#[prompt]
fn misspelt_argument(#[arg(defualt = 1)] count: u8) -> String { count.to_string() } // mistake

#[prompt(name = "code review")] // mistake
fn bad_name() -> String { String::new() }

#[prompt]
fn twice(topic: &str, #[arg(name = "topic")] subject: &str) -> String { [topic, subject].concat() } // mistake

#[prompt(blocking)] // mistake
async fn both() -> String { String::new() }

#[prompt(icon(src = "https://example.com/a.png", theme = "blue"))] // mistake
fn bad_theme() -> String { String::new() }

#[resource(mime_type = "text/plain")] // mistake
fn nowhere() -> String { String::new() }

#[prompt(name = concat!("a", "b"))] // mistake
fn computed() -> String { String::new() }

#[prompt(tags = "admin")] // mistake
fn one_tag() -> String { String::new() }

fn main() {
    let _ = ([MISSPELT, MISSPELT_ARGUMENT, BAD_NAME, TWICE, BOTH, BAD_THEME, COMPUTED, ONE_TAG], NOWHERE);
    let _ = (misspelt(), misspelt_argument(1), twice("a", "b"));
}
