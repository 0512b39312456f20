use mcp_prompts::{Choice, prompt};

#[derive(Choice)]
enum Tone { Formal }

fn needs_a_number(_: u32) -> Vec<String> { vec![] }
fn gives_a_number(_: &str) -> u32 { 1 }
fn checks_numbers(_: &u32) -> Result<(), String> { Ok(()) }

#[prompt]
fn wrong_default(#[arg(default = Tone::Formal)] count: u8) -> String { count.to_string() } // mistake

#[prompt]
fn wrong_input(#[arg(complete = needs_a_number)] topic: &str) -> &str { topic } // mistake

#[prompt]
fn wrong_output(#[arg(complete = gives_a_number)] topic: &str) -> &str { topic } // mistake

#[prompt]
fn wrong_validator(#[arg(validate = checks_numbers)] topic: String) -> String { topic } // mistake

fn main() {
    let _ = [WRONG_DEFAULT, WRONG_INPUT, WRONG_OUTPUT, WRONG_VALIDATOR];
}
