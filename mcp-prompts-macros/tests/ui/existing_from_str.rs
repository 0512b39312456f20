use std::str::FromStr;

use mcp_prompts::Choice;

#[derive(Choice)] // mistake
enum Environment { Staging }

impl FromStr for Environment {
    type Err = ();

    fn from_str(_: &str) -> Result<Self, ()> { Ok(Self::Staging) }
}

fn main() {}
