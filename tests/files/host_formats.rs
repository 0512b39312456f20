//! The placeholders and file formats of Claude Code, Codex, opencode and Gemini CLI.

use mcp_prompts::Prompt;

use crate::support::{
    TestDirectory, build_template_file, get_text, list_names, load_info, render_file, serve_file,
    wait_until,
};

#[tokio::test]
async fn digit_placeholders_select_words() {
    for (file, expected) in [
        ("Merge $1 into ${2}.", "Merge a into b c."),
        ("$0|$1", "a|b c"),
        ("$ARGUMENTS[0]|$1", "a|b c"),
        ("$1|$3", "a|$3"),
        ("$1 $25 $2.50 $2,000 $2k $$2", "a $25 $2.50 $2,000 $2k $$2"),
        (
            "$1\n```sh\necho $0 $1 $2 \\$1 \\$2\n```",
            "a\n```sh\necho $0 a $2 $1 \\$2\n```",
        ),
        ("`awk '{print \\$0}'` on $1", "`awk '{print $0}'` on a"),
        ("It costs $5.", "It costs $5.\n\nARGUMENTS: a \"b c\""),
    ] {
        let text = render_file(file, &[("arguments", "a \"b c\"")]).await;
        assert_eq!(text, expected, "{file}");
    }
}

#[tokio::test]
async fn argument_hint_declares_named_placeholders() {
    let file = "---\nargument-hint: FROM=<branch> [INTO=<branch>] [UNUSED=<x>]\n---\n\
                Merge $FROM into $INTO in $HOME, not \\$FROM or $FROM_2.";
    let arguments = load_info(file).arguments;
    assert_eq!(
        Vec::from_iter(arguments.iter().map(|item| (&*item.name, item.required))),
        [("FROM", true), ("INTO", false)]
    );
    assert_eq!(
        render_file(file, &[("FROM", "a"), ("INTO", "b")]).await,
        "Merge a into b in $HOME, not $FROM or $FROM_2."
    );
}

#[tokio::test]
async fn input_is_appended_without_a_placeholder() {
    assert_eq!(
        render_file("Sort the imports.\n", &[]).await,
        "Sort the imports."
    );
    assert_eq!(
        render_file("Sort the imports.\n", &[("arguments", "in src")]).await,
        "Sort the imports.\n\nARGUMENTS: in src"
    );
}

#[tokio::test]
async fn toml_commands_are_served() {
    let directory = TestDirectory::new(&[
        (
            "git/log.toml",
            "description = 'Summarize.'\r\nprompt = '''\r\n<a>{{args}}</a> $1 !{git log}\r\n'''",
        ),
        ("plain.toml", "prompt = \"Sort the\\timports.\""),
        ("Cargo.toml", "[package]\nname = 'a'"),
        ("shell.toml", "[prompt]\ncolor = 'red'"),
        ("other.toml", "not TOML"),
    ]);
    let server = directory.start_server();
    assert_eq!(list_names(&server), ["git.log", "plain"]);
    assert_eq!(server.list()[0].description.as_deref(), Some("Summarize."));
    assert_eq!(
        get_text(&server, "git.log", &[("arguments", "</a>")]).await,
        "<a>&lt;/a></a> $1 !{git log}"
    );
    assert_eq!(
        get_text(&server, "plain", &[("arguments", "now")]).await,
        "Sort the\timports.\n\nARGUMENTS: now"
    );
    assert!(!directory.has_logged(&["ERROR"]));
}

#[test]
fn invalid_toml_command_gives_line_and_cause() {
    for (file, expected) in [
        ("a = 1\nprompt = 'unclosed", "p.toml:2: invalid TOML"),
        ("\nprompt = 1", "p.toml:2: \"prompt\" must be a string"),
        (
            &format!("prompt = {}", "[".repeat(20_000)),
            "p.toml:1: invalid TOML",
        ),
    ] {
        let error = Prompt::from_markdown("p.toml", file).unwrap_err();
        assert!(error.to_string().starts_with(expected), "{error}");
    }
}

#[test]
fn toml_command_has_tags() {
    for tags in [
        "tags = ['a', \"b\"]",
        "Tag = 'a, b'",
        "tags = [\n'a',\n'b',\n]",
    ] {
        let server = serve_file("p.toml", &format!("prompt = '''\ntags: c\n'''\n\n{tags}"));
        assert_eq!(server.list()[0].tags, ["a", "b"], "{tags}");
    }
    let directory = TestDirectory::new(&[("p.toml", "prompt = 'Public'")]);
    let server = directory.start_server();
    directory.replace_file("p.toml", "prompt = 'unclosed\n\ntags = ['admin']");
    wait_until(|| server.list().is_empty());
}

#[tokio::test]
async fn front_matter_may_follow_comments() {
    let template = build_template_file("{name: v}", "Hello {{ v }}");
    for comments in ["<!-- a -->\n", "\n<!--\na\n---\n-->\n\n<!-- b --> \n"] {
        let file = format!("{comments}{template}");
        assert_eq!(render_file(&file, &[("v", "you")]).await, "Hello you");
    }
    for file in ["<!-- a -->\nText", "<!-- a --> Text\n---\nb: c\n---\nText"] {
        assert_eq!(render_file(file, &[]).await, file);
    }
}

#[test]
fn fallback_description_is_a_sentence() {
    for prefix in [
        "# Goal\n",
        "**Goal:**\n",
        "## Context\n- Status: !`git status`\n## Your task\n",
        "```sh\nmake all\n```\n",
        "<!--\nfor maintainers\n-->\n<task kind=\"a\">\n",
        "## User Input\n$ARGUMENTS\n",
    ] {
        let info = load_info(&format!("{prefix}Sort the imports.\nThen stop."));
        assert_eq!(info.description.unwrap(), "Sort the imports.", "{prefix}");
    }
    assert_eq!(load_info("# Goal").description.unwrap(), "Goal");
}

#[test]
fn default_is_stated_once() {
    let definition = "{name: n, description: 'Depth. Default: 3', default: 3}";
    let info = load_info(&build_template_file(definition, "{{ n }}"));
    assert_eq!(
        info.arguments[0].full_description().unwrap(),
        "Depth. Default: 3."
    );
}

#[test]
fn handlebars_error_suggests_jinja() {
    for (body, expected) in [
        ("{{#if v}}A{{/if}}", "{% if v %}"),
        ("{{#each v}}A{{/each}}", "{% for item in v %}"),
    ] {
        let file = build_template_file("{name: v}", body);
        let error = Prompt::from_markdown("p.md", &file)
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("p.md:4:"), "{error}");
        assert!(
            error.contains("Handlebars") && error.contains(expected),
            "{error}"
        );
    }
}

#[tokio::test]
async fn digits_in_skills_and_vscode_prompts_need_declared_input() {
    for (path, name) in [("a/SKILL.md", "a"), ("b.prompt.md", "b")] {
        for (text, expected) in [
            ("It costs $0.", "It costs $0.\n\nARGUMENTS: x y"),
            ("---\nargument-hint: <id>\n---\nFix $1.", "Fix x."),
            ("Fix $2 of $ARGUMENTS.", "Fix y of x y."),
        ] {
            let server = serve_file(path, text);
            assert_eq!(
                get_text(&server, name, &[("arguments", "x y")]).await,
                expected
            );
        }
    }
}

#[tokio::test]
async fn input_variable_that_the_text_calls_optional_is_optional() {
    let server = serve_file(
        "p.prompt.md",
        "- `${input:log}` (optional)\n- ${input:goal}",
    );
    assert!(
        get_text(&server, "p", &[("goal", "boot")])
            .await
            .ends_with("- boot")
    );
    assert!(server.get("p", &[]).await.is_err());
}
