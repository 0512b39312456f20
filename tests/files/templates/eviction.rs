//! Templates that no longer fit in the cache of compiled templates.

use mcp_prompts::{Prompt, Server};

use crate::support::{TestDirectory, build_template_file, get_text, serve_file};

/// Compiles more templates than the cache holds, which evicts all earlier ones.
fn fill_cache() {
    let file = build_template_file("{name: word}", "{{ word }}");
    let servers = Vec::from_iter((0..500).map(|_| serve_file("p.md", &file)));
    assert_eq!(servers[499].list().len(), 1);
}

#[tokio::test]
async fn evicted_template_gives_the_same_reply() {
    let body = "{% include \"_outer.md\" %} {{ count }}\n\n```\n{{ code }}\n```\n\
                {{ embed(\"_notes.txt\") }}";
    let file = build_template_file("{name: count, type: number}, {name: code}", body);
    let directory = TestDirectory::new(&[
        ("p.md", &file),
        ("_outer.md", "Outer {% include \"_inner.md\" %}"),
        ("_inner.md", &"inner ".repeat(20_000)),
        ("_notes.txt", "notes"),
    ]);
    let server = directory.start_server();
    let arguments = [("count", "1.10"), ("code", "```")];
    let expected = server.get("p", &arguments).await.unwrap();
    assert!(expected.to_string().contains("1.10\n\n````\n```\n````"));
    fill_cache();
    assert_eq!(server.get("p", &arguments).await.unwrap(), expected);
}

#[tokio::test]
async fn evicted_template_keeps_its_last_valid_partial() {
    let file = build_template_file("", "{% include \"_tone.md\" %}");
    let directory = TestDirectory::new(&[("p.md", &file), ("_tone.md", "Be brief.")]);
    let server = directory.start_server();
    directory.write_file("_tone.md", "{% if %}");
    fill_cache();
    assert_eq!(get_text(&server, "p", &[]).await, "Be brief.");
}

/// Returns the prompt with the most `elif` branches that loads with the deepest `nest_content`.
fn load_deepest_template(nest_content: fn(usize) -> String) -> Prompt {
    let branches = "{% elif not word %}".repeat(256);
    let load_template = |depth: usize| {
        let content = nest_content(depth);
        let body = format!("{{% if not word %}}{branches}{{% else %}}{content}{{% endif %}}.");
        Prompt::from_markdown("p.md", &build_template_file("{name: word}", &body)).ok()
    };
    let depths = Vec::from_iter(0..=256);
    let first_invalid_depth = depths.partition_point(|depth| load_template(*depth).is_some());
    load_template(first_invalid_depth - 1).unwrap()
}

/// A test thread has the stack size of an async worker, which is less than that of a main thread.
#[tokio::test]
async fn deepest_template_loads_and_compiles_again_on_a_worker_stack() {
    let cases: [fn(usize) -> String; _] = [
        |depth| format!("{{{{ {}word{} }}}}", "(".repeat(depth), ")".repeat(depth)),
        |depth| format!("{{{{ {}word{} }}}}", "[".repeat(depth), "]".repeat(depth)),
        |depth| format!("{{{{ {}word }}}}", "word+".repeat(depth)),
        |depth| format!("{{{{ {}word }}}}", "not ".repeat(depth)),
        |depth| format!("{{{{ word{} }}}}", "|upper".repeat(depth)),
        |depth| "{% if word %}".repeat(depth) + &"{% endif %}".repeat(depth),
        |depth| "{% for item in [1] %}".repeat(depth) + &"{% endfor %}".repeat(depth),
    ];
    for nest_content in cases {
        let prompt = load_deepest_template(nest_content);
        let server = Server::builder("test", "1")
            .prompts([prompt])
            .build()
            .unwrap();
        fill_cache();
        assert!(
            get_text(&server, "p", &[("word", "a")])
                .await
                .ends_with('.')
        );
    }
}
