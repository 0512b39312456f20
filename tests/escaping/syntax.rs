#![deny(warnings, clippy::pedantic)]

use mcp_prompts::text;

macro_rules! assert_like_format {
    ($($input:tt)*) => {
        assert_eq!(text!($($input)*), format!($($input)*))
    };
}

#[test]
#[allow(clippy::uninlined_format_args)]
fn placeholders_match_format() {
    let name = "é";
    let width = 7;
    let ratio = 1.23456;
    let r#type = 255;
    assert_like_format!(
        "{{{name}}} {name:?} {name:>width$} {name:}^5} {type:#06x} {ratio:+.2e} {name }"
    );
    assert_like_format!("{} {1} {} {0} {last}", 1, 2 + 3, last = name.len(),);
    assert_like_format!("{:.*} {} {ratio:.*}", 2, ratio, name, 1);
    assert_like_format!("{1:0$} {1:00$} {1:0w$.p$}", width, ratio, w = 9, p = 1);
    assert_like_format!("{0:p} {0:02x?} {1}", &ratio, &name[2..]);
    assert_like_format!("{name} {type}", name = width == 7, r#type = 1);
    assert_eq!(text!("{{}}"), "{}");
}

#[test]
fn arguments_are_evaluated_once_in_order_and_only_borrowed() {
    let mut numbers = 1..;
    let owned = "kept".to_owned();
    assert_eq!(
        text!(
            "{1} {0} {1} {2}",
            numbers.next().unwrap(),
            numbers.next().unwrap(),
            owned
        ),
        "2 1 2 kept"
    );
    assert_eq!(text!("{}", owned.to_uppercase().as_str()), "KEPT");
}

#[test]
fn value_is_never_expanded_or_dedented() {
    let arg0 = "{text}\n    {{";
    let text = 1;
    assert_eq!(text!("{arg0}{}{text}", 2), "{text}\n    {{21");
}

#[test]
fn escaping_applies_to_the_formatted_value() {
    let language = "rust";
    let code = "CODE";
    let prompt = text!(
        "
        Find the defects in this {language} code, worst first.

        ```{language}
        {code}
        ```
    "
    );
    assert_eq!(
        prompt,
        "Find the defects in this rust code, worst first.\n\n```rust\nCODE\n```"
    );
    assert_eq!(text!("~~~\n{:~<3}\n~~~", ""), "~~~~\n~~~\n~~~~");
    assert_eq!(text!("<a b=\"{code:?}\"/>"), "<a b=\"&quot;CODE&quot;\"/>");
}

#[test]
#[rustfmt::skip]
fn only_source_indentation_is_removed() {
    assert_eq!(text!("  a\n  b\n"), "  a\n  b\n");
    assert_eq!(text!("a
                      b"), "a\nb");
    assert_eq!(text!("
          a\nb
        \tc \
        d

    "), "  a\nb\n\tc d\n");
    assert_eq!(text!("\
        a
          b\
    "), "a\n  b");
    assert_eq!(text!(r#"
        "{}"\n\
    "#, 1), "\"1\"\\n\\");
    assert_eq!(text!("
    "), "");
}

#[test]
fn expansion_is_hygienic() {
    use ::mcp_prompts as renamed;
    #[allow(dead_code)]
    struct String;
    #[allow(dead_code)]
    struct Result;
    mod mcp_prompts {}
    #[allow(unused_macros)]
    macro_rules! format_args {
        () => {};
    }
    macro_rules! wrap {
        ($template:literal, $value:expr) => {{
            let inner = $value;
            renamed::text!("<a>{inner}{}</a>", renamed::text!($template, $value))
        }};
    }
    let outer = "</a>";
    assert_eq!(wrap!("{outer}{}", 1 + 1), "<a>2&lt;/a>2</a>");
    assert_eq!(renamed::text!("plain"), "plain");
}

#[test]
fn result_can_be_held_across_an_await_in_a_send_future() {
    use std::future::ready;
    use std::task::{Context, Poll, Waker};

    fn poll_once<T>(future: impl Future<Output = T> + Send) -> Poll<T> {
        std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop()))
    }
    let name = "a";
    let future = async { ready(text!("<b>{name}{name}{}</b>", ready(1).await)).await };
    assert_eq!(poll_once(future), Poll::Ready("<b>aa1</b>".to_owned()));
}
