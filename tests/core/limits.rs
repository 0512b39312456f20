//! Concurrency limits, timeouts, cancellation, progress and handler failures.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use mcp_prompts::{Context, Result, ServerBuilder, State, TestClient, prompt};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

use crate::support::*;

/// Lets a test observe handlers and decide when they return.
struct HandlerControl {
    /// Each permit lets one `wait_for_release` handler return.
    release: Semaphore,
    started_count: AtomicUsize,
    /// Gains a permit whenever a handler returns or is dropped.
    exited: Semaphore,
}

struct ExitGuard<'a>(&'a HandlerControl);

impl Drop for ExitGuard<'_> {
    fn drop(&mut self) {
        self.0.exited.add_permits(1);
    }
}

#[prompt]
async fn wait_for_release(
    _padding: Option<&str>,
    control: State<Arc<HandlerControl>>,
) -> &'static str {
    control.started_count.fetch_add(1, SeqCst);
    let _guard = ExitGuard(&control);
    control.release.acquire().await.unwrap().forget();
    "released"
}

#[prompt(blocking)]
fn poll_cancellation(control: State<Arc<HandlerControl>>, cx: Context<'_>) -> &'static str {
    let _guard = ExitGuard(&control);
    while !cx.is_cancelled() {
        std::thread::sleep(Duration::from_millis(1));
    }
    "cancelled"
}

fn create_controlled_builder() -> (ServerBuilder, Arc<HandlerControl>) {
    let control = Arc::new(HandlerControl {
        release: Semaphore::new(0),
        started_count: AtomicUsize::new(0),
        exited: Semaphore::new(0),
    });
    let prompts = [
        WAIT_FOR_RELEASE,
        POLL_CANCELLATION,
        create_echo_prompt("immediate"),
    ];
    (create_builder(prompts).state(control.clone()), control)
}

fn build_get_request(id: impl Into<Value>, name: &str) -> Value {
    build_stateless_request(id, "prompts/get", json!({"name": name}))
}

fn build_padded_request(id: usize, padding_length: usize) -> Value {
    let arguments = json!({"padding": "x".repeat(padding_length)});
    build_stateless_request(
        id,
        "prompts/get",
        json!({"name": "wait_for_release", "arguments": arguments}),
    )
}

async fn wait_for_handler_exit(control: &HandlerControl) {
    let permit = timeout(TIMEOUT, control.exited.acquire()).await.unwrap();
    permit.unwrap().forget();
}

#[tokio::test]
async fn slow_handler_delays_no_other_request_and_completes_after_end_of_input() {
    let (builder, control) = create_controlled_builder();
    let mut connection = StreamClient::new(&builder.build().unwrap());
    connection
        .send_message(build_get_request(1, "wait_for_release"))
        .await;
    assert_eq!(
        connection
            .send_request(build_get_request(2, "immediate"))
            .await["id"],
        2
    );
    let (responses, ()) = tokio::join!(connection.close_and_drain(), async {
        sleep(Duration::from_millis(20)).await;
        control.release.add_permits(1);
    });
    assert_eq!(
        responses[0]["result"]["messages"][0]["content"]["text"],
        "released"
    );
}

#[tokio::test]
async fn cancellation_stops_the_handler_without_a_response() {
    for (name, id) in [
        ("wait_for_release", json!(-1)),
        ("poll_cancellation", json!("a\n")),
    ] {
        let (builder, control) = create_controlled_builder();
        let mut connection = StreamClient::new(&builder.build().unwrap());
        connection
            .send_message(build_get_request(id.clone(), name))
            .await;
        connection.send_message(build_cancellation("another")).await;
        assert_eq!(
            connection
                .send_request(build_get_request(2, "immediate"))
                .await["id"],
            2
        );
        assert_eq!(control.exited.available_permits(), 0);
        connection.send_message(build_cancellation(id)).await;
        wait_for_handler_exit(&control).await;
        assert!(connection.close_and_drain().await.is_empty());
    }
}

#[tokio::test]
async fn handler_is_stopped_after_its_timeout() {
    for name in ["wait_for_release", "poll_cancellation"] {
        let (builder, control) = create_controlled_builder();
        let server = builder
            .handler_timeout(Duration::from_millis(20))
            .build()
            .unwrap();
        let error = TestClient::new(&server).get(name, &[]).await.unwrap_err();
        assert_eq!(error.code, -32603);
        assert!(error.message.contains("handler_timeout"), "{error}");
        wait_for_handler_exit(&control).await;
    }
}

#[tokio::test(start_paused = true)]
async fn requests_over_the_concurrency_limit_are_queued() {
    for (padding_length, expected_concurrency) in [(0, 4), (150_000, 2)] {
        let (builder, control) = create_controlled_builder();
        let server = builder.max_in_flight(4).build().unwrap();
        let input: String = (0..20)
            .map(|id| format!("{}\n", build_padded_request(id, padding_length)))
            .collect();
        let (responses, ()) = tokio::join!(collect_responses(&server, input), async {
            sleep(Duration::from_millis(30)).await;
            assert_eq!(control.started_count.load(SeqCst), expected_concurrency);
            control.release.add_permits(20);
        });
        let results = responses
            .iter()
            .filter(|response| response["result"].is_object());
        assert_eq!(results.count(), 20);
    }
}

#[tokio::test]
async fn dropping_the_serve_future_cancels_its_requests() {
    let (builder, control) = create_controlled_builder();
    let server = builder.build().unwrap();
    let input = build_get_request(1, "poll_cancellation").to_string();
    let serve_future = server.serve(input.as_bytes(), Vec::new());
    assert!(
        timeout(Duration::from_millis(20), serve_future)
            .await
            .is_err()
    );
    wait_for_handler_exit(&control).await;
}

#[prompt]
fn return_std_error() -> Result<String> {
    Ok("secret".parse::<u8>()?.to_string())
}

#[prompt]
async fn convert_anyhow_error() -> Result<String> {
    Err(anyhow::anyhow!("secret"))?
}

#[prompt]
fn return_anyhow_result() -> anyhow::Result<String> {
    anyhow::bail!("secret")
}

#[prompt]
fn return_boxed_error() -> Result<String, Box<dyn std::error::Error>> {
    Err("secret".into())
}

#[prompt]
fn panic_immediately() -> String {
    panic!("secret")
}

#[prompt]
async fn panic_after_yield() -> String {
    tokio::task::yield_now().await;
    panic!("secret")
}

#[prompt(blocking)]
fn panic_on_blocking_pool() -> String {
    panic!("secret")
}

#[tokio::test]
async fn errors_and_panics_become_internal_errors_without_their_cause() {
    let server = build_server([
        RETURN_STD_ERROR,
        CONVERT_ANYHOW_ERROR,
        RETURN_ANYHOW_RESULT,
        RETURN_BOXED_ERROR,
        PANIC_IMMEDIATELY,
        PANIC_AFTER_YIELD,
        PANIC_ON_BLOCKING_POOL,
    ]);
    let mut connection = StreamClient::new(&server);
    for prompt in server.list() {
        assert_eq!(
            connection
                .send_request(build_get_request(1, &prompt.name))
                .await["error"],
            json!({"code": -32603, "message": "Internal error"})
        );
    }
}

#[tokio::test]
async fn progress_requires_a_token_increases_and_precedes_the_response() {
    #[prompt]
    fn report_progress(cx: Context<'_>) -> &'static str {
        for progress in [1.0, 1.0, 0.5, f64::NAN, 2.0] {
            cx.progress(progress, Some(2.0), "Counting");
        }
        "counted"
    }
    let mut connection = StreamClient::new(&build_server([REPORT_PROGRESS]));
    assert_eq!(
        connection
            .send_request(build_get_request(1, "report_progress"))
            .await["id"],
        1
    );

    let params = json!({"name": "report_progress", "_meta": {"progressToken": "t"}});
    connection
        .send_message(build_stateless_request(2, "prompts/get", params))
        .await;
    let messages = connection.close_and_drain().await;
    assert_eq!(messages.len(), 3);
    assert_eq!(
        messages[0]["params"],
        json!({"progressToken": "t", "progress": 1.0, "total": 2.0, "message": "Counting"})
    );
    assert_eq!(messages[1]["params"]["progress"], json!(2.0));
    assert_eq!(messages[2]["id"], 2);
}

#[tokio::test]
async fn spawned_cancellation_future_holds_no_permit() {
    #[prompt]
    async fn spawn_watcher(cx: Context<'_>) -> &'static str {
        tokio::spawn(cx.cancelled());
        "done"
    }
    let mut connection = StreamClient::new(
        &create_builder([SPAWN_WATCHER])
            .max_in_flight(1)
            .build()
            .unwrap(),
    );
    for id in 0..3 {
        assert_eq!(
            connection
                .send_request(build_get_request(id, "spawn_watcher"))
                .await["id"],
            id
        );
    }
}

#[tokio::test]
async fn large_request_does_not_block_small_requests() {
    #[prompt]
    async fn return_ready() -> &'static str {
        "ready"
    }
    let (builder, _) = create_controlled_builder();
    let server = builder
        .prompts([RETURN_READY])
        .max_in_flight(3)
        .build()
        .unwrap();
    let mut connection = StreamClient::new(&server);
    connection
        .send_message(build_get_request(1, "wait_for_release"))
        .await;
    connection
        .send_message(build_padded_request(2, 1 << 20))
        .await;
    assert_eq!(
        connection
            .send_request(build_get_request(3, "return_ready"))
            .await["id"],
        3
    );
}

#[tokio::test(start_paused = true)]
async fn request_cancelled_in_the_queue_never_starts() {
    let (builder, control) = create_controlled_builder();
    let session = builder.max_in_flight(1).build().unwrap().session();
    let send_message = async |message: Value| session.handle(message.to_string().as_bytes()).await;
    let (first_response, second_response, ()) = tokio::join!(
        send_message(build_get_request(1, "wait_for_release")),
        send_message(build_get_request(2, "wait_for_release")),
        async {
            sleep(Duration::from_millis(1)).await;
            send_message(build_cancellation(2)).await;
            control.release.add_permits(2);
        }
    );
    assert!(first_response.is_some());
    assert_eq!(second_response, None);
    assert_eq!(control.started_count.load(SeqCst), 1);
}

#[tokio::test(start_paused = true)]
async fn middleware_timeout_error_names_the_middleware() {
    let server = create_builder([create_echo_prompt("immediate")])
        .around(|_, _| Box::pin(std::future::pending()))
        .build()
        .unwrap();
    let message = get_text_or_error(&TestClient::new(&server), "immediate", &[]).await;
    assert_eq!(
        message,
        "The middleware and the handler took longer than twice 60s (`handler_timeout`)"
    );
}

#[tokio::test]
async fn cancelled_blocking_handler_holds_its_permit_until_it_returns() {
    #[prompt(blocking)]
    fn ignore_cancellation(control: State<Arc<HandlerControl>>) -> &'static str {
        control.started_count.fetch_add(1, SeqCst);
        let start_time = std::time::Instant::now();
        while control.release.available_permits() == 0 && start_time.elapsed() < TIMEOUT {
            std::thread::sleep(Duration::from_millis(1));
        }
        "done"
    }
    let (builder, control) = create_controlled_builder();
    let mut connection =
        StreamClient::new(&builder.prompts([IGNORE_CANCELLATION]).build().unwrap());
    for id in 0..32 {
        connection
            .send_message(build_get_request(id, "ignore_cancellation"))
            .await;
        while control.started_count.load(SeqCst) <= id {
            sleep(Duration::from_millis(1)).await;
        }
        connection.send_message(build_cancellation(id)).await;
    }
    connection
        .send_message(build_get_request(32, "ignore_cancellation"))
        .await;
    sleep(Duration::from_millis(50)).await;
    let started_count = control.started_count.load(SeqCst);
    control.release.add_permits(1);
    assert_eq!(started_count, 32);
    assert_eq!(connection.receive_message().await["id"], 32);
}
