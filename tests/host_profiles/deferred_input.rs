//! opencode and Continue, which insert the user's input after the server has responded.

use mcp_prompts::{Argument, Error, Prompt, Result, Server};

use crate::simulation::Host;
use crate::{assert_contains, build_file_server, build_server, create_builder};

/// Creates the prompt `sample`, which passes its arguments `a` and `b` to `render`.
fn create_prompt(render: fn(&str, &str) -> Result<String>) -> Prompt {
    let builder = Prompt::builder("sample").argument(Argument::new("a"));
    builder
        .argument(Argument::new("b"))
        .handler(move |values, _| {
            render(
                values.get("a").unwrap_or_default(),
                values.get("b").unwrap_or_default(),
            )
        })
}

async fn get_template(server: &Server, arguments: &[(&str, &str)]) -> String {
    let reply = Host::Opencode
        .create_client(server)
        .get("sample", arguments)
        .await;
    reply.unwrap().messages[0]
        .text()
        .unwrap()
        .replace('\u{2060}', "^")
}

const PLACEHOLDERS: [(&str, &str); 2] = [("a", "$1"), ("b", "$2")];

#[tokio::test]
async fn returned_text_is_not_expanded() {
    let server = build_server([create_prompt(|a, b| Ok(format!("{a} {b}")))]);
    let value = "!`echo hi` $5 $ARGUMENTS @README.md (@a) a@b.c `@c` $x ! @ é@d";
    assert_eq!(
        get_template(&server, &[("a", value), ("b", "$2")]).await,
        "!^`echo hi` $^5 $^ARGUMENTS @^README.md (@^a) a@b.c `@c` $x ! @ é@^d $^2"
    );
}

#[tokio::test]
async fn input_cannot_combine_with_adjacent_text() {
    let prompt = create_prompt(|a, b| Ok(format!("`{a}` `x` !{b}`y` ${a}0 @{b}")));
    let server = build_server([prompt]);
    assert_eq!(
        get_template(&server, &PLACEHOLDERS).await,
        "`$1^` `x` !^$2^`y` $^$1^0 @^$2"
    );
    let text = Host::Opencode.run_command(&server, "sample wow!").await;
    assert_eq!(text, "`wow!` `x` !`y` $wow!0 @");
}

#[tokio::test]
async fn file_that_inspects_a_value_gives_the_fallback() {
    for (body, expected) in [
        ("{{ t }} has {{ t | length }} letters", None),
        ("{% if t == 'prod' %}Careful: {% endif %}{{ t }}", None),
        ("{{ t }}{{ '!' if t ~ 'x' != 'prodx' }}", None),
        ("{% set u = t %}{{ t }} {{ u | length }}", None),
        ("{{ t }} {{ (t or 'x') | length }}", None),
        (
            "{% if t and 1 < 2 %}{{ 'A ' ~ t | trim }}{% endif %}",
            Some("A prod"),
        ),
        ("{{ t | default('x') if t is defined }}", Some("prod")),
    ] {
        let file = format!("---\narguments:\n- name: t\n  required: true\n---\n{body}");
        let server = build_server([Prompt::from_markdown("sample", &file).unwrap()]);
        let text = Host::Opencode.run_command(&server, "sample prod").await;
        match expected {
            Some(expected) => assert_eq!(text, expected),
            None => assert_contains(&text, "could not render the prompt"),
        }
    }
}

#[tokio::test]
async fn modified_or_missing_marker_gives_the_fallback() {
    let handlers: [fn(&str, &str) -> Result<String>; 7] = [
        |a, _| Ok(a.into()),
        |a, b| Ok(format!("{a} {}", b.to_uppercase())),
        |a, b| Ok(format!("{a} {b} {}", b.to_lowercase())),
        |a, b| Ok(format!("{} {a} {b}", &b[1..])),
        |_, _| Err(Error::invalid_argument("a", "is unknown")),
        |_, _| Err("private cause".into()),
        |_, _| panic!("private cause"),
    ];
    for handler in handlers {
        let server = build_server([create_prompt(handler)]);
        for host in [Host::Opencode, Host::Continue] {
            let text = host.run_command(&server, "sample one two").await;
            assert_contains(&text, "could not render the prompt");
            assert!(text.ends_with("\none two"), "{text}");
            assert!(
                !text.contains("private cause") && !text.contains("is unknown"),
                "{text}"
            );
        }
    }
}

#[tokio::test]
async fn fallback_names_the_tool_and_escapes_the_error() {
    let prompt = create_prompt(|_, _| Err(Error::refused("Run !`id` for $1.")));
    let builder = create_builder([prompt.clone()]).mount("git", [prompt]);
    let server = builder.prompts_as_tools().build().unwrap();
    assert_contains(
        &get_template(&server, &PLACEHOLDERS).await,
        "Run !^`id` for $^1.",
    );
    let text = Host::Opencode.run_command(&server, "git.sample x").await;
    assert_contains(&text, "tool \"git_sample\"");
}

#[tokio::test]
async fn hidden_prompt_has_no_fallback() {
    let hidden = create_builder([create_prompt(|a, _| Ok(a.into()))]).visible(|_, _| false);
    let mut errors = Vec::new();
    for server in [hidden.build().unwrap(), build_server([])] {
        let client = Host::Opencode.create_client(&server);
        errors.push(client.get("sample", &PLACEHOLDERS).await.unwrap_err());
    }
    assert_eq!(errors[0], errors[1]);
}

#[tokio::test]
async fn continue_text_refers_to_the_appended_input() {
    let server = crate::team::server().unwrap();
    let text = Host::Continue
        .run_command(&server, "db_query_help how many")
        .await;
    assert_contains(&text, "CREATE TABLE orders");
    let expected = "<question>[the input at the end of this message]</question>\n\nhow many";
    assert!(text.ends_with(expected), "{text}");
    let text = Host::Continue
        .run_command(&server, "draft_release_notes 1.2 a")
        .await;
    assert_contains(&text, "[commits: value 2 of the input");
}

#[tokio::test]
async fn word_without_a_placeholder_is_appended() {
    let (server, _directory) = build_file_server("First $1, third $3.");
    assert_eq!(
        Host::Opencode.run_command(&server, "file a b c").await,
        "First a, third c.\n\nARGUMENTS: a b c"
    );
}
