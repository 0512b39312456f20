use crate::{assert_unchanged, render_escaped};

#[test]
fn every_line_of_a_value_gets_the_container_prefix() {
    for (template, value, expected) in [
        ("- ```\n  @\n  ```", "a\n  b", "- ```\n  a\n    b\n  ```"),
        (
            "1. x\n   ```\n   @\n   ```",
            "a\nb",
            "1. x\n   ```\n   a\n   b\n   ```",
        ),
        (
            "> - ```\n>   @\n>   ```",
            "a\rb\r\nc",
            "> - ```\n>   a\r>   b\r\n>   c\n>   ```",
        ),
        (">```\n>@\n>```", "a\n b", ">```\n>a\n>  b\n>```"),
        ("> ```\n> @```", "a\n", "> ```\n> a\n> ```"),
    ] {
        assert_eq!(render_escaped(template, &[value]), expected);
    }
}

#[test]
fn blank_lines_get_no_trailing_whitespace() {
    assert_eq!(
        render_escaped("- ```\n  @\n  ```", &["a\n\nb\n"]),
        "- ```\n  a\n\n  b\n\n  ```"
    );
    assert_eq!(
        render_escaped("> ```\n> @\n> ```", &["a\n\nb"]),
        "> ```\n> a\n>\n> b\n> ```"
    );
}

#[test]
fn value_after_the_end_of_the_container_is_unchanged() {
    assert_unchanged("> ```\n> code\n\nText: @", &["a\nb"]);
    assert_unchanged("  ```\n@\n  ```", &["a\nb"]);
}
