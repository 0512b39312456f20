//! Unusual but valid Rust syntax.

use mcp_prompts::{Prompt, Server, State, prompt, text};

type OptionalText<'a> = Option<&'a str>;
type SharedCount = State<u8>;

/// Raw identifiers, aliases, `mut` and lifetimes.
#[prompt]
#[must_use]
pub fn r#match<'a>(
    r#type: &'a str,
    alias: OptionalText<'a>,
    mut count: u8,
    shared: SharedCount,
) -> String {
    count += *shared;
    text!("{} {alias:?} {count}", r#type)
}

#[prompt]
fn topic(
    topic: &str,
    parameters: &str,
    this: &str,
    #[arg(default = get_value())] value: u8,
) -> String {
    text!("{topic} {parameters} {this} {value}")
}

fn get_value() -> u8 {
    4
}

#[prompt]
#[cfg(any())]
fn never() -> NoSuchType {}

#[cfg(any())]
#[prompt]
fn never() -> NoSuchType {}

macro_rules! reviewer {
    ($name:ident, $language:literal, $code:ident: $type:ty, $default:expr) => {
        #[doc = concat!("Review ", $language, ".")]
        ///
        /// Not this.
        #[prompt(title = $language)]
        fn $name($code: $type, #[arg(default = $default)] depth: u8) -> String {
            text!("{} {} {depth}", $language, $code)
        }
    };
}
reviewer!(review_go, "Go", source: &str, 3);

/** A block comment
 * on two lines.
 */
#[prompt]
const fn block() -> &'static str {
    "block"
}

mod shadowed {
    #![allow(dead_code, non_camel_case_types)]

    use ::mcp_prompts as renamed;

    mod mcp_prompts {}
    mod core {}
    mod std {}
    struct String;
    struct Vec;
    struct Option;
    struct Ok;
    struct Some;
    struct str;
    type Result<T> = ::std::result::Result<T, ::std::fmt::Error>;

    #[derive(renamed::Choice, Clone, Copy)]
    #[choice(crate = renamed, rename_all = "SCREAMING_SNAKE_CASE")]
    pub enum Level {
        Err,
        NotSet,
    }

    #[derive(renamed::Form)]
    #[form(crate = "renamed")]
    struct Details {
        r#type: Level,
    }

    #[renamed::prompt(crate = renamed, name = "own-types")]
    pub async fn own_types(
        #[arg(default = Level::NotSet)] level: Level,
    ) -> Result<::std::string::String> {
        ::std::future::ready(Result::Ok(renamed::text!("<level>{level}</level>"))).await
    }
}

async fn render_prompt(prompt: Prompt, arguments: &[(&str, &str)]) -> String {
    let server = Server::builder("test", "1")
        .state(2_u8)
        .prompts([prompt])
        .build()
        .unwrap();
    server
        .get(&server.list()[0].name, arguments)
        .await
        .unwrap()
        .messages[0]
        .text()
        .unwrap()
        .into()
}

#[tokio::test]
async fn unusual_signatures_are_served() {
    assert_eq!(
        render_prompt(MATCH, &[("type", "t"), ("count", "1")]).await,
        "t None 3"
    );
    assert_eq!(
        render_prompt(TOPIC, &[("topic", "a"), ("parameters", "b"), ("this", "c")]).await,
        "a b c 4"
    );
    assert_eq!(render_prompt(REVIEW_GO, &[("source", "s")]).await, "Go s 3");
    assert_eq!(
        render_prompt(shadowed::OWN_TYPES, &[]).await,
        "<level>NOT_SET</level>"
    );
}

#[test]
fn names_and_descriptions_come_from_the_source() {
    let listed = Server::builder("test", "1")
        .state(2_u8)
        .prompts([BLOCK, MATCH, REVIEW_GO])
        .build()
        .unwrap()
        .list();
    let descriptions: Vec<_> = listed
        .iter()
        .map(|info| format!("{}: {}", info.name, info.description.as_ref().unwrap()))
        .collect();
    assert_eq!(
        descriptions,
        [
            "block: A block comment on two lines.",
            "match: Raw identifiers, aliases, `mut` and lifetimes.",
            "review_go: Review Go."
        ]
    );
    assert_eq!(
        listed[2].arguments[1].full_description().unwrap(),
        "Default: 3."
    );
}
