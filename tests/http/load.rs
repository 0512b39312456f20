//! Measures a server process under load through `/proc`. `--nocapture` prints the measurements.

use std::net::SocketAddr;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Mutex;

use crate::client::{
    Client, build_handshake_get, format_closing_request, format_request_head, get_text,
    read_to_end, run_with_timeout, send_raw, send_without_reading,
};

/// Serializes the tests with many sockets, which together exceed the usual 1024 descriptors.
static SOCKET_TEST_LOCK: Mutex<()> = Mutex::const_new(());

struct ServerProcess {
    child: Child,
    id: u32,
    address: SocketAddr,
    client: Client,
}

impl ServerProcess {
    async fn spawn_default() -> Self {
        Self::spawn_with_read_timeout(60_000).await
    }

    async fn spawn_with_read_timeout(milliseconds: u32) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_http-server"));
        let mut child = command
            .arg(milliseconds.to_string())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        let mut banner = String::new();
        run_with_timeout(BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut banner))
            .await
            .unwrap();
        let address = banner.split('/').nth(2).expect(&banner).parse().unwrap();
        Self {
            id: child.id().unwrap(),
            child,
            address,
            client: Client::new(address),
        }
    }

    fn read_status_kib(&self, field: &str) -> usize {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id)).unwrap();
        let line = status.lines().find(|line| line.starts_with(field)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }

    fn count_descriptors(&self) -> usize {
        std::fs::read_dir(format!("/proc/{}/fd", self.id))
            .unwrap()
            .count()
    }

    async fn wait_for_descriptor_count(&self, predicate: impl Fn(usize) -> bool) {
        run_with_timeout(async {
            while !predicate(self.count_descriptors()) {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        })
        .await;
    }

    async fn assert_responsive(&self) {
        assert_eq!(
            get_text(
                &self
                    .client
                    .get_prompt("echo", json!({"text": "alive"}))
                    .await
            ),
            "alive"
        );
    }
}

#[tokio::test]
async fn concurrent_connections_receive_their_own_responses() {
    let _lock = SOCKET_TEST_LOCK.lock().await;
    let server = ServerProcess::spawn_default().await;
    let mut streams = Vec::new();
    for _ in 0..500 {
        streams.push(send_raw(server.address, "").await);
    }
    server.wait_for_descriptor_count(|count| count > 500).await;
    for (index, stream) in streams.iter_mut().enumerate() {
        let request = format_closing_request(build_handshake_get(
            "echo",
            json!({"text": format!("<{index}>")}),
        ));
        stream.write_all(request.as_bytes()).await.unwrap();
    }
    for (index, stream) in streams.into_iter().enumerate() {
        assert!(read_to_end(stream).await.contains(&format!("<{index}>")));
    }
    println!(
        "500 connections: peak {} KiB",
        server.read_status_kib("VmHWM")
    );
}

#[tokio::test]
async fn body_of_256_mib_is_rejected_within_100_mib_of_memory() {
    let mebibyte = " ".repeat(1 << 20);
    for (framing, chunk) in [
        (format!("Content-Length: {}", 256 << 20), mebibyte.clone()),
        (
            "Transfer-Encoding: chunked".into(),
            format!("100000\r\n{mebibyte}\r\n"),
        ),
    ] {
        let server = ServerProcess::spawn_default().await;
        let (mut reader, mut writer) = send_raw(server.address, &format_request_head(&framing))
            .await
            .into_split();
        let send_body = async {
            for _ in 0..256 {
                writer.write_all(chunk.as_bytes()).await?;
            }
            std::io::Result::Ok(())
        };
        let mut status = [0; 12];
        // The server may close the connection before the whole body is sent.
        let (_, read) =
            run_with_timeout(async { tokio::join!(send_body, reader.read_exact(&mut status)) })
                .await;
        assert_eq!((read.unwrap(), &status), (12, b"HTTP/1.1 413"));
        server.assert_responsive().await;
        let peak = server.read_status_kib("VmHWM");
        println!("256 MiB, {framing}: peak {peak} KiB");
        assert!(peak < 100 << 10, "{peak} KiB");
    }
}

#[tokio::test]
async fn partial_requests_do_not_block_other_clients() {
    let _lock = SOCKET_TEST_LOCK.lock().await;
    let server = ServerProcess::spawn_default().await;
    let partial_requests = [
        "POST /mcp HTTP/1.1\r\nHost: loc".to_owned(),
        format_request_head("Content-Length: 16000000") + "{",
    ];
    let mut stalled = Vec::new();
    for partial_request in partial_requests.iter().cycle().take(200) {
        stalled.push(send_raw(server.address, partial_request).await);
    }
    server.wait_for_descriptor_count(|count| count > 200).await;
    let large = "x".repeat(1 << 20);
    assert_eq!(
        get_text(
            &server
                .client
                .get_prompt("echo", json!({"text": large}))
                .await
        ),
        large
    );
    assert_eq!(
        get_text(
            &server
                .client
                .get_prompt("sleep", json!({"milliseconds": 1}))
                .await
        ),
        "done"
    );
    println!(
        "200 half-sent requests: peak {} KiB",
        server.read_status_kib("VmHWM")
    );
}

#[tokio::test]
async fn abandoned_sessions_do_not_increase_memory() {
    let server = ServerProcess::spawn_default().await;
    let initialize = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "n", "version": "1"},
    });
    let initialize = format_closing_request(
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": initialize}),
    );
    let abandon_sessions = async |session_count| {
        let pipelined_requests =
            initialize.replace("Connection: close\r\n", "").repeat(99) + &initialize;
        for _ in 0..session_count / 100 {
            assert_eq!(
                read_to_end(send_raw(server.address, &pipelined_requests).await)
                    .await
                    .matches("\nmcp-session-id: ")
                    .count(),
                100
            );
        }
        server.read_status_kib("VmRSS")
    };
    let before = abandon_sessions(1000).await;
    let after = abandon_sessions(5000).await;
    println!("5000 handshakes: from {before} to {after} KiB");
    assert!(after < before + 512, "from {before} to {after} KiB");
}

#[tokio::test]
async fn dropped_streams_release_descriptors() {
    let _lock = SOCKET_TEST_LOCK.lock().await;
    let server = ServerProcess::spawn_default().await;
    let idle_count = server.count_descriptors();
    let mut streams = Vec::new();
    for _ in 0..50 {
        for client in Client::new(server.address).create_version_clients().await {
            streams.extend([
                client.open_notification_stream().await,
                client
                    .start_prompt("sleep", json!({"milliseconds": 600_000}))
                    .await,
            ]);
        }
    }
    assert!(server.count_descriptors() >= idle_count + 200);
    drop(streams);
    server
        .wait_for_descriptor_count(|count| count == idle_count)
        .await;
}

#[tokio::test]
async fn non_reading_client_is_disconnected() {
    let server = ServerProcess::spawn_with_read_timeout(500).await;
    let idle_count = server.count_descriptors();
    let non_reading_client = send_raw(
        server.address,
        &format_closing_request(build_handshake_get(
            "generate_text",
            json!({"mebibytes": 16}),
        )),
    )
    .await;
    run_with_timeout(non_reading_client.readable())
        .await
        .unwrap();
    server
        .wait_for_descriptor_count(|count| count == idle_count)
        .await;
}

#[tokio::test]
async fn sigterm_closes_streams_drains_requests_and_exits() {
    let mut server = ServerProcess::spawn_default().await;
    let [handshake_client, stateless_client] = server.client.create_version_clients().await;
    let mut stream = handshake_client.open_notification_stream().await;
    let mut subscription = stateless_client.open_notification_stream().await;
    let mut in_flight = stateless_client
        .start_prompt("sleep", json!({"milliseconds": 700}))
        .await;
    let _idle = send_raw(server.address, "").await;
    let kill = Command::new("sh")
        .args(["-c", &format!("kill -TERM {}", server.id)])
        .status();
    assert!(kill.await.unwrap().success());
    let signal_time = std::time::Instant::now();

    assert_eq!(stream.read_message().await, None);
    assert_eq!(
        subscription.read_message().await.unwrap()["result"]["resultType"],
        "complete"
    );
    assert_eq!(get_text(&in_flight.read_message().await.unwrap()), "done");
    let exit = tokio::time::timeout(Duration::from_secs(5), server.child.wait())
        .await
        .unwrap()
        .unwrap();
    println!(
        "SIGTERM with 700 ms of work in flight: exit after {:?}",
        signal_time.elapsed()
    );
    assert!(exit.success(), "{exit}");
}

/// Sends `client_count` requests for an 8 MiB image, alternately for JSON and for an event stream.
async fn check_non_reading_clients(client_count: usize) {
    let _lock = SOCKET_TEST_LOCK.lock().await;
    let server = ServerProcess::spawn_with_read_timeout(3_600_000).await;
    let mut connections = Vec::new();
    for accept in ["application/json", "*/*"]
        .iter()
        .cycle()
        .take(client_count)
    {
        let params = json!({"name": "load_image", "_meta": {"progressToken": 1}});
        connections.push(send_without_reading(server.address, accept, params).await);
    }
    server.assert_responsive().await;
    let peak = server.read_status_kib("VmHWM");
    println!("{client_count} non-reading clients of an 8 MiB image: peak {peak} KiB");
    assert!(peak < 384 << 10, "{peak} KiB");
}

#[tokio::test]
async fn default_limit_bounds_memory_of_non_reading_clients() {
    check_non_reading_clients(45).await;
}

#[tokio::test]
#[ignore = "encodes 1.6 GB of Base64, which is slow in a debug build"]
async fn default_limit_bounds_memory_of_150_non_reading_clients() {
    check_non_reading_clients(150).await;
}
