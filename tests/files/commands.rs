//! Command files: Markdown in the formats of Claude Code and VS Code.

use crate::support::{get_text, load_info, render_file, serve_file};

#[test]
fn invalid_yaml_front_matter_loads() {
    for hint in [
        "[target] | --all | --dry-run",
        "[target]",
        "<a> [b: c]",
        "\"x\" | \"y\"",
        "@file",
        "{name} [--all]",
    ] {
        let info = load_info(&format!(
            "---\nallowed-tools: Bash(git:*), [\nargument-hint: {hint}\n---\nDo $ARGUMENTS"
        ));
        assert_eq!(info.arguments[0].description.as_deref(), Some(hint));
    }
}

#[test]
fn description_comes_from_front_matter_or_body() {
    for (file, expected) in [
        (
            "---\ndescription: Plan work: goals first\n---\nText",
            "Plan work: goals first",
        ),
        ("---\ndescription: 'It''s quoted'\n---\nText", "It's quoted"),
        (
            "---\ndescription: >\n  Folded\n  lines\nmodel: x\n---\nText",
            "Folded lines",
        ),
        (
            "---\ndescription: One: two\n  three\n---\nText",
            "One: two three",
        ),
        (
            "\n---  \n# a comment\ndescription:tight\n--- \nText",
            "tight",
        ),
        ("# A heading\n\nProse.", "A heading"),
        (
            "---\nmodel: x\n---\n\n<!-- note -->\nFirst line.\nSecond.",
            "First line.",
        ),
        (
            "---\nProse under a rule.\n---\nMore.",
            "Prose under a rule.",
        ),
    ] {
        assert_eq!(
            load_info(file).description.as_deref(),
            Some(expected),
            "{file}"
        );
    }
}

#[test]
fn name_is_title_and_unknown_keys_are_ignored() {
    let info = load_info(
        "---\nname: Fix it\nmodel: big\ntools: ['a', 'b']\nagent: ask\nhooks:\n  name: x\n---\nText",
    );
    assert_eq!(
        (&*info.name, info.title.as_deref(), info.arguments.len()),
        ("p", Some("Fix it"), 1)
    );
    assert_eq!(load_info("# Heading").title, None);
}

#[tokio::test]
async fn non_placeholder_text_is_unchanged() {
    let body = "    ${{ matrix.os }} {% if %} {# costs $40, awk '{print $2}' $HOME ${input:x} \\$10\n\n!`git status` é$";
    assert_eq!(render_file(body, &[]).await, body);
}

#[tokio::test]
async fn arguments_is_one_optional_argument_that_is_never_expanded() {
    let file = "Fix $ARGUMENTS, then \\$ARGUMENTS.";
    let arguments = load_info(file).arguments;
    assert_eq!(
        (arguments.len(), &*arguments[0].name, arguments[0].required),
        (1, "arguments", false)
    );
    assert_eq!(render_file(file, &[]).await, "Fix , then $ARGUMENTS.");
    assert_eq!(
        render_file(file, &[("arguments", "'$ARGUMENTS[0]'")]).await,
        "Fix '$ARGUMENTS[0]', then $ARGUMENTS."
    );
}

#[tokio::test]
async fn positional_arguments_are_split_into_words() {
    for (input, expected) in [
        ("\"hello world\" second", "hello world|second|$ARGUMENTS[2]"),
        (
            "#12 src\\main.rs \"a \\\"b\\\"\"",
            "#12|src\\main.rs|a \"b\"",
        ),
        ("it's late", "it's|late|$ARGUMENTS[2]"),
        ("don't won't users'", "don't|won't|users'"),
        ("'it's late' --note=\"a b\" ''", "it's late|--note=a b|"),
        ("5\" 6\" 'open", "5\"|6\"|'open"),
    ] {
        assert_eq!(
            render_file(
                "$ARGUMENTS[0]|$ARGUMENTS[1]|$ARGUMENTS[2]",
                &[("arguments", input)]
            )
            .await,
            expected
        );
    }
}

#[tokio::test]
async fn declared_names_are_arguments_and_positions() {
    for declaration in ["[issue, branch]", "issue branch", "\n- issue\n- branch"] {
        let file = format!(
            "---\narguments: {declaration}\n---\n$issue on $branch ($ARGUMENTS[1]), $issues {{{{ x }}}}"
        );
        assert_eq!(
            Vec::from_iter(
                load_info(&file)
                    .arguments
                    .into_iter()
                    .map(|argument| argument.name)
            ),
            ["issue", "branch"]
        );
        assert_eq!(
            render_file(&file, &[("issue", "7"), ("branch", "a b")]).await,
            "7 on a b (a b), $issues {{ x }}"
        );
        assert_eq!(
            render_file(&file, &[("issue", "7")]).await,
            "7 on  ($ARGUMENTS[1]), $issues {{ x }}"
        );
    }
    let file = "---\narguments: [issue]\n---\n$ARGUMENTS / $ARGUMENTS[2]";
    assert_eq!(
        render_file(file, &[("issue", "7"), ("arguments", "a b")]).await,
        "7 a b / b"
    );
}

#[tokio::test]
async fn hinted_arguments_without_a_placeholder_are_appended() {
    let file = "---\nargument-hint: [file]\n---\nReview it.\n";
    assert_eq!(
        render_file(file, &[("arguments", "a.rs")]).await,
        "Review it.\n\nARGUMENTS: a.rs"
    );
    assert_eq!(render_file(file, &[]).await, "Review it.");
}

#[tokio::test]
async fn vscode_inputs_declare_arguments() {
    let file = "${input:level|high} ${input:owner} ${input:owner:a hint: ${file}} ${input:level} ${file} ${input:";
    let server = serve_file("p.PROMPT.md", file);
    let arguments = server.list().remove(0).arguments;
    let listed = Vec::from_iter(arguments.iter().map(|argument| {
        (
            &*argument.name,
            argument.required,
            argument.full_description().unwrap(),
        )
    }));
    assert_eq!(
        listed,
        [
            ("owner", true, "a hint: ${file}".into()),
            ("level", false, "Default: high.".into())
        ]
    );
    assert_eq!(
        get_text(&server, "p", &[("owner", "me")]).await,
        "high me me high ${file} ${input:"
    );
}

#[tokio::test]
async fn placeholder_values_are_escaped() {
    assert_eq!(
        render_file("```\n$ARGUMENTS\n```", &[("arguments", "```")]).await,
        "````\n```\n````"
    );
    assert_eq!(
        render_file("<a>$ARGUMENTS</a>", &[("arguments", "</a>")]).await,
        "<a>&lt;/a></a>"
    );
}

#[tokio::test]
async fn prose_between_horizontal_rules_is_body_text() {
    for prose in [
        "Goal: find defects.\nBe brief.",
        "Role: a\n\nReport each as\nseverity: high",
        "目的: 欠陥を探す",
        "Name: A\nYou review.",
        "# Review",
        "# Review\n\nSee this: a\nhttps://example.com",
    ] {
        let file = format!("---\n{prose}\n---\nText");
        assert_eq!(render_file(&file, &[]).await, file);
    }
    for front_matter in [
        "",
        "\n",
        "Author: me\nmodel: x\n",
        "Description: A\n",
        "<!-- generated -->\nx/owner: me\ntags: [a]\n",
        "tools: [\n  a,\n]\n",
        "description: A\n\nMore of it.\nmodel: x\n",
    ] {
        assert_eq!(
            render_file(&format!("---\n{front_matter}---\nText"), &[]).await,
            "Text"
        );
    }
}

#[test]
fn arguments_value_without_names_is_a_hint() {
    for hint in [
        "<file> [options]",
        "[file] [--flag]",
        "[--all]",
        "Optional: the number",
        "the file to review",
        "<name: a branch>",
        "{file}",
    ] {
        let arguments = load_info(&format!("---\narguments: {hint}\n---\nDo $ARGUMENTS")).arguments;
        let listed = Vec::from_iter(
            arguments
                .iter()
                .map(|argument| (&*argument.name, argument.description.as_deref())),
        );
        assert_eq!(listed, [("arguments", Some(hint))]);
    }
}
