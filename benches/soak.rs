//! A soak test on loopback, with cancellations, disconnects, a provider, a skill and reloads. It
//! fails unless each request gets exactly one response, and periodically prints the memory use.
//! Linux only.
//!
//! `cargo bench --bench soak` runs for five minutes; `SOAK_SECONDS` sets another duration.

use std::collections::HashSet;
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use mcp_prompts::{Context, HttpConfig, Prompt, PromptProvider, Result, Server, prompt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

const TIMEOUT: Duration = Duration::from_secs(30);
const STREAM_REQUEST_COUNT: u64 = 100;
const HTTP_REQUEST_COUNT: u64 = 50;
/// The method and the URI of each request for the skill.
const SKILL_REQUESTS: [(&str, &str); 4] = [
    ("skills/list", ""),
    ("skills/get", "skill://knots/SKILL.md"),
    ("resources/read", "skill://knots/SKILL.md"),
    ("resources/directory/read", "skill://knots"),
];

#[prompt]
fn echo_sync(word: &str) -> &str {
    word
}

#[prompt]
async fn echo_async(word: &str) -> &str {
    sleep(Duration::from_millis(2)).await;
    word
}

#[prompt(blocking)]
fn echo_blocking(word: &str) -> String {
    word.into()
}

#[prompt]
async fn wait_forever(_word: &str) -> String {
    std::future::pending().await
}

/// Compiles its prompt for each request.
struct TemplateProvider;

impl PromptProvider for TemplateProvider {
    async fn list_prompts(&self, _: Context<'_>) -> Result<Vec<Prompt>> {
        let source = "---\narguments:\n  - name: word\n---\nProvided: {{ word }}";
        Ok(vec![Prompt::from_markdown("provided.md", source)?])
    }
}

fn build_request(id: u64, method: &str, name: &str) -> String {
    let params = json!({
        "name": name,
        "arguments": {"word": format!("word-{id}")},
        "uri": name,
        "notifications": {"promptsListChanged": true},
        "_meta": {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        },
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

fn build_http_request(id: u64, method: &str, name: &str) -> String {
    let body = build_request(id, method, name);
    format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nmcp-protocol-version: 2026-07-28\r\n\
         mcp-method: {method}\r\nmcp-name: {name}\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn choose_prompt(random: &mut fastrand::Rng) -> &'static str {
    let names = [
        "echo_sync",
        "echo_async",
        "echo_blocking",
        "file",
        "provided",
        "knots",
    ];
    names[random.usize(..names.len())]
}

/// Asserts that `response` contains the argument of its own request, and returns its ID.
fn verify_response(response: &Value) -> u64 {
    let id = response["id"].as_u64().unwrap();
    let text = response["result"]["messages"][0]["content"]["text"].as_str();
    assert!(
        text.is_some_and(|text| text.ends_with(&format!("word-{id}"))),
        "{response}"
    );
    id
}

/// Pipelines requests between cancelled ones on one connection, and returns the response count.
/// One connection in five is closed without reading.
async fn run_stream_client(address: SocketAddr, random: &mut fastrand::Rng) -> Result<u64> {
    let (reader, mut writer) = TcpStream::connect(address).await?.into_split();
    let mut input = build_request(0, "subscriptions/listen", "") + "\n";
    for id in 1..=STREAM_REQUEST_COUNT {
        let cancelled_id = id + 1000;
        let request = build_request(id, "prompts/get", choose_prompt(random));
        let cancelled_request = build_request(cancelled_id, "prompts/get", "wait_forever");
        let cancellation = json!({
            "jsonrpc": "2.0",
            "method": "notifications/cancelled",
            "params": {"requestId": cancelled_id},
        });
        input += &format!("{request}\n{cancelled_request}\n{cancellation}\n");
    }
    writer.write_all(input.as_bytes()).await?;
    if random.u8(..5) == 0 {
        return Ok(0);
    }
    writer.shutdown().await?;
    let mut pending_ids = HashSet::<u64>::from_iter(1..=STREAM_REQUEST_COUNT);
    let mut lines = BufReader::new(reader).lines();
    while let Some(line) = lines.next_line().await? {
        let message: Value = serde_json::from_str(&line)?;
        if message["id"].as_u64().is_some_and(|id| id > 0) {
            let was_pending = pending_ids.remove(&verify_response(&message));
            assert!(was_pending, "duplicate response: {message}");
        }
    }
    assert!(
        pending_ids.is_empty(),
        "no response for the IDs {pending_ids:?}"
    );
    Ok(STREAM_REQUEST_COUNT)
}

async fn call_http(stream: &mut BufReader<TcpStream>, request: &str) -> Result<Value> {
    stream.write_all(request.as_bytes()).await?;
    let mut headers = String::new();
    while stream.read_line(&mut headers).await? > 2 {}
    let content_length = headers
        .lines()
        .find_map(|line| line.strip_prefix("content-length: "))
        .ok_or("the response has no content-length header")?;
    let mut body = vec![0; content_length.parse()?];
    stream.read_exact(&mut body).await?;
    Ok(serde_json::from_slice(&body)?)
}

/// Sends sequential requests on one connection, disconnects during a last one, and returns the
/// response count.
async fn run_http_client(address: SocketAddr, random: &mut fastrand::Rng) -> Result<u64> {
    let mut stream = BufReader::new(TcpStream::connect(address).await?);
    for id in 1..=HTTP_REQUEST_COUNT {
        let request = build_http_request(id, "prompts/get", choose_prompt(random));
        assert_eq!(
            verify_response(&call_http(&mut stream, &request).await?),
            id
        );
    }
    for (method, uri) in SKILL_REQUESTS {
        let response = call_http(&mut stream, &build_http_request(0, method, uri)).await?;
        assert!(
            response["result"].to_string().contains("skill://knots/"),
            "{response}"
        );
    }
    let method = if random.bool() {
        "prompts/get"
    } else {
        "subscriptions/listen"
    };
    stream
        .write_all(build_http_request(0, method, "wait_forever").as_bytes())
        .await?;
    sleep(Duration::from_millis(1)).await;
    Ok(HTTP_REQUEST_COUNT + SKILL_REQUESTS.len() as u64)
}

fn read_resident_mib() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let resident_kib = status
        .split_once("VmRSS:")
        .and_then(|(_, fields)| fields.split_whitespace().next())
        .ok_or("/proc/self/status has no VmRSS field")?;
    Ok(resident_kib.parse::<f64>()? / 1024.0)
}

/// Replaces a prompt file and the files of a skill in `directory`, each atomically.
fn save_files(directory: &Path, version: u64) -> std::io::Result<()> {
    let body = format!(
        "arguments: [word]
---
Version {version}: $word"
    );
    let skill = format!(
        "---
name: knots
description: Ties knots.
{body}"
    );
    let temporary_path = directory.join(".next");
    std::fs::create_dir_all(directory.join("knots"))?;
    for (path, text) in [
        (
            "file.md",
            format!(
                "---
{body}"
            ),
        ),
        ("knots/SKILL.md", skill),
        (
            "knots/hitches.md",
            format!(
                "Hitch {version}
"
            )
            .repeat(1000),
        ),
    ] {
        std::fs::write(&temporary_path, text)?;
        std::fs::rename(&temporary_path, directory.join(path))?;
    }
    Ok(())
}

async fn serve_streams(server: Server, listener: TcpListener) {
    while let Ok((stream, _)) = listener.accept().await {
        let server = server.clone();
        let (reader, writer) = stream.into_split();
        tokio::spawn(async move { server.serve(reader, writer).await });
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let seconds = std::env::var("SOAK_SECONDS").map_or(Ok(300), |seconds| seconds.parse())?;
    let duration = Duration::from_secs(seconds);
    let directory = tempfile::tempdir()?;
    let start_time = Instant::now();
    save_files(directory.path(), 0)?;
    let server = Server::builder("soak", "1.0.0")
        .prompts([ECHO_SYNC, ECHO_ASYNC, ECHO_BLOCKING, WAIT_FOREVER])
        .add_provider(TemplateProvider)
        .folder(directory.path())
        .build()?;

    let stream_listener = TcpListener::bind("127.0.0.1:0").await?;
    let stream_address = stream_listener.local_addr()?;
    tokio::spawn(serve_streams(server.clone(), stream_listener));
    let http_listener = TcpListener::bind("127.0.0.1:0").await?;
    let http_address = http_listener.local_addr()?;
    let http_service = server.http_service(HttpConfig::new());
    tokio::spawn(http_service.listen(http_listener, std::future::pending()));

    let mut clients = JoinSet::new();
    for seed in 0..8 {
        clients.spawn(async move {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut response_count = 0;
            while start_time.elapsed() < duration {
                response_count +=
                    timeout(TIMEOUT, run_stream_client(stream_address, &mut random)).await??;
                response_count +=
                    timeout(TIMEOUT, run_http_client(http_address, &mut random)).await??;
            }
            Result::<u64>::Ok(response_count)
        });
    }
    let mut save_count = 0;
    for interval in 1..=10 {
        while start_time.elapsed() < duration * interval / 10 {
            save_count += 1;
            save_files(directory.path(), save_count)?;
            sleep(Duration::from_millis(300)).await;
        }
        let descriptor_count = std::fs::read_dir("/proc/self/fd")?.count();
        println!(
            "{:>4} s: {:.1} MiB, {descriptor_count} file descriptors",
            start_time.elapsed().as_secs(),
            read_resident_mib()?
        );
    }
    let response_count = clients.join_all().await.into_iter().sum::<Result<u64>>()?;
    let reply = server.get("file", &[("word", "last")]).await?;
    assert_eq!(
        reply.messages[0].text(),
        Some(&*format!("Version {save_count}: last"))
    );
    println!("{response_count} requests with one response each; {save_count} saves");
    Ok(())
}
