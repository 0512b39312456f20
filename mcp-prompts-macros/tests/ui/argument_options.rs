use mcp_prompts::{Arguments, Form, prompt};

#[derive(Arguments)]
struct Target { branch: String }

struct NotDerived;

#[prompt]
fn combined(#[arg(flatten, non_empty)] target: Target) -> String { target.branch } // mistake

#[prompt]
fn not_derived(#[arg(flatten)] _target: NotDerived) -> String { String::new() } // mistake

#[prompt]
fn no_completer(#[arg(filter = false)] id: String) -> String { id } // mistake

#[prompt]
fn example_without_display(#[arg(example = NotDerived)] id: String) -> String { id } // mistake

#[prompt]
fn flatten_with_example(#[arg(flatten, example = "x")] target: Target) -> String { target.branch } // mistake

#[derive(Form)]
struct FormWithExample { #[arg(example = "api")] _service: String } // mistake

#[derive(Arguments)]
struct Borrowing<'a> { _branch: &'a str } // mistake

#[derive(Arguments)]
struct Duplicate { _first: u8, #[arg(name = "first")] _second: u8 } // mistake

#[prompt]
fn choices_without_display(#[arg(choices = ["a"])] _path: std::path::PathBuf) -> String { String::new() } // mistake

#[prompt]
fn choices_not_iterable(#[arg(choices = 3)] count: u8) -> String { count.to_string() } // mistake

fn main() {
    let _ = [COMBINED, NOT_DERIVED, NO_COMPLETER, EXAMPLE_WITHOUT_DISPLAY, FLATTEN_WITH_EXAMPLE];
    let _ = [CHOICES_WITHOUT_DISPLAY, CHOICES_NOT_ITERABLE];
}
