//! Measures `text!` against `format!`, with ordinary code and with worst-case values.
//!
//! Run with `cargo bench --bench escaping`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use mcp_prompts::text;

const MIB: usize = 1 << 20;
const ORDINARY_CODE: &str = include_str!("../mcp-prompts/src/escape/element.rs");

fn main() {
    println!("{:<34}{:>12}{:>12}", "no escaping", "text!", "format!");
    for (label, len) in [("200 B", 200), ("64 KiB", 64 << 10), ("1 MiB", MIB)] {
        let language = black_box("rust");
        let code = repeat_to_len(ORDINARY_CODE, len);
        let text_time = measure_median(|| {
            text!("Review this {language} code:\n\n{code}\n\nWorst defects first.")
        });
        let format_time = measure_median(|| {
            format!("Review this {language} code:\n\n{code}\n\nWorst defects first.")
        });
        println!("{label:<34}{text_time:>12.2?}{format_time:>12.2?}");
    }

    println!(
        "\n{:<34}{:>12}{:>12}{:>12}",
        "with escaping", "200 B", "1 MiB", "10 MiB"
    );
    let in_fence = |value: &str| text!("Review this code:\n\n```rust\n{value}\n```");
    let in_element = |value: &str| text!("Review this code:\n\n<code>{value}</code>");
    let in_prose = |value: &str| text!("{value}\n\n```\ncode\n```");
    print_row("ordinary code in a fence", ORDINARY_CODE, in_fence);
    print_row("ordinary code in an element", ORDINARY_CODE, in_element);
    print_row("ordinary code in both", ORDINARY_CODE, |value| {
        text!("<code>\n\n```rust\n{value}\n```\n</code>")
    });
    print_row("ordinary code in a list item", ORDINARY_CODE, |value| {
        text!("- ```rust\n  {value}\n  ```")
    });
    print_row("ordinary code in a JSON string", ORDINARY_CODE, |value| {
        text!("```json\n{{\"code\": \"{value}\"}}\n```")
    });
    print_row("words in a code span", "cargo test ", |value| {
        text!("Run `{value}` first.")
    });
    print_row("one run of backticks", "`", in_fence);
    print_row("lines of backticks", "```\n", in_fence);
    print_row("closing tags", "</code>", in_element);
    print_row("incomplete closing tags", "< / ", in_element);
    print_row("quotes in an attribute", "'", |value| {
        text!("<a b='{value}'/>")
    });
    print_row("unclosed fences in prose", "```a\n", in_prose);
}

fn print_row(label: &str, unit: &str, render: impl Fn(&str) -> String) {
    let [small, medium, large] = [200, MIB, 10 * MIB].map(|len| {
        let value = repeat_to_len(unit, len);
        measure_median(|| render(black_box(&value)))
    });
    println!("{label:<34}{small:>12.2?}{medium:>12.2?}{large:>12.2?}");
}

fn repeat_to_len(unit: &str, char_count: usize) -> String {
    unit.chars().cycle().take(char_count).collect()
}

/// Each sample repeats `render` for at least 2 ms, so the cost of reading the clock is negligible.
fn measure_median(render: impl Fn() -> String) -> Duration {
    let measure_sample = |call_count: u32| {
        let start = Instant::now();
        for _ in 0..call_count {
            black_box(render());
        }
        start.elapsed()
    };
    let mut call_count = 1;
    while measure_sample(call_count) < Duration::from_millis(2) {
        call_count *= 2;
    }
    let mut samples: [Duration; 11] =
        std::array::from_fn(|_| measure_sample(call_count) / call_count);
    samples.sort();
    samples[samples.len() / 2]
}
