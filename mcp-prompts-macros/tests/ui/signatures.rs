use mcp_prompts::{State, prompt, prompts};

#[prompt]
fn generic<T: ToString>(value: T) -> String { value.to_string() } // mistake

#[prompt]
fn anonymous(value: impl ToString) -> String { value.to_string() } // mistake

#[prompt]
fn pattern((a, b): (u8, u8)) -> String { (a + b).to_string() } // mistake

#[prompt]
fn unnamed(_: State<u8>) -> String { String::new() } // mistake

#[prompt]
fn forever(text: &'static str) -> &'static str { text } // mistake

#[prompt]
struct NotAFunction; // mistake

struct Service;

impl Service {
    #[prompt]
    fn outside(&self) -> String { String::new() } // mistake
}

struct Counter(u8);

#[prompts]
impl Counter {
    #[prompt]
    fn bump(&mut self) -> String { self.0 += 1; String::new() } // mistake
}

fn main() {
    let _ = ([GENERIC, ANONYMOUS, PATTERN, UNNAMED, FOREVER], NotAFunction, Service.outside(), Counter::prompts(Counter(0)));
}
