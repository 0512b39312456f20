//! Plain functions that turn out to be slow, and blocking handlers that outlive their requests.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use mcp_prompts::{Server, State, TestClient, prompt};
use serde_json::json;

use crate::support::*;

/// Handlers block on `lock` for as long as a test holds it.
#[derive(Default)]
struct Barrier {
    lock: tokio::sync::RwLock<()>,
    entered_count: AtomicUsize,
    threads: Mutex<Vec<ThreadId>>,
}

impl Barrier {
    fn block_thread(&self) {
        self.entered_count.fetch_add(1, SeqCst);
        self.threads.lock().unwrap().push(thread::current().id());
        let start = std::time::Instant::now();
        while self.lock.try_read().is_err() && start.elapsed() < TIMEOUT {
            thread::sleep(Duration::from_millis(1));
        }
    }

    fn run_slowly(&self) {
        thread::sleep(Duration::from_millis(30));
        self.block_thread();
    }
}

fn complete_slowly(barrier: State<Arc<Barrier>>) -> [&'static str; 1] {
    barrier.run_slowly();
    ["main"]
}

#[prompt]
fn slow(
    #[arg(complete = complete_slowly)] _branch: Option<&str>,
    barrier: State<Arc<Barrier>>,
) -> &'static str {
    barrier.run_slowly();
    "done"
}

#[prompt(blocking)]
fn stuck(barrier: State<Arc<Barrier>>) -> &'static str {
    barrier.block_thread();
    "done"
}

#[prompt]
async fn ready() -> &'static str {
    "ready"
}

fn build_barrier_server(timeout: Duration, max_in_flight: usize) -> (Server, Arc<Barrier>) {
    let barrier = Arc::<Barrier>::default();
    let server = create_builder([SLOW, STUCK, READY, create_echo_prompt("fast")])
        .state(barrier.clone())
        .handler_timeout(timeout)
        .max_in_flight(max_in_flight);
    (server.build().unwrap(), barrier)
}

#[tokio::test]
async fn slow_plain_function_moves_to_the_blocking_pool() {
    let (server, barrier) = build_barrier_server(TIMEOUT, 256);
    let mut client = StreamClient::new(&server);
    let get_slow = |id| build_stateless_request(id, "prompts/get", json!({"name": "slow"}));
    client.send_request(get_slow(1)).await;
    assert_eq!(*barrier.threads.lock().unwrap(), [thread::current().id()]);

    let guard = barrier.lock.write().await;
    client.send_message(get_slow(2)).await;
    let fast = client
        .send_request(build_stateless_request(
            3,
            "prompts/get",
            json!({"name": "fast"}),
        ))
        .await;
    assert_eq!(fast["id"], 3);
    drop(guard);
    assert_eq!(client.receive_message().await["id"], 2);
}

#[tokio::test]
async fn slow_plain_function_obeys_the_handler_timeout() {
    let (server, _barrier) = build_barrier_server(Duration::from_millis(5), 256);
    let client = TestClient::new(&server);
    assert_eq!(get_text_or_error(&client, "slow", &[]).await, "done");
    assert!(
        get_text_or_error(&client, "slow", &[])
            .await
            .contains("handler_timeout")
    );
}

#[tokio::test]
async fn slow_plain_completer_moves_to_the_blocking_pool() {
    let (server, barrier) = build_barrier_server(TIMEOUT, 256);
    let client = TestClient::new(&server);
    for _ in 0..2 {
        let completion = client.complete("slow", "branch", "m", &[]).await.unwrap();
        assert_eq!(completion.values, ["main"]);
    }
    let threads = barrier.threads.lock().unwrap();
    assert_eq!(threads[0], thread::current().id());
    assert_ne!(threads[1], thread::current().id());
}

#[tokio::test]
async fn timed_out_blocking_handlers_do_not_starve_async_prompts() {
    let (server, barrier) = build_barrier_server(Duration::from_millis(20), 2);
    let client = TestClient::new(&server);
    let _guard = barrier.lock.write().await;
    for _ in 0..2 {
        assert!(
            get_text_or_error(&client, "stuck", &[])
                .await
                .contains("handler_timeout")
        );
    }
    let result = tokio::time::timeout(TIMEOUT / 3, get_text_or_error(&client, "ready", &[])).await;
    assert_eq!(result.unwrap(), "ready");
}

#[tokio::test]
async fn queue_behind_abandoned_handlers_leaves_capacity_for_async_prompts() {
    let (server, barrier) = build_barrier_server(TIMEOUT, 2);
    let mut client = StreamClient::new(&server);
    let get_stuck = |id| build_stateless_request(id, "prompts/get", json!({"name": "stuck"}));
    let _guard = barrier.lock.write().await;
    for id in 0..32 {
        client.send_message(get_stuck(id)).await;
        while barrier.entered_count.load(SeqCst) <= id {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        client.send_message(build_cancellation(id)).await;
    }
    client.send_message(get_stuck(32)).await;
    let rejected = client.send_request(get_stuck(33)).await;
    let message = rejected["error"]["message"].as_str().unwrap();
    assert!(message.starts_with("No thread is available"), "{message}");
    let response = client
        .send_request(build_stateless_request(
            34,
            "prompts/get",
            json!({"name": "ready"}),
        ))
        .await;
    assert_eq!(response["id"], 34);
}
