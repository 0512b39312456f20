use mcp_prompts::{Context, State, prompt};

struct Db;

#[prompt]
fn unusable(_db: Db) -> String { String::new() } // mistake

#[prompt]
fn unusable_item(_values: Option<Vec<Db>>) -> String { String::new() } // mistake

#[prompt]
fn unusable_with_options(#[arg(non_empty)] _db: &Db) -> String { String::new() } // mistake

#[prompt]
fn options_on_state(#[arg(non_empty)] _db: State<Db>) -> String { String::new() } // mistake

#[prompt]
fn options_on_context(#[arg(title = "Context")] _cx: Context<'_>) -> String { String::new() } // mistake

fn main() {
    let _ = [UNUSABLE, UNUSABLE_ITEM, UNUSABLE_WITH_OPTIONS, OPTIONS_ON_STATE, OPTIONS_ON_CONTEXT];
}
