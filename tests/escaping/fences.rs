use crate::{assert_unchanged, render_escaped};

#[test]
fn fence_is_longer_than_any_closing_run_in_its_content() {
    assert_eq!(
        render_escaped("```\n@\n```", &["```\n  ````` \nx"]),
        "``````\n```\n  ````` \nx\n``````"
    );
    assert_eq!(
        render_escaped("~~~\n@\n~~~~~", &["~~~"]),
        "~~~~\n~~~\n~~~~~"
    );
    assert_eq!(
        render_escaped("```\n@\n```\n```\n@\n```", &["a", "```"]),
        "```\na\n```\n````\n```\n````"
    );
}

#[test]
fn non_closing_runs_are_unchanged() {
    for value in ["", "a ``` b", "/// ```", "```rust", "``", "~~~", "> ```"] {
        assert_unchanged("```\n@\n```", &[value]);
    }
    assert_unchanged("````\n```\n@\n```\n````", &["```"]);
    assert_unchanged("```@``` and `@`", &["a", "b"]);
}

#[test]
fn cr_and_crlf_are_line_breaks() {
    assert_eq!(
        render_escaped("```\n@\n```", &["a\r```\rb"]),
        "````\na\r```\rb\n````"
    );
    assert_eq!(
        render_escaped("```\r\n@\r\n```\r\n", &["```"]),
        "````\r\n```\r\n````\r\n"
    );
}

#[test]
fn closing_run_can_span_values_and_template() {
    assert_eq!(
        render_escaped("```\n@@\n```", &["``", "`"]),
        "````\n```\n````"
    );
    assert_eq!(render_escaped("```\n`@`\n```", &["`"]), "````\n```\n````");
    assert_eq!(render_escaped("```\n```@\n```", &[""]), "````\n```\n````");
}

#[test]
fn delimiter_after_a_value_moves_to_a_new_line() {
    assert_eq!(render_escaped("```\n@```", &["a"]), "```\na\n```");
    assert_eq!(render_escaped("```\n@```", &["```"]), "````\n```\n````");
    assert_eq!(
        render_escaped("@```\n@\n```", &["Look:", "```"]),
        "Look:\n````\n```\n````"
    );
    assert_eq!(render_escaped("> ```\n> @```", &["a"]), "> ```\n> a\n> ```");
    assert_unchanged("```\n@```", &["a\n"]);
    assert_unchanged("@```\n@```", &["", ""]);
    assert_unchanged("@~~~@", &["a", "b"]);
}

#[test]
fn unclosed_fence_grows_and_stays_open() {
    assert_eq!(render_escaped("```json\n@", &["```"]), "````json\n```");
}

#[test]
fn fences_in_list_items_and_block_quotes_grow() {
    assert_eq!(
        render_escaped("1. ```\n   @\n   ```", &["```"]),
        "1. ````\n   ```\n   ````"
    );
    assert_eq!(
        render_escaped("- a\n\n    ```\n    @\n    ```", &["```"]),
        "- a\n\n    ````\n    ```\n    ````"
    );
    assert_eq!(
        render_escaped("> ```\n> @\n> ```", &["a\n```"]),
        "> ````\n> a\n> ```\n> ````"
    );
}

#[test]
fn info_string_stays_on_one_line() {
    assert_eq!(
        render_escaped("```@\nx\n```", &["`a\r\nb"]),
        "```&#96;a  b\nx\n```"
    );
    assert_eq!(
        render_escaped("~~~@\n@\n~~~", &["~`", "~~~"]),
        "~~~~ ~`\n~~~\n~~~~"
    );
    assert_unchanged("```@ title=@\nx\n```", &["c++", "~/a.cc"]);
}

#[test]
fn unclosed_fence_in_prose_is_escaped() {
    assert_eq!(
        render_escaped("@\n```\n@\n```", &["a\n```", "b"]),
        "a\n\\```\n```\nb\n```"
    );
    assert_eq!(
        render_escaped("@\n```\n@\n```", &["```\n```\n~~~", "b"]),
        "```\n```\n\\~~~\n```\nb\n```"
    );
    assert_eq!(
        render_escaped("@\n```\n@\n```", &["- a\n  ```\n```", "b"]),
        "- a\n  \\```\n\\```\n```\nb\n```"
    );
}

#[test]
fn closed_fences_in_prose_are_unchanged() {
    for value in [
        "```rust\na\n```",
        "2. a\n   ```\n   b\n\n   ```",
        "- ```\n  a\n  ```",
        "> ```",
    ] {
        assert_unchanged("@\n```\n@\n```", &[value, "b"]);
    }
    assert_unchanged("```\na\n```\n@", &["```"]);
}
