//! The macros repeat three rules of the runtime, which they cannot call. These tests compare the
//! two implementations of each.

use mcp_prompts::{__private as runtime, Prompt, Server};
use proc_macro2::Span;

use crate::choice::fold_name;
use crate::doc_comment::extract_first_paragraph;
use crate::options::check_name;

#[test]
fn name_rule_matches_the_runtime() {
    let by_character = ('\0'..='\u{ff}').map(|character| format!("a{character}"));
    let by_length = [0, 1, 128, 129].map(|length| "a".repeat(length));
    for name in by_character.chain(by_length) {
        let prompt = Prompt::builder(&name).handler(|_, _| "");
        let runtime_result = Server::builder("test", "1").prompts([prompt]).build();
        let macro_result = check_name(&name, Span::call_site());
        assert_eq!(macro_result.is_ok(), runtime_result.is_ok(), "{name:?}");
    }
}

#[test]
fn duplicate_choice_rule_matches_the_runtime() {
    let mut pairs = Vec::new();
    // The suffix matters because `str::to_lowercase` treats the end of a word differently.
    for character in (char::MIN..=char::MAX).filter(|c| c.is_lowercase() || c.is_uppercase()) {
        for suffix in ["", "a"] {
            let name = format!("a{character}{suffix}");
            pairs.push((name.to_lowercase(), name.clone()));
            pairs.push((name.to_uppercase(), name));
        }
    }
    for separator in ['_', ' ', '.', '\t'] {
        pairs.push((format!("a{separator}b"), "a-b".into()));
    }
    for (input, name) in pairs {
        let is_duplicate = fold_name(&input) == fold_name(&name);
        let names = vec![&*name.leak()].leak();
        let is_match = runtime::parse_choice::<()>(&input, names, &[]).is_ok();
        assert_eq!(is_duplicate, is_match, "{input:?} and {names:?}");
    }
}

#[test]
fn first_paragraph_rule_matches_the_runtime() {
    for text in [
        "",
        " a",
        "\n \n a \n  b\n\t\nc",
        "a\r\nb\r\n\r\nc",
        "* a\n* b",
    ] {
        let lines = Vec::from_iter(text.split('\n').map(String::from));
        let expected = runtime::extract_first_paragraph(text);
        assert_eq!(extract_first_paragraph(&lines), expected, "{text:?}");
    }
}
