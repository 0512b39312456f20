//! Expensive renders: the handler runs once, and the limits apply.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;
use std::time::Duration;

use mcp_prompts::{Server, ServerBuilder, State, Template, prompt};
use serde_json::{Value, json};

use crate::support::{create_builder, send_request};

/// Needs several times the steps that an async worker may spend.
const EXPENSIVE_COUNT: usize = 1000;
const PROMPT_NAMES: [&str; 3] = ["plain", "asynchronous", "blocking"];

#[derive(Template)]
#[template(path = "tests/templates/prompts/count.md")]
struct Count {
    count: usize,
}

#[prompt]
fn plain(count: usize, call_count: State<&'static AtomicUsize>) -> Count {
    call_count.fetch_add(1, Relaxed);
    Count { count }
}

#[prompt]
async fn asynchronous(count: usize, call_count: State<&'static AtomicUsize>) -> Count {
    plain(count, call_count)
}

#[prompt(blocking)]
fn blocking(count: usize, call_count: State<&'static AtomicUsize>) -> Count {
    plain(count, call_count)
}

fn create_counting_builder() -> (ServerBuilder, &'static AtomicUsize) {
    let call_count: &AtomicUsize = Box::leak(Box::default());
    let builder = create_builder([PLAIN, ASYNCHRONOUS, BLOCKING]);
    (builder.state(call_count), call_count)
}

async fn get_count(server: &Server, name: &str, count: usize) -> Value {
    let params = json!({"name": name, "arguments": {"count": count.to_string()}});
    send_request(server, "prompts/get", params).await
}

#[tokio::test]
async fn expensive_render_runs_the_handler_once() {
    let expected = "0123456789".repeat(EXPENSIVE_COUNT);
    for name in PROMPT_NAMES {
        let (builder, call_count) = create_counting_builder();
        let response = get_count(&builder.build().unwrap(), name, EXPENSIVE_COUNT).await;
        assert_eq!(
            response["result"]["messages"][0]["content"]["text"],
            expected
        );
        assert_eq!(call_count.load(Relaxed), 1, "{name}");

        let (builder, call_count) = create_counting_builder();
        let server = builder.build().unwrap();
        let count = EXPENSIVE_COUNT.to_string();
        let reply = server.get(name, &[("count", &count)]).await.unwrap();
        assert_eq!(reply.messages[0].text(), Some(&*expected));
        assert_eq!(call_count.load(Relaxed), 1, "{name}");
    }
}

#[test]
fn only_an_expensive_render_waits_for_the_blocking_pool() {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime
        .max_blocking_threads(1)
        .enable_time()
        .build()
        .unwrap();
    let server = create_counting_builder().0.build().unwrap();
    runtime.block_on(async {
        let (release, released) = mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || released.recv());
        assert!(get_count(&server, "asynchronous", 1).await["result"].is_object());

        let mut request = Box::pin(get_count(&server, "asynchronous", EXPENSIVE_COUNT));
        let early_result = tokio::time::timeout(Duration::from_millis(200), &mut request).await;
        assert!(early_result.is_err());
        drop(release);
        assert!(request.await["result"].is_object());
    });
}

#[tokio::test]
async fn render_obeys_the_handler_timeout() {
    for name in PROMPT_NAMES {
        let (builder, call_count) = create_counting_builder();
        let server = builder
            .handler_timeout(Duration::from_millis(1))
            .build()
            .unwrap();
        let response = get_count(&server, name, 100_000).await;
        let message = response["error"]["message"].as_str().unwrap();
        assert!(message.contains("`handler_timeout`"), "{name}: {message}");
        assert!(call_count.load(Relaxed) <= 1, "{name}");
    }
}

#[test]
fn render_obeys_the_step_limit() {
    let error = Count { count: 100_000 }.render_embedded().unwrap_err();
    assert!(
        error.to_string().contains("limit of 1000000 steps"),
        "{error}"
    );
}
