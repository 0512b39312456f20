//! Escaping of the values that prompt files print.

use mcp_prompts::{Message, text};

use crate::support::{TestDirectory, build_template_file, render_file};

#[tokio::test]
async fn containers_code_spans_and_json_match_the_text_macro() {
    let v = "a`\"\n  b\r```";
    let expected = text!("> - ```\n>   {v}\n>   ```\n\n`{v}`\n\n```json\n\"{v}\"\n```");
    assert!(
        expected.contains(">     b\r>   ```\n>   ````"),
        "{expected}"
    );
    let body = "> - ```\n>   @\n>   ```\n\n`@`\n\n```json\n\"@\"\n```";
    let template_file = build_template_file("{name: v}", &body.replace('@', "{{ v }}"));
    assert_eq!(render_file(&template_file, &[("v", v)]).await, expected);
    let command_file = body.replace('@', "$ARGUMENTS");
    assert_eq!(
        render_file(&command_file, &[("arguments", v)]).await,
        expected
    );
}

#[tokio::test]
async fn value_that_the_template_indents_is_not_indented_again() {
    let in_list = "- ```\n  a:\n      b\n\n  c\n  ```";
    for (body, expected) in [
        ("- ```\n  {{ v }}\n  ```", in_list),
        ("- ```\n  {{ v | indent(2) }}\n  ```", in_list),
        (
            "- ```\n  {{ v | indent(1) | trim }}\n  ```",
            "- ```\n  a:\n     b\n\n  c\n  ```",
        ),
        ("- ```\n{{ v | indent(2, true) }}\n  ```", in_list),
        (
            "{% set w = v | indent(2) %}\n- ```\n  {{ w }}\n  ```",
            in_list,
        ),
        (
            "- ```\n  {{ v | indent(3) }}\n  ```",
            "- ```\n  a:\n       b\n\n   c\n  ```",
        ),
        (
            "> ```\n> {{ v | replace('\\n', '\\n> ') }}\n> ```",
            "> ```\n> a:\n>     b\n> \n> c\n> ```",
        ),
    ] {
        let file = build_template_file("{name: v}", body);
        assert_eq!(
            render_file(&file, &[("v", "a:\n    b\n\nc")]).await,
            expected,
            "{body}"
        );
    }
    // The `indent` filter does not treat CR as a line break.
    let file = build_template_file("{name: v}", "- ```\n  {{ v | indent(2) }}\n  ```");
    assert_eq!(
        render_file(&file, &[("v", "a\rb")]).await,
        "- ```\n  a\r  b\n  ```"
    );
}

#[tokio::test]
async fn json_escaping_does_not_move_an_embedded_file() {
    let body = "```json\n\"{{ v }}\"\n```\n{{ embed('_a.txt') }}\n{{ v }}";
    let file = build_template_file("{name: v}", body);
    let directory = TestDirectory::new(&[("_a.txt", "a"), ("p.md", &file)]);
    let reply = directory
        .start_server()
        .get("p", &[("v", "\0")])
        .await
        .unwrap();
    let texts = Vec::from_iter(reply.messages.iter().map(Message::text));
    assert_eq!(texts, [Some("```json\n\"\\u0000\"\n```"), None, Some("\0")]);
}

#[tokio::test]
async fn number_prints_with_the_digits_that_were_sent() {
    let body = "{{ n }} {{ 'v' ~ n }} {{ n | default(0) }} {{ n if n else 0 }} {{ n | string }} \
                {{ n | tojson }} {% set m = n %}{{ m }}";
    let file = build_template_file("{name: n, type: number}", body);
    for digits in [
        "1.10",
        "9007199254740993",
        "2.0",
        "1e3",
        "123456789012345678901234567890.5",
    ] {
        let expected = "@ v@ @ @ @ @ @".replace('@', digits);
        assert_eq!(render_file(&file, &[("n", digits)]).await, expected);
    }
}

#[tokio::test]
async fn number_works_in_arithmetic_and_comparisons() {
    for (body, digits, expected) in [
        (
            "{{ n * 2 }} {{ n == 1.1 }} {{ n > 1 }} {{ -n }}",
            "1.10",
            "2.2 true true -1.1",
        ),
        ("{{ n + 1 }} {{ range(n) }}", "2.0", "3 0, 1"),
        ("{{ n + 1 }}", "9007199254740993", "9007199254740994"),
        ("{% set n = n * 2 %}{{ n }}", "1.10", "2.2"),
        ("{{ n or 'zero' }} {{ n }}", "0.0", "zero 0.0"),
        ("{{ n }} {{ n | tojson }}", "+.50", "0.50 0.50"),
        ("{{ n | tojson }}", "007.", "7"),
        (
            "[{{ n }}{{ n ~ '' }}] {{ n | default(3) }} {{ n | tojson }}",
            "",
            "[] 3 null",
        ),
    ] {
        let file = build_template_file("{name: n, type: number, required: false}", body);
        assert_eq!(
            render_file(&file, &[("n", digits)]).await,
            expected,
            "{body}"
        );
    }
}
