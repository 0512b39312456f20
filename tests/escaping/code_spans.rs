use mcp_prompts::text;

use crate::{assert_unchanged, render_escaped};

#[test]
fn delimiters_grow_past_the_longest_run() {
    let command = "echo `date` now";
    assert_eq!(text!("Run `{command}`."), "Run ``echo `date` now``.");
    assert_eq!(
        render_escaped("`@` `@`", &["`a``", "b"]),
        "``` `a`` ``` `b`"
    );
    assert_eq!(render_escaped("`a @@ b`", &["`", "`"]), "```a `` b```");
}

#[test]
fn values_that_cannot_end_the_span_are_unchanged() {
    assert_unchanged("`@` ``@`` `@`", &["a", "b`c", "d\ne\r\nf"]);
    assert_unchanged("Use `@`.", &[""]);
}

#[test]
fn values_outside_a_span_are_unchanged() {
    for template in [
        "`a` @ `b`",
        "\\`@\\`",
        "`a\n\n@`",
        "- `a\n- @`",
        "```\n`@`\n```",
    ] {
        assert_unchanged(template, &["x`y"]);
    }
}

#[test]
fn line_break_that_would_end_the_span_becomes_a_space() {
    assert_eq!(render_escaped("`@`", &["a\n\nb\n# c"]), "`a \nb # c`");
    assert_eq!(render_escaped("| `@` |", &["a\nb"]), "| `a b` |");
}

#[test]
fn adjacent_values_cannot_change_a_delimiter() {
    assert_eq!(render_escaped("@`@`@", &["a\\", "b", "`"]), "a\\ `b` `");
    assert_eq!(render_escaped("`@` or `@`", &["", ""]), "` ` or ``");
}
