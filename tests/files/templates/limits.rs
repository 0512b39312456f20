//! Limits on the work and output of a render.

use std::time::Duration;

use mcp_prompts::{RpcError, TestClient};

use crate::support::{TestDirectory, build_template_file, get_text, render_file, serve_file};

#[tokio::test]
async fn rendering_is_bounded() {
    let large = "x".repeat(1 << 20);
    for (file, limit) in [
        (
            build_template_file(
                "{name: v}",
                "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}",
            ),
            "steps",
        ),
        (build_template_file("{name: v}", "{{ v * 90 }}"), "steps"),
        (
            build_template_file("{name: v}", "{% for a in range(40) %}{{ v }}{% endfor %}"),
            "32 MiB",
        ),
        (
            format!("---\narguments: [v]\n---\n{}", "$v ".repeat(9999)),
            "32 MiB",
        ),
    ] {
        let error = serve_file("p.md", &file)
            .get("p", &[("v", &large)])
            .await
            .unwrap_err();
        assert!(error.message.contains(limit), "{error}");
    }
    let largest = "x".repeat(15 << 20);
    assert_eq!(
        render_file(
            &build_template_file("{name: v}", "{{ v | trim }}"),
            &[("v", &largest)]
        )
        .await
        .len(),
        largest.len()
    );
}

#[tokio::test]
async fn nested_values_cannot_overflow_the_stack() {
    let wrap = format!("{{% set x = {}x{} %}}", "[".repeat(40), "]".repeat(40));
    let directory = TestDirectory::new(&[
        ("_wrap.md", &wrap),
        (
            "deepest.md",
            &build_template_file("{name: x}", &format!("{}{{{{ x }}}}", wrap.repeat(23))),
        ),
        (
            "looped.md",
            &build_template_file(
                "{name: x}",
                &format!("{{% for i in range(2000) %}}{wrap}{{% endfor %}}{{{{ x }}}}"),
            ),
        ),
        (
            "repeated.md",
            &build_template_file("{name: x}", &wrap.repeat(9000)),
        ),
        (
            "included.md",
            &build_template_file("{name: x}", &"{% include '_wrap.md' %}".repeat(9000)),
        ),
    ]);
    let server = directory.start_server();
    assert!(
        get_text(&server, "deepest", &[("x", "v")])
            .await
            .starts_with("[[[")
    );
    assert_eq!(get_text(&server, "looped", &[("x", "v")]).await, "v");
    directory.assert_logged(&["repeated.md:", "more than 2000"]);
    directory.assert_logged(&["included.md:", "more than 2000"]);
}

#[tokio::test]
async fn reading_a_large_argument_counts_toward_the_step_limit() {
    let large = format!("é{}", "x".repeat(10 << 20));
    for expression in [
        "v[i:i + 1000]",
        "v[i]",
        "(v or '')[i]",
        "[v][0][i]",
        "v == w",
        "v < w",
        "[v] != [w]",
        "v in [w]",
        "v is eq(w)",
        "v is startingwith(w)",
        "v is upper",
        "[v] | select('eq', w) | list | length",
        "[v, w] | sort(case_sensitive=true) | length",
        "[{'k': v}, {'k': w}] | groupby('k', case_sensitive=true) | length",
    ] {
        let body = format!("{{% for i in range(120) %}}{{{{ {expression} }}}}{{% endfor %}}");
        let server = serve_file("p.md", &build_template_file("{name: v}, {name: w}", &body));
        let error = server
            .get("p", &[("v", &large), ("w", &large)])
            .await
            .unwrap_err();
        assert_eq!(error.code, RpcError::INVALID_PARAMS, "{expression}");
        assert!(
            error.message.contains("1000000 steps"),
            "{expression}: {error}"
        );
    }
}

#[tokio::test]
async fn trim_is_linear_and_counts_toward_the_step_limit() {
    let text = "x".repeat(300_000);
    let characters = format!("{}x", "y".repeat(300_000));
    let file = build_template_file("{name: v}, {name: w}", "[{{ v | trim(w) }}]");
    assert_eq!(
        render_file(&file, &[("v", &text), ("w", &characters)]).await,
        "[]"
    );

    let body = "{% for i in range(99999) %}{{ 'x' | trim(v) }}{% endfor %}";
    let server = serve_file("p.md", &build_template_file("{name: v}", body));
    let error = server
        .get("p", &[("v", &"y".repeat(2000))])
        .await
        .unwrap_err();
    assert!(error.message.contains("steps"), "{error}");
}

#[tokio::test]
async fn ordinary_use_of_a_large_argument_is_within_the_limit() {
    let body = "{% for i in range(200) %}{% if v == 'a' or v is startingwith('a') %}!{% endif %}\
                {% endfor %}{{ v[:2] }} {{ v[1] }} {{ v == v }}";
    let large = format!("é{}", "x".repeat(10 << 20));
    let file = build_template_file("{name: v}", body);
    assert_eq!(render_file(&file, &[("v", &large)]).await, "éx x true");

    let body = "{% for i in range(0, v | length, 1000) %}{{ v[i:i + 1000] }}{% endfor %}";
    let ascii = "x".repeat(1 << 20);
    assert!(render_file(&build_template_file("{name: v}", body), &[("v", &ascii)]).await == ascii);
}

#[tokio::test]
async fn charged_operators_keep_their_meaning() {
    for (expression, expected) in [
        ("l[n][n:] ~ l[0].0 ~ l[-1][-1]", "yaz"),
        ("-[1, 2][n] < n < 2", "true"),
        ("not(l)==l", "false"),
        ("l[n] not in l[:n] and l is not eq [n][0]", "true"),
        ("{'k': l}['k'][n] | upper", "BY"),
        ("'a' 'b'[n]", "b"),
        (
            "l | sort(reverse=true) | unique | first ~ l | min ~ l | max",
            "czaxcz",
        ),
        ("'--a-' | trim('-') ~ (n is startingwith 1)", "aTrue"),
    ] {
        let arguments = "{name: l, type: list}, {name: n, type: integer}";
        let file = build_template_file(arguments, &format!("{{{{ {expression} }}}}"));
        let text = render_file(&file, &[("l", "ax,by,cz"), ("n", "1")]).await;
        assert_eq!(text, expected, "{expression}");
    }
}

#[tokio::test]
async fn limit_that_an_argument_exceeds_is_reported_to_the_client() {
    for (body, count, expected) in [
        (
            "{{ range(n) | length }}",
            "100001",
            "`range` in the prompt exceeds the limit of 100000",
        ),
        ("{{ 'ab' * n }}", "9000000000000", "exceeds"),
        ("{{ [1] * n }}", "9000000000000", "exceeds"),
    ] {
        let server = serve_file(
            "p.md",
            &build_template_file("{name: n, type: integer}", body),
        );
        let error = server.get("p", &[("n", count)]).await.unwrap_err();
        assert_eq!(error.code, RpcError::INVALID_PARAMS, "{body}");
        assert!(error.message.contains(expected), "{error}");
    }
}

/// With a large `n`, the render runs until it exceeds the step limit.
fn create_nested_loop_directory() -> TestDirectory {
    let body = "{% for a in range(n) %}{% for b in range(n) %}{{ b }}{% endfor %}{% endfor %}";
    TestDirectory::new(&[(
        "p.md",
        &build_template_file("{name: n, type: integer}", body),
    )])
}

#[tokio::test]
async fn expensive_render_does_not_delay_other_requests() {
    let directory = create_nested_loop_directory();
    let client = TestClient::new(&directory.start_server());
    // This runtime has one thread, so an inline render would finish before the other one starts.
    tokio::select! {
        biased;
        result = client.get("p", &[("n", "9999")]) => panic!("finished first: {result:?}"),
        reply = client.get("p", &[("n", "2")]) => {
            assert_eq!(reply.unwrap().messages[0].text(), Some("0101"));
        }
    }
}

#[tokio::test]
async fn command_file_with_large_input_obeys_handler_timeout() {
    let prompt = mcp_prompts::Prompt::from_markdown("p.md", "> ```\n> $ARGUMENTS\n> ```").unwrap();
    let builder = mcp_prompts::Server::builder("test", "1.0.0").prompts([prompt]);
    let server = builder
        .handler_timeout(Duration::from_millis(1))
        .build()
        .unwrap();
    let input = "a\n".repeat(1 << 20);
    let result = TestClient::new(&server)
        .get("p", &[("arguments", &input)])
        .await;
    let error = result.map(drop).unwrap_err();
    assert!(error.message.contains("handler_timeout"), "{error}");
}

#[tokio::test]
async fn expensive_render_obeys_handler_timeout() {
    let directory = create_nested_loop_directory();
    let builder = directory
        .create_builder()
        .handler_timeout(Duration::from_millis(1));
    let client = TestClient::new(&builder.build().unwrap());
    let error = client.get("p", &[("n", "9999")]).await.unwrap_err();
    assert!(error.message.contains("handler_timeout"), "{error}");
}

#[tokio::test]
async fn render_that_moves_to_the_blocking_pool_gives_the_same_text() {
    let body = "{{ v | length }} {% for i in range(n) %}{{ i % 10 }}{% endfor %}";
    let file = build_template_file("{name: v}, {name: n, type: integer}", body);
    let client = TestClient::new(&serve_file("p.md", &file));
    for (text_len, count) in [(1, 20_000), (1 << 20, 10)] {
        let text = "x".repeat(text_len);
        let reply = client
            .get("p", &[("v", &text), ("n", &count.to_string())])
            .await
            .unwrap();
        let expected = format!("{text_len} {}", "0123456789".repeat(count / 10));
        assert_eq!(reply.messages[0].text(), Some(&*expected));
    }
}
