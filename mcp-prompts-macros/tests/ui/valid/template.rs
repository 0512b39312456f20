#![deny(warnings)]

use mcp_prompts::Template;

#[derive(Template)]
#[template(path = "prompts/valid.md")]
struct Review { code: String }

fn main() {
    Review { code: String::new() }.render_embedded().unwrap();
}
