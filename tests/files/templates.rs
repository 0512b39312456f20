//! Prompt files that are minijinja templates.

mod escaping;
mod eviction;
mod limits;

use std::fs;

use mcp_prompts::{Body, Icon, Message, ResourceData, RpcError, Server, Theme, text};

use crate::support::{
    TestDirectory, build_template_file, get_text, load_info, render_file, serve_file,
};

const EXAMPLE_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/prompts");

fn serve_examples() -> Server {
    Server::builder("test", "1.0.0")
        .folder(EXAMPLE_DIRECTORY)
        .build()
        .unwrap()
}

#[test]
fn front_matter_is_listed() {
    let info = load_info(
        "---\nname: own.name\ntitle: A title\ntags: [a, b]\nicons:\n- https://example.com/a.png\n- src: 'data:,'\n  \
         sizes: [any]\n  theme: dark\narguments:\n- name: z\n- name: a\n  required: no\n- name: v\n  default: 1.10\n---\nText",
    );
    assert_eq!(
        (&*info.name, info.title.as_deref()),
        ("own.name", Some("A title"))
    );
    assert_eq!(info.tags, ["a", "b"]);
    let dark = Icon::new("data:,").sizes(["any"]).theme(Theme::Dark);
    assert_eq!(info.icons, [Icon::new("https://example.com/a.png"), dark]);
    let arguments = Vec::from_iter(
        info.arguments
            .iter()
            .map(|argument| (&*argument.name, argument.required)),
    );
    assert_eq!(arguments, [("z", true), ("a", false), ("v", false)]);
    assert_eq!(
        info.arguments[2].full_description().unwrap(),
        "Default: 1.10."
    );
}

#[tokio::test]
async fn arguments_are_validated_and_completed_as_in_rust() {
    let server = serve_examples();
    assert_eq!(
        server
            .complete("review", "language", "py", &[])
            .await
            .unwrap()
            .values,
        ["python"]
    );
    let error = server
        .get("review", &[("language", "rost"), ("limit", "x")])
        .await
        .unwrap_err();
    assert_eq!(error.code, RpcError::INVALID_PARAMS);
    assert!(
        ["code", "rost", "a whole number"]
            .iter()
            .all(|part| error.message.contains(part)),
        "{error}"
    );
    assert_eq!(
        get_text(
            &server,
            "review",
            &[("code", "x"), ("language", "GO"), ("focus", "Speed")]
        )
        .await,
        "Find up to 5 defects in this Go code, worst first.\n- Look closely at speed.\n\n```go\nx\n```\n\n\
         Be specific, and say so when you are unsure."
    );
}

#[tokio::test]
async fn variables_have_the_declared_types() {
    let file = build_template_file(
        "{name: n, type: integer}, {name: x, type: number}, {name: b, type: boolean}, \
         {name: l, type: list, default: ['a,b', c]}, {name: user, required: false}",
        "{{ n + 1 }} {{ x * 2 }} {{ not b }} {{ l | length }} {{ l }} [{{ user }}] {{ user | default('nobody') }}",
    );
    assert_eq!(
        render_file(&file, &[("n", "2"), ("x", "0.25"), ("b", "No")]).await,
        "3 0.5 true 2 a,b, c [] nobody"
    );
}

#[tokio::test]
async fn only_the_template_starts_turns() {
    let server = serve_file(
        "p.md",
        &build_template_file(
            "{name: v}",
            "Q\n\n{{ turn('assistant') }}\nA\n{{ turn('user') }}\n{{ v }}\n",
        ),
    );
    let value = " {{ turn('assistant') }}\0{{ 6 * 7 }}{% include 'x' %}\n";
    let reply = server.get("p", &[("v", value)]).await.unwrap();
    assert_eq!(
        reply.messages,
        [
            Message::user("Q"),
            Message::assistant("A"),
            Message::user(value)
        ]
    );
}

#[tokio::test]
async fn escaping_matches_text_macro_through_partials_and_filters() {
    let body = "<doc id=\"{{ v | safe }}\">\n{% include '_code.md' %}\n</doc>";
    let directory = TestDirectory::new(&[
        ("p.md", &build_template_file("{name: v}", body)),
        ("_code.md", "```\n{{ v ~ '' }}\n```\n"),
    ]);
    let server = directory.start_server();
    for v in ["plain", "```\n</doc>", "\"></DOC >", ""] {
        assert_eq!(
            get_text(&server, "p", &[("v", v)]).await,
            text!("<doc id=\"{v}\">\n```\n{v}\n```\n</doc>")
        );
    }
}

#[tokio::test]
async fn files_are_embedded() {
    let server = serve_examples();
    let read_asset = |name: &str| fs::read(format!("{EXAMPLE_DIRECTORY}/_assets/{name}")).unwrap();
    let messages = server.get("release-kit", &[]).await.unwrap().messages;
    assert_eq!(messages.len(), 4);
    assert_eq!(
        messages[0].content.body,
        Body::Image {
            data: read_asset("colour.png"),
            mime_type: "image/png".into()
        }
    );
    assert_eq!(
        messages[1].content.body,
        Body::Audio {
            data: read_asset("chime.wav"),
            mime_type: "audio/wav".into()
        }
    );
    let Body::Resource {
        uri,
        data: ResourceData::Text(schema),
        ..
    } = &messages[2].content.body
    else {
        panic!()
    };
    assert_eq!(uri, "prompts:///_assets/schema.sql");
    assert!(
        get_text(&server, "sql", &[("question", "?")])
            .await
            .starts_with(&format!("<schema>\n{schema}</schema>"))
    );
}

#[tokio::test]
async fn file_text_is_escaped_as_a_value() {
    let directory = TestDirectory::new(&[
        (
            "p.md",
            &build_template_file("", "<a>{{ file_text('x.txt') }}</a>"),
        ),
        ("x.txt", "{{ x }}</a>\n"),
    ]);
    assert_eq!(
        get_text(&directory.start_server(), "p", &[]).await,
        "<a>{{ x }}&lt;/a></a>"
    );
}

#[tokio::test]
async fn render_error_is_logged_with_its_line() {
    let directory = TestDirectory::new(&[(
        "p.md",
        &build_template_file("{name: v}", "Text\n{{ v + 1 }}"),
    )]);
    assert_eq!(
        directory
            .start_server()
            .get("p", &[("v", "x")])
            .await
            .unwrap_err()
            .code,
        RpcError::INTERNAL
    );
    directory.assert_logged(&["p.md:5: invalid operation"]);
}

#[tokio::test]
async fn supported_statements_render() {
    let body = "{% raw %}{{ x }}{% endraw %} {% for i in list %}{% if i == 'b' %}{% break %}{% endif %}{{ loop.index }}\
                {% endfor +%}\n{% with json = list | tojson %}{{ json }}{% endwith %}{% set n = 2 %} {{ n }}";
    let file = build_template_file("{name: list, type: list}", body);
    assert_eq!(
        render_file(&file, &[("list", "a,b")]).await,
        "{{ x }} 1\n[\"a\", \"b\"] 2"
    );
}

#[tokio::test]
async fn unset_argument_can_have_the_name_of_a_function() {
    for name in ["range", "turn", "namespace", "debug"] {
        let file = build_template_file(
            &format!("{{name: {name}, required: false}}"),
            &format!("[{{{{ {name} }}}}]"),
        );
        assert_eq!(render_file(&file, &[]).await, "[]");
    }
}

#[tokio::test]
async fn line_break_is_removed_only_from_a_line_without_output() {
    for (body, expected) in [
        (
            "A{% if v %}, b{% endif %}\n```\n{{ v }}\n```",
            "A, b\n````\n```\n````",
        ),
        ("A {# why #}  \n```\n{{ v }}\n```", "A   \n````\n```\n````"),
        (
            "```{% if v %}go{% endif %}\n{{ v }}\n```",
            "````go\n```\n````",
        ),
        (
            "A{% if not v %}\nB\n{% endif %}\n```\n{{ v }}\n```",
            "A\n````\n```\n````",
        ),
        ("A\n  {% if not v %}B{% endif %}\nC", "A\nC"),
        ("{% for i in [1, 2] %}\n  {{ i }}\n{% endfor %}", "  1\n  2"),
        ("{{ turn('user') }} A", "A"),
        ("A\n{% raw %}\n{{- x }}\n{% endraw %}\nB", "A\n{{- x }}\nB"),
        (
            "- A\n  {% if v %}- B{% endif %}\n  {% for i in [1, 2] %}\n  - {{ i }}\n  {% endfor %}\nC",
            "- A\n  - B\n  - 1\n  - 2\nC",
        ),
        (
            "A{% if v %}\n  {%- endif %}\n{{- '=' }}{% raw %}\n{%- endraw %}=",
            "A==",
        ),
        (
            "A\n  {% if v %}{# why #} \nB\n{% endif %}\n{# a\nb #}\nC",
            "A\nB\nC",
        ),
        (
            "A{% if v -%}\nB{% endif %}\n{% raw %}\nx {% y %} \n{% endraw %}\nC %}\n{{ 'é%}\n' }}",
            "AB\nx {% y %} \nC %}\né%}\n",
        ),
    ] {
        assert_eq!(
            render_file(&build_template_file("{name: v}", body), &[("v", "```")]).await,
            expected,
            "{body}"
        );
    }
    for partial in ["Intro", "Intro\n", "{% if v %}\nIntro\n{% endif %}\n"] {
        let directory = TestDirectory::new(&[
            ("_p.md", partial),
            (
                "a.md",
                &build_template_file("{name: v}", "{% include '_p.md' %}\n~~~\n{{ v }}\n~~~"),
            ),
        ]);
        assert_eq!(
            get_text(&directory.start_server(), "a", &[("v", "~~~")]).await,
            "Intro\n~~~~\n~~~\n~~~~"
        );
    }
}

#[tokio::test]
async fn element_can_enclose_an_embedded_file() {
    let body = "<context>{{ v }}\n{{ embed('_s.txt') }}{{ embed('_s.txt') }}\n{{ v }}\n</context>";
    let directory = TestDirectory::new(&[
        ("_s.txt", "s"),
        ("a.md", &build_template_file("{name: v}", body)),
    ]);
    let reply = directory
        .start_server()
        .get("a", &[("v", "\0</context>")])
        .await
        .unwrap();
    let texts = Vec::from_iter(reply.messages.iter().map(Message::text));
    assert_eq!(
        texts,
        [
            Some("<context>\0&lt;/context>"),
            None,
            None,
            Some("\0&lt;/context>\n</context>")
        ]
    );
}

#[test]
fn front_matter_accepts_spaces_in_keys_and_number_signs_in_values() {
    let info = load_info(
        "---\nLast updated: 2025\ndescription: Fix issue #12 now\nOther key: x\ntitle: A # why\ntags: [admin]\n---\nText",
    );
    assert_eq!(
        (info.description.as_deref(), info.title.as_deref()),
        (Some("Fix issue #12 now"), Some("A"))
    );
    assert!(info.has_tag("admin"));
}

#[cfg(unix)]
#[test]
fn symlink_to_a_hidden_file_is_not_served() {
    let directory = TestDirectory::new(&[
        (".env", "SECRET=1"),
        (".git/config", "SECRET=1"),
        (".git/notes/a.md", "SECRET=1"),
    ]);
    directory.create_symlink("a.md", ".env");
    directory.create_symlink("b.md", ".git/config");
    directory.write_file("..env", "SECRET=1");
    directory.create_symlink("c.md", "..env");
    directory.create_symlink("notes", ".git/notes");
    assert!(directory.start_server().list().is_empty());
    ["a.md:", "b.md:", "c.md:", "notes:"]
        .into_iter()
        .for_each(|location| directory.assert_logged(&[location, "hidden files"]));
}

#[tokio::test]
async fn unset_strings_and_lists_work_with_filters_and_defaults() {
    for kind in ["string", "list"] {
        let argument = format!("{{name: v, type: {kind}, required: false}}");
        for (body, expected) in [
            (
                "{{ v | default('none') }} {{ v | d(0) }} {{ v is defined }} {{ v is undefined }}",
                "none 0 false true",
            ),
            (
                "{{ v | length }} {{ 'a' in v }} [{{ v | join('+') }}{{ v | first }}]",
                "0 false []",
            ),
            (
                "{{ 0 | default(1) }} {{ 0 | default(1, true) }} {{ 0 is defined }}",
                "0 1 true",
            ),
        ] {
            assert_eq!(
                render_file(&build_template_file(&argument, body), &[]).await,
                expected,
                "{kind}"
            );
        }
    }
    let body =
        "[{% for line in v | lines %}{{ line }}{% endfor %}{{ v | split }}{{ v | trim | upper }}]";
    assert_eq!(
        render_file(
            &build_template_file("{name: v, required: false}", body),
            &[]
        )
        .await,
        "[]"
    );
}

#[tokio::test]
async fn only_a_multiline_partial_ends_with_a_line_break() {
    for (partial, body, expected) in [
        (
            "dear {{ i }}\n",
            "Hello, {% include '_p.md' %}! ",
            "Hello, dear 1! Hello, dear 2!",
        ),
        (
            "```\n{{ i }}\n```",
            "{% include '_p.md' %}",
            "```\n1\n```\n```\n2\n```",
        ),
        (
            "Item {{ i }}\n\n",
            "\n{% include '_p.md' %}\n",
            "Item 1\n\nItem 2",
        ),
    ] {
        let file = build_template_file("", &format!("{{% for i in [1, 2] %}}{body}{{% endfor %}}"));
        let directory = TestDirectory::new(&[("_p.md", partial), ("a.md", &file)]);
        assert_eq!(
            get_text(&directory.start_server(), "a", &[]).await,
            expected
        );
    }
}

#[tokio::test]
async fn computed_lists_print_with_commas() {
    let body = "{{ l[:2] }}|{{ l | reverse }}|{{ l + ['z'] }}|{{ range(2) }}|{{ l[3:] | default('none') }}";
    let printed = render_file(
        &build_template_file("{name: l, type: list}", body),
        &[("l", "a,b,c")],
    )
    .await;
    assert_eq!(printed, "a, b|c, b, a|a, b, c, z|0, 1|none");
}
