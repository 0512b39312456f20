//! Setup errors that `build` reports.

use mcp_prompts::{Argument, Prompt, State, prompt, resource};

use crate::support::*;

struct Db;

fn list_names(_: State<u8>) -> Vec<String> {
    Vec::new()
}

#[prompt]
fn misconfigured(
    #[arg(default = "many", complete = list_names)] _count: u32,
    _db: State<Db>,
) -> &'static str {
    unreachable!("building must not run a handler")
}

#[resource(uri = "docs://{page}")]
fn docs(_name: &str) -> &'static str {
    ""
}

#[resource(uri = "docs://{a}{b}")]
fn ambiguous(_a: &str, _b: &str) -> &'static str {
    ""
}

#[test]
fn build_reports_every_setup_error() {
    let with_duplicate_arguments = Prompt::builder("has space")
        .argument(Argument::new("a"))
        .argument(Argument::new("a"))
        .handler(|_, _| "");
    let error = create_builder([
        MISCONFIGURED,
        with_duplicate_arguments,
        create_echo_prompt("x"),
        create_echo_prompt("x"),
    ])
    .resources([DOCS, AMBIGUOUS])
    .state(1_i8)
    .state(2_i8)
    .page_size(0)
    .build();
    assert_eq!(
        error.unwrap_err().problems(),
        [
            "`.state(..)` was given two values of type `i8`",
            "page_size must be at least 1",
            r#"prompt "misconfigured": `State<core::setup::Db>` is missing; pass an unwrapped value of that type to `.state(..)`"#,
            r#"prompt "misconfigured": the default of "count" is "many", expected a whole number from 0 to 4294967295"#,
            r#"prompt "misconfigured": `State<u8>` is missing; pass an unwrapped value of that type to `.state(..)`"#,
            r#"prompt "has space": "has space" is not a valid name: use 1 to 128 of A-Z, a-z, 0-9, `_`, `.` and `-`"#,
            r#"prompt "has space": two arguments are named "a""#,
            r#"two prompts are named "x""#,
            r#"resource "docs": the URI variable {page} is not a parameter"#,
            r#"resource "docs": the parameter "name" is not in the URI; add {name}"#,
            r#"resource "ambiguous": the URI template "docs://{a}{b}" needs literal text between its variables"#,
        ]
    );
}

#[test]
fn meta_keys_follow_the_specification() {
    let is_valid_key = |key| {
        create_builder([Prompt::builder("p").meta(key, 1).handler(|_, _| "")])
            .build()
            .is_ok()
    };
    assert!(
        ["owner", "com.example/a.b_c-1", "a/", ""]
            .into_iter()
            .all(is_valid_key)
    );
    assert!(
        ![
            "my key",
            "_private",
            "a/b/c",
            "1st.example/a",
            "com..example/a",
            "a-/b"
        ]
        .into_iter()
        .any(is_valid_key)
    );
    assert!(
        create_builder([])
            .extension("audit", mcp_prompts::Meta::new())
            .build()
            .unwrap_err()
            .to_string()
            .contains("prefix")
    );
}

#[test]
fn run_time_changes_are_validated_like_build() {
    let server = build_server([create_echo_prompt("a")]);
    assert_eq!(
        server.add(create_echo_prompt("a")).unwrap_err().to_string(),
        r#"two prompts are named "a""#
    );
    assert_eq!(
        server.replace(MISCONFIGURED).unwrap_err().problems().len(),
        3
    );
    assert_eq!(server.list().len(), 1);
}

#[tokio::test]
async fn errors_convert_to_anyhow_and_boxed_errors() {
    async fn run_with_anyhow() -> anyhow::Result<()> {
        Ok(create_builder([])
            .max_nesting(0)
            .build()?
            .serve_stdio()
            .await?)
    }
    async fn run_with_boxed_error() -> Result<(), Box<dyn std::error::Error>> {
        create_builder([]).build()?.get("x", &[]).await?;
        Ok(())
    }
    assert_eq!(
        run_with_anyhow().await.unwrap_err().to_string(),
        "max_nesting must be from 1 to 250"
    );
    assert_eq!(
        run_with_boxed_error().await.unwrap_err().to_string(),
        r#"Unknown prompt "x""#
    );
}

#[test]
fn default_must_satisfy_the_constraints_of_its_argument() {
    for argument in [
        Argument::new("a").default("long").max_len(3),
        Argument::new("a").default("").non_empty(),
    ] {
        let error = create_builder([Prompt::builder("p").argument(argument).handler(|_, _| "")])
            .build()
            .unwrap_err();
        assert!(error.to_string().contains("the default of"), "{error}");
    }
}

#[test]
fn empty_prefix_leaves_the_name_unchanged() {
    assert_eq!(
        create_builder([])
            .mount("", [create_echo_prompt("a")])
            .build()
            .unwrap()
            .list()[0]
            .name,
        "a"
    );
}

#[tokio::test]
async fn scope_rule_matches_a_tag_in_any_case() {
    for (tag, rule) in [("Admin", "admin"), ("admin", "ADMIN"), ("ΟΔΟΣ", "οδος")] {
        let prompt = Prompt::builder("p").tag(tag).handler(|_, _| "");
        let server = create_builder([prompt])
            .require_scope(rule, "all")
            .build()
            .unwrap();
        let listing = mcp_prompts::TestClient::new(&server).list().await.unwrap();
        assert!(listing.is_empty(), "{tag}");
    }
}
