//! `text!` and `Text`: the exact output of each rule, and properties that independent CommonMark and
//! JSON parsers verify.

mod builder;
mod code_spans;
mod containers;
mod fences;
mod interpolation;
mod json;
#[cfg(target_os = "linux")]
mod memory;
mod properties;
mod syntax;
mod tags;

use mcp_prompts::Text;

/// Renders a template in which each `@` stands for the next value.
fn render_escaped(template: &str, values: &[&str]) -> String {
    assert_eq!(template.matches('@').count(), values.len());
    let mut text = Text::new();
    for (index, literal) in template.split('@').enumerate() {
        text.template(literal);
        if let Some(value) = values.get(index) {
            text.value(value);
        }
    }
    text.finish()
}

/// Renders `template` as `format!` would.
fn render_unescaped(template: &str, values: &[&str]) -> String {
    template
        .split('@')
        .zip(values.iter().chain(&[""]))
        .flat_map(|(literal, value)| [literal, value])
        .collect()
}

#[track_caller]
fn assert_unchanged(template: &str, values: &[&str]) {
    assert_eq!(
        render_escaped(template, values),
        render_unescaped(template, values)
    );
}
