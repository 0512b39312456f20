//! Backpressure from a client that does not read its responses.
//!
//! The tokio clock is paused, so a `sleep` returns only when every other task is idle.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use mcp_prompts::{Prompt, ServerBuilder, State, prompt};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::support::*;

const LARGE_REQUEST_COUNT: usize = 16;

#[derive(Default)]
struct HandlerCounters {
    finished_count: AtomicUsize,
    /// Each running handler holds a clone.
    running_guard: Arc<()>,
}

impl HandlerCounters {
    fn count_running(&self) -> usize {
        Arc::strong_count(&self.running_guard) - 1
    }
}

#[prompt]
async fn large_async(counters: State<Arc<HandlerCounters>>) -> String {
    let _guard = counters.running_guard.clone();
    sleep(Duration::from_secs(1)).await;
    counters.finished_count.fetch_add(1, SeqCst);
    "x".repeat(1 << 20)
}

fn build_get_request(id: usize, name: &str) -> Value {
    build_request(id, "prompts/get", json!({"name": name}))
}

async fn start_server(
    version: &str,
    configure: impl FnOnce(ServerBuilder) -> ServerBuilder,
) -> (StreamClient, Arc<HandlerCounters>) {
    let counters = Arc::<HandlerCounters>::default();
    let server = configure(create_builder([LARGE_ASYNC]).state(counters.clone()))
        .build()
        .unwrap();
    (
        StreamClient::connect_with_handshake(&server, version).await,
        counters,
    )
}

/// Requests more output than the server buffers, and reads none of it.
async fn fill_output_buffer(connection: &mut StreamClient) {
    for id in 0..LARGE_REQUEST_COUNT {
        connection
            .send_message(build_get_request(id, "large_async"))
            .await;
    }
    sleep(Duration::from_secs(2)).await;
}

#[tokio::test(start_paused = true)]
async fn handlers_pause_until_the_client_reads_again() {
    let (mut connection, counters) = start_server("2025-11-25", |builder| builder).await;
    fill_output_buffer(&mut connection).await;
    assert!((8..=9).contains(&counters.finished_count.load(SeqCst)));
    let responses = connection.close_and_drain().await;
    let results = responses
        .iter()
        .filter(|response| response["result"].is_object());
    assert_eq!(results.count(), LARGE_REQUEST_COUNT);
}

#[tokio::test(start_paused = true)]
async fn paused_handlers_time_out_and_middleware_receives_the_cause() {
    let errors = Arc::new(Mutex::new(Vec::new()));
    let middleware_errors = errors.clone();
    let (mut connection, counters) = start_server("2025-11-25", |builder| {
        builder.around(move |_, next| {
            let errors = middleware_errors.clone();
            Box::pin(async move {
                next.await
                    .inspect_err(|error| errors.lock().unwrap().push(error.to_string()))
            })
        })
    })
    .await;
    fill_output_buffer(&mut connection).await;
    sleep(Duration::from_secs(59)).await;
    let timeout_count = LARGE_REQUEST_COUNT - counters.finished_count.load(SeqCst);
    let backpressure_error_count = errors
        .lock()
        .unwrap()
        .iter()
        .filter(|error| error.contains("does not read its replies"))
        .count();
    assert!(timeout_count > 0);
    assert_eq!(counters.count_running(), 0);
    assert_eq!(backpressure_error_count, timeout_count);

    let responses = connection.close_and_drain().await;
    let failures = responses
        .iter()
        .filter(|response| response["error"]["code"] == -32603);
    assert_eq!(failures.count(), timeout_count);
    assert_eq!(responses.len(), LARGE_REQUEST_COUNT);
}

#[cfg(feature = "ask")]
#[tokio::test(start_paused = true)]
async fn paused_handler_with_a_pending_elicitation_times_out() {
    use mcp_prompts::{Context, Form, Result};

    #[derive(Form)]
    struct Note {
        text: String,
    }
    #[prompt]
    async fn ask_note(counters: State<Arc<HandlerCounters>>, cx: Context<'_>) -> Result<String> {
        let _guard = counters.running_guard.clone();
        let note = cx.ask::<Note>("note", "Why?").await?;
        Ok(note.map(|note| note.text).unwrap_or_default())
    }
    let (mut connection, counters) =
        start_server("2025-11-25", |builder| builder.prompts([ASK_NOTE])).await;
    let elicitation = connection
        .send_request(build_get_request(99, "ask_note"))
        .await;
    assert_eq!(elicitation["method"], "elicitation/create");
    fill_output_buffer(&mut connection).await;
    sleep(Duration::from_secs(590)).await;
    assert_eq!(counters.count_running(), 1);
    sleep(Duration::from_secs(70)).await;
    assert_eq!(counters.count_running(), 0);
}

#[tokio::test(start_paused = true)]
async fn batch_with_large_responses_delays_no_other_request() {
    let large_sync = Prompt::builder("large_sync").handler(|_, _| "x".repeat(1 << 20));
    let (mut connection, _) =
        start_server("2025-03-26", |builder| builder.prompts([large_sync])).await;
    let mut batch = vec![build_get_request(0, "large_sync")];
    batch.extend((1..20).map(|id| build_get_request(id, "large_async")));
    connection.send_message(batch.into()).await;
    let start_time = tokio::time::Instant::now();
    assert_eq!(
        connection
            .send_request(build_request(99, "ping", json!({})))
            .await["id"],
        99
    );
    assert_eq!(start_time.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn completed_batch_releases_byte_budget() {
    let (mut connection, _) =
        start_server("2025-03-26", |builder| builder.max_message_size(1 << 20)).await;
    for id in 0..3 {
        let responses = connection
            .send_request(json!([build_get_request(id, "large_async")]))
            .await;
        assert!(responses[0]["result"].is_object());
    }
}

#[tokio::test(start_paused = true)]
async fn exhausted_batch_budget_still_admits_small_responses() {
    let large_sync = Prompt::builder("large_sync").handler(|_, _| "x".repeat(2 << 20));
    let (mut connection, _) = start_server("2025-03-26", |builder| {
        builder.prompts([large_sync]).max_message_size(1 << 20)
    })
    .await;
    let first_batch = [
        build_get_request(0, "large_sync"),
        build_get_request(1, "large_async"),
    ];
    connection.send_message(json!(first_batch)).await;
    let second_batch = [
        build_request(2, "ping", json!({})),
        build_get_request(3, "large_sync"),
    ];
    let responses = connection.send_request(json!(second_batch)).await;
    assert_eq!(responses[0]["result"], json!({}));
    assert_eq!(responses[1]["error"]["code"], -32600);
}
