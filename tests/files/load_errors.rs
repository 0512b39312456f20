//! An invalid file fails to load with an error that gives the location and the cause.

use mcp_prompts::{Prompt, Server};

use crate::support::{TestDirectory, build_template_file, get_text, list_names};

#[track_caller]
fn assert_load_error(file: &str, expected: &str) {
    let error = Prompt::from_markdown("p.md", file).unwrap_err().to_string();
    assert!(error.starts_with(expected), "{error}");
}

#[test]
fn front_matter_errors_give_line_and_cause() {
    for (front_matter, expected) in [
        (
            "arguments:\n- name: a\n  requird: true",
            r#"p.md:4: unknown key "requird" (did you mean "required"?)"#,
        ),
        (
            "argumnets:\n- name: a",
            r#"p.md:2: unknown key "argumnets" (did you mean "arguments"?)"#,
        ),
        (
            "arguments:\n- name: a\n  type: int",
            r#"p.md:4: unknown value "int" (did you mean "integer"?)"#,
        ),
        (
            "arguments:\n- name: a\n- name: a",
            "p.md:4: two arguments are named",
        ),
        (
            "arguments:\n- name: a\n  name: b",
            r#"p.md:4: duplicate key "name""#,
        ),
        (
            "arguments:\n- description: a",
            "p.md:3: argument definition has no",
        ),
        (
            "arguments:\n- name: file-name",
            r#"p.md:3: "file-name" is not a valid variable name"#,
        ),
        (
            "arguments:\n- name: a\n  type: integer\n  default: x",
            r#"p.md:5: the default "x" is not of type integer"#,
        ),
        (
            "arguments:\n- name: a\n  choices: [low]\n  default: lov",
            r#"p.md:5: the default "lov" is not among"#,
        ),
        (
            "arguments:\n- name: a\n  required: true\n  default: x",
            "p.md:4: an argument with a default",
        ),
        (
            "arguments:\n- name: a\n  description: x: y",
            r#"p.md:4: "arguments" is not valid YAML"#,
        ),
        (
            "arguments:\n  a: b",
            r#"p.md:2: "arguments" must be a list"#,
        ),
        (
            "arguments: [&a {name: a}, *a]",
            r#"p.md:2: "arguments" is not valid YAML: aliases"#,
        ),
        (
            "name: Two words\narguments: []",
            r#"p.md:2: "Two words" is not a valid name"#,
        ),
        (
            "tags:\n- git\n  - admin",
            r#"p.md:2: "tags" must be a list"#,
        ),
        ("arguments:\n- name:a", "p.md:2: put a space after"),
        (
            "description: A\n\n# Rules\nBe brief.\n",
            "p.md:5: the front matter has no closing `---` line before this",
        ),
        ("tags: [admin", "p.md:3: \"tags\" is not valid YAML"),
    ] {
        assert_load_error(&format!("---\n{front_matter}\n---\nText"), expected);
    }
    assert_load_error(
        "---\ndescription: x\nText",
        "p.md:1: the front matter has no closing",
    );
    assert_load_error(
        "---\ndescription: x\n---\n",
        "p.md: file has no prompt text",
    );
}

#[test]
fn template_errors_give_line_and_cause() {
    for (line, expected) in [
        (
            "{{ topc }}",
            r#"unknown variable "topc" (did you mean "topic"?)"#,
        ),
        (
            "{% if false %}{{ other }}{% endif %}",
            r#"unknown variable "other""#,
        ),
        (
            "{% for item in topic %}{% endfor %}{{ item }}",
            r#"the variable "item" has no value here"#,
        ),
        (
            "{% for item in topic %}{% set last = item %}{% endfor %}{{ last }}",
            r#"the variable "last" has no"#,
        ),
        (
            "{% for item in topic %}{% else %}{{ loop.index }}{% endfor %}",
            r#"the variable "loop" has no"#,
        ),
        (
            "{% with a = 1 %}{% endwith %}{{ a }}",
            r#"the variable "a" has no"#,
        ),
        ("{{ a }}{% set a = 1 %}", r#"the variable "a" has no"#),
        (
            "{% for a in topic %}{% with b = a %}{% break %}{% endwith %}{% endfor %}",
            "`break` cannot leave a `with`",
        ),
        (
            "{% for a in topic %}{% with %}{% if a %}{% continue %}{% endif %}{% endwith %}{% endfor %}",
            "`continue` cannot",
        ),
        (
            "{% for a in topic %}{% else %}{% break %}{% endfor %}",
            "`break` is outside a loop",
        ),
        ("{{ topic | shout }}", r#"unknown filter "shout""#),
        ("{{ topic is loud }}", r#"unknown test "loud""#),
        ("{{ topic.upper() }}", r#"unknown method "upper""#),
        (
            "{{ embd('a') }}",
            r#"unknown function "embd" (did you mean "embed"?)"#,
        ),
        ("{{ turn('system') }}", r#"unknown role "system""#),
        ("{{ turn(topic) }}", "write this alone in its braces"),
        ("{{ embed(topic) }}", "the path must be text in quotes"),
        (
            "{{ file_text('a/' ~ topic) }}",
            "the path must be text in quotes",
        ),
        (
            "{% include 'a' ~ topic %}",
            "the path must be text in quotes",
        ),
        (
            "{% include '_a.md' %}",
            r#"cannot use "_a.md": only a prompt loaded from a directory"#,
        ),
        (
            "{% set a %}{{ topic }}{% endset %}",
            r#"unknown statement "endset""#,
        ),
        ("{{ topic | tojson(topic) }}", "the indent of `tojson`"),
        (
            "{% filter upper %}a{% endfilter %}",
            r#"unknown statement "filter""#,
        ),
        ("{{ topic + }}", "syntax error"),
        (
            "{{\u{a0}topic }}",
            "syntax error: unexpected character; the line has no-break spaces",
        ),
    ] {
        assert_load_error(
            &build_template_file("{name: topic}", &format!("First\n{line}\nLast")),
            &format!("p.md:5: {expected}"),
        );
    }
}

#[tokio::test]
async fn partial_shares_the_scope_of_its_include_statement() {
    let for_loop = "{% for item in [1, 2] if item > 1 %}{% include '_item.md' %}{% endfor %}";
    let directory = TestDirectory::new(&[
        (
            "inside.md",
            &build_template_file(
                "",
                &format!("{{% include '_set.md' %}}{for_loop} {{{{ mark }}}}"),
            ),
        ),
        (
            "outside.md",
            &build_template_file(
                "",
                &format!("{{% include '_set.md' %}}{for_loop}{{% include '_item.md' %}}"),
            ),
        ),
        ("_set.md", "{% if true %}{% set mark = '#' %}{% endif %}"),
        ("_item.md", "{{ mark }}{{ item }}"),
    ]);
    let server = directory.start_server();
    assert_eq!(
        (list_names(&server), get_text(&server, "inside", &[]).await),
        (vec!["inside".into()], "#2 #".into())
    );
    directory.assert_logged(&[
        "_item.md:1: the variable",
        "item",
        "has no value here",
        "outside.md",
    ]);
}

#[test]
fn include_depth_limit_applies_to_cached_partials() {
    let directory = TestDirectory::new(&[("_0.md", "Text")]);
    let include = |level| format!("{{% include '_{level}.md' %}}");
    (1..=10).for_each(|level| directory.write_file(&format!("_{level}.md"), include(level - 1)));
    directory.write_file(
        "ten.md",
        build_template_file("", &String::from_iter((0..10).map(include))),
    );
    directory.write_file(
        "eleven.md",
        build_template_file("", &String::from_iter((0..11).map(include))),
    );
    assert_eq!(list_names(&directory.start_server()), ["ten"]);
    directory.assert_logged(&["partials nest more than 10 deep"]);
}

#[test]
fn partial_errors_give_line_and_cause() {
    let include = |partial: &str| {
        build_template_file("{name: topic}", &format!("{{% include '{partial}' %}}"))
    };
    let directory = TestDirectory::new(&[
        ("typo.md", &include("_typo.md")),
        ("_typo.md", "One\n{{ topik }}"),
        ("cycle.md", &include("_cycle.md")),
        ("_cycle.md", "{% include '_cycle.md' %}"),
        ("missing.md", &include("_missing.md")),
        ("whole.md", &include("good.md")),
        ("good.md", "---\ndescription: A.\n---\nGood"),
    ]);
    assert_eq!(list_names(&directory.start_server()), ["good"]);
    directory.assert_logged(&["whole.md:4: cannot use", "it has front matter"]);
    directory.assert_logged(&["_typo.md:2: unknown variable", "did you mean"]);
    directory.assert_logged(&["_cycle.md:1:", "include itself"]);
    directory.assert_logged(&[
        "missing.md:4: cannot use",
        "relative to the prompt directory",
    ]);
}

#[test]
fn oversized_input_is_rejected_without_stack_overflow() {
    let repeat_count = 20_000;
    for body in [
        format!("{{{{ {}1 }}}}", "1+".repeat(repeat_count)),
        format!("{{{{ {}1 }}}}", "not ".repeat(repeat_count)),
        format!("{{{{ {}1 }}}}", "(".repeat(250)),
        format!("{{% if 1 %}}{}", "{% elif 1 %}".repeat(repeat_count)),
        format!(
            "{{% if 1 %}}{}{{{{ {}",
            "{% elif 1 %}".repeat(60),
            "[".repeat(250)
        ),
        "{% if 1 %}".repeat(repeat_count),
        "x".repeat(2 << 20),
    ] {
        assert_load_error(&build_template_file("", &body), "p.md");
    }
    assert_load_error(
        &build_template_file(&format!("{{name: {}", "[".repeat(repeat_count)), "Text"),
        "p.md:2",
    );
    assert_load_error(
        &build_template_file(&"a,".repeat(repeat_count), "Text"),
        "p.md:2: file exceeds the limit of 100 arguments",
    );
}

#[tokio::test]
async fn mutated_files_render_or_fail_to_load() {
    let samples = [
        include_str!("../../examples/prompts/git/commit.md"),
        include_str!("../../examples/prompts/git/clean.md"),
        include_str!("../../examples/prompts/explain.prompt.md"),
    ];
    let fragments = [
        "é",
        "\n",
        "---\n",
        "{{",
        "}}",
        "{%",
        "$",
        "\\",
        ":",
        "[",
        "'",
        "- ",
        "\u{a0}",
        "$ARGUMENTS[",
        "🙂",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut loaded_count = 0;
    for round in 0..3000 {
        let mut file = samples[round % samples.len()].to_owned();
        for _ in 0..random.usize(1..4) {
            let start = file.floor_char_boundary(random.usize(..file.len()));
            let end = file.floor_char_boundary(start + random.usize(..8));
            file.replace_range(start..end, fragments[random.usize(..fragments.len())]);
        }
        match Prompt::from_markdown("p.prompt.md", &file) {
            Ok(prompt) => {
                let server = Server::builder("test", "1.0.0")
                    .prompts([prompt])
                    .build()
                    .expect(&file);
                let info = server.list().remove(0);
                let arguments =
                    Vec::from_iter(info.arguments.iter().map(|argument| (&*argument.name, "1")));
                server.get(&info.name, &arguments).await.expect(&file);
                loaded_count += 1;
            }
            Err(error) => assert!(error.to_string().starts_with("p.prompt.md"), "{error}"),
        }
    }
    assert!((500..2900).contains(&loaded_count), "{loaded_count}");
}
