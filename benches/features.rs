//! Times each feature at two input sizes through each entry point, in one process. Run it with
//! `cargo bench --bench features`.
//!
//! Each figure is the duration of one request, as the median of five rounds.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, to_bytes};
use axum::http::Request;
use mcp_prompts::{
    Argument, Caller, Content, Context, Form, HttpConfig, Message, Prompt, PromptProvider, Result,
    Server, ServerBuilder, State, Template, Text, prompt, resource, text, write_text,
};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, duplex};
use tower_service::Service;

const MAX_ITERATIONS: u32 = 5000;

#[prompt]
fn review_sync(code: &str) -> String {
    text!("Review this.\n\n```\n{code}\n```")
}

#[prompt]
async fn review_ready(code: &str) -> String {
    review_sync(code)
}

#[prompt]
async fn review_yielding(code: &str) -> String {
    tokio::task::yield_now().await;
    review_sync(code)
}

#[prompt(blocking)]
fn review_blocking(code: &str) -> String {
    review_sync(code)
}

#[derive(Template)]
#[template(path = "benches/templates/review.md")]
struct Review<'a> {
    code: &'a str,
}

/// Gives the same text as `review_sync`.
#[prompt]
fn review_template(code: &str) -> Review<'_> {
    Review { code }
}

#[derive(Serialize)]
struct ChangedFile {
    path: String,
    diff: String,
}

#[derive(Template)]
#[template(path = "benches/templates/review_files.md")]
struct ReviewFiles {
    files: Vec<ChangedFile>,
}

fn list_changed_files(file_count: usize, diff: &str) -> Vec<ChangedFile> {
    let create_file = |index| ChangedFile {
        path: format!("src/file_{index}.rs"),
        diff: diff.into(),
    };
    (0..file_count).map(create_file).collect()
}

#[prompt]
fn review_files_text(file_count: usize, diff: &str) -> String {
    let mut text = Text::new();
    write_text!(text, "Review these changes.\n\n");
    for ChangedFile { path, diff } in list_changed_files(file_count, diff) {
        write_text!(text, "## {path}\n\n```diff\n{diff}\n```\n\n");
    }
    write_text!(text, "Be brief.");
    text.finish()
}

#[prompt]
fn review_files_template(file_count: usize, diff: &str) -> ReviewFiles {
    ReviewFiles {
        files: list_changed_files(file_count, diff),
    }
}

#[prompt]
fn generate_messages(count: usize) -> Vec<Message> {
    (0..count)
        .map(|turn| Message::user(text!("This is turn {turn} of the conversation.")))
        .collect()
}

#[prompt]
fn show_image(bytes: State<Vec<u8>>) -> Content {
    Content::image(&bytes[..], "image/png")
}

struct CustomerNames(Vec<String>);

fn list_customer_names(CustomerNames(names): &CustomerNames) -> &[String] {
    names
}

#[prompt]
fn select_customer(#[arg(complete = list_customer_names)] name: &str) -> &str {
    name
}

#[derive(Form)]
struct Note {
    text: String,
}

#[prompt]
async fn ask_note(code: &str, cx: Context<'_>) -> Result<String> {
    let note = cx.ask("note", "Why?").await?;
    Ok(note.map_or_else(|| review_sync(code), |Note { text }| text))
}

#[resource(uri = "docs://{page}")]
fn read_page(_page: &str, text: State<String>) -> String {
    text.to_string()
}

fn create_builder(prompts: impl IntoIterator<Item = Prompt>) -> ServerBuilder {
    Server::builder("bench", "1.0.0").prompts(prompts)
}

/// Returns at least `length` bytes of prose and markup. The yardstick benchmark uses source code.
fn generate_prose(length: usize) -> String {
    let line = "The café's \"daily\" report lists 12 orders; see <b>notes</b>\tand C:\\tmp.\n";
    line.repeat(length.div_ceil(line.len()))
}

fn build_request_line(id: usize, method: &str, mut params: Value) -> String {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
    format!("{request}\n")
}

/// Returns the median duration of one iteration. `run_iterations` takes the iteration count.
async fn measure_median(mut run_iterations: impl AsyncFnMut(u32)) -> Duration {
    let mut measure_round = async |iteration_count| {
        let start_time = Instant::now();
        run_iterations(iteration_count).await;
        start_time.elapsed() / iteration_count
    };
    // Warm up, then choose an iteration count that makes a round last about 20 ms.
    measure_round(1).await;
    let estimate = Duration::from_millis(20).div_duration_f64(measure_round(2).await);
    let iteration_count = (estimate as u32).clamp(1, MAX_ITERATIONS);
    let mut durations = Vec::new();
    for _ in 0..5 {
        durations.push(measure_round(iteration_count).await);
    }
    durations.sort();
    durations[2]
}

/// Prints a table row with the duration of one request through each entry point.
async fn benchmark_request(
    label: &str,
    builder: ServerBuilder,
    method: &str,
    params: Value,
) -> Result<()> {
    let server = builder.build()?;
    let line = build_request_line(1, method, params.clone());
    let session = server.session();
    let response = session.handle(line.as_bytes()).await;
    let response: Value = serde_json::from_slice(&response.ok_or("the request got no response")?)?;
    assert!(
        response["result"].is_object() && response["result"]["isError"] != true,
        "{label}: {response}"
    );

    let input = line.repeat((MAX_ITERATIONS as usize).min((64 << 20) / line.len()));
    let stream_duration = measure_median(async |iteration_count| {
        let requests = &input.as_bytes()[..line.len() * iteration_count as usize];
        server.serve(requests, tokio::io::sink()).await.unwrap()
    })
    .await;
    let session_duration = measure_median(async |iteration_count| {
        for _ in 0..iteration_count {
            session.handle(line.as_bytes()).await;
        }
    })
    .await;

    let mut service = server.http_service(HttpConfig::new());
    let body = Bytes::from(line);
    let name = params["name"]
        .as_str()
        .or(params["uri"].as_str())
        .unwrap_or_default();
    let http_duration = measure_median(async |iteration_count| {
        for _ in 0..iteration_count {
            let request = Request::post("/mcp")
                .header("host", "localhost")
                .header("mcp-protocol-version", "2026-07-28")
                .header("mcp-method", method)
                .header("mcp-name", name)
                .body(Body::from(body.clone()));
            let response = service.call(request.unwrap()).await.unwrap();
            assert!(response.status().is_success());
            to_bytes(Body::new(response.into_body()), usize::MAX)
                .await
                .unwrap();
        }
    })
    .await;
    println!("| {label} | {stream_duration:.1?} | {session_duration:.1?} | {http_duration:.1?} |");
    Ok(())
}

async fn benchmark_get(
    label: &str,
    builder: ServerBuilder,
    name: &str,
    arguments: Value,
) -> Result<()> {
    let params = json!({"name": name, "arguments": arguments});
    benchmark_request(label, builder, "prompts/get", params).await
}

/// Runs the benchmarks whose cost depends on the length of a text.
async fn benchmark_text_length(length: usize, length_label: &str) -> Result<()> {
    let arguments = json!({"code": generate_prose(length)});
    for (kind, name) in [
        ("sync", "review_sync"),
        ("async, ready", "review_ready"),
        ("async, yields", "review_yielding"),
        ("blocking", "review_blocking"),
    ] {
        let label = format!("{kind}, {length_label}");
        let builder = create_builder([REVIEW_SYNC, REVIEW_READY, REVIEW_YIELDING, REVIEW_BLOCKING]);
        benchmark_get(&label, builder, name, arguments.clone()).await?;
    }

    let label = format!("`derive(Template)`, {length_label}");
    let builder = create_builder([REVIEW_TEMPLATE]);
    benchmark_get(&label, builder, "review_template", arguments.clone()).await?;

    let label = format!("prompt as a tool, {length_label}");
    let builder = create_builder([REVIEW_SYNC]).prompts_as_tools();
    let params = json!({"name": "review_sync", "arguments": arguments});
    benchmark_request(&label, builder, "tools/call", params).await?;

    let label = format!("resource, {length_label}");
    let builder = create_builder([])
        .state(generate_prose(length))
        .resources([READ_PAGE]);
    benchmark_request(
        &label,
        builder,
        "resources/read",
        json!({"uri": "docs://intro"}),
    )
    .await?;

    let label = format!("one elicitation round, {length_label}");
    benchmark_get(&label, create_builder([ASK_NOTE]), "ask_note", arguments).await
}

/// Runs the benchmarks whose cost depends on an item count, which is proportional to `scale`.
async fn benchmark_item_count(scale: usize) -> Result<()> {
    let names = Vec::from_iter((0..50 * scale).map(|index| format!("argument_{index}")));
    let prompt = names
        .iter()
        .fold(Prompt::builder("many_arguments"), |prompt, name| {
            prompt.argument(Argument::new(name))
        })
        .handler(|_, _| "Done.");
    let label = format!("{} arguments", names.len());
    let arguments = Value::from_iter(names.iter().map(|name| (name, "value")));
    benchmark_get(
        &label,
        create_builder([prompt]),
        "many_arguments",
        arguments,
    )
    .await?;

    let message_count = 200 * scale;
    let label = format!("{message_count} messages");
    let builder = create_builder([GENERATE_MESSAGES]);
    benchmark_get(
        &label,
        builder,
        "generate_messages",
        json!({"count": message_count}),
    )
    .await?;

    let file_count = 10 * scale;
    let diff = generate_prose(200);
    let expected_text = review_files_text(file_count, &diff);
    let reply = review_files_template(file_count, &diff).render_embedded()?;
    assert_eq!(reply.messages[0].text(), Some(&*expected_text));
    for (kind, name) in [
        ("`write_text!`", "review_files_text"),
        ("`derive(Template)`", "review_files_template"),
    ] {
        let label = format!("{kind}, loop over {file_count} files");
        let builder = create_builder([REVIEW_FILES_TEXT, REVIEW_FILES_TEMPLATE]);
        let arguments = json!({"file_count": file_count, "diff": diff});
        benchmark_get(&label, builder, name, arguments).await?;
    }

    let image_kib = 512 * scale;
    let label = format!("image of {image_kib} KiB");
    let builder = create_builder([SHOW_IMAGE]).state(vec![7_u8; image_kib << 10]);
    benchmark_get(&label, builder, "show_image", json!({})).await?;

    let names = Vec::from_iter((0..100_000 * scale).map(|index| format!("Customer {index:x} Ltd")));
    let label = format!("completion over {} values", names.len());
    let builder = create_builder([SELECT_CUSTOMER]).state(CustomerNames(names));
    let params = json!({
        "ref": {"type": "ref/prompt", "name": "select_customer"},
        "argument": {"name": "name", "value": "ab"},
    });
    benchmark_request(&label, builder, "completion/complete", params).await?;

    let prompt_count = 1000 * scale;
    let create_listing_builder = || {
        create_builder((0..prompt_count).map(|index| {
            Prompt::builder(&format!("prompt_{index}"))
                .description("One of many.")
                .argument(Argument::new("topic"))
                .tag(["odd", "even"][index % 2])
                .handler(|_, _| "Done.")
        }))
    };
    let label = format!("listing {prompt_count} prompts");
    benchmark_request(&label, create_listing_builder(), "prompts/list", json!({})).await?;
    let builder = create_listing_builder().require_scope("odd", "all");
    benchmark_request(
        &format!("{label}, half hidden"),
        builder,
        "prompts/list",
        json!({}),
    )
    .await
}

/// Times a list change until one connection has read it for each of its subscriptions.
async fn benchmark_list_changed(subscription_count: usize) -> Result<()> {
    let server = create_builder([]).build()?;
    let (mut input, reader) = duplex(1 << 20);
    let (writer, output) = duplex(1 << 20);
    let task_server = server.clone();
    tokio::spawn(async move { task_server.serve(reader, writer).await });
    let mut lines = BufReader::new(output).lines();
    for id in 0..subscription_count {
        let params = json!({"notifications": {"promptsListChanged": true}});
        let line = build_request_line(id, "subscriptions/listen", params);
        input.write_all(line.as_bytes()).await?;
        lines.next_line().await?;
    }
    let duration = measure_median(async |iteration_count| {
        for _ in 0..iteration_count {
            server.replace(REVIEW_SYNC).unwrap();
            for _ in 0..subscription_count {
                assert!(lines.next_line().await.unwrap().is_some());
            }
        }
    })
    .await;
    println!("| `list_changed` to {subscription_count} subscriptions | {duration:.1?} | | |");
    Ok(())
}

struct TenantStore(HashMap<String, HashMap<String, Prompt>>);

impl TenantStore {
    fn get_prompts(&self, cx: Context<'_>) -> &HashMap<String, Prompt> {
        &self.0[&cx.caller().unwrap().id]
    }
}

impl PromptProvider for TenantStore {
    async fn list_prompts(&self, cx: Context<'_>) -> Result<Vec<Prompt>> {
        Ok(self.get_prompts(cx).values().cloned().collect())
    }

    async fn find_prompt(&self, name: &str, cx: Context<'_>) -> Result<Option<Prompt>> {
        Ok(self.get_prompts(cx).get(name).cloned())
    }
}

/// Times requests that cycle through `active_count` of `tenant_count` tenants with 100 prompts each.
async fn benchmark_provider(tenant_count: usize, active_count: usize) -> Result<()> {
    let create_prompt = |index| {
        let name = format!("prompt_{index}");
        let prompt = Prompt::builder(&name).argument(Argument::new("topic"));
        (
            name,
            prompt.description("One of many.").handler(|_, _| "Done."),
        )
    };
    let tenants = (0..tenant_count).map(|index| format!("tenant_{index}"));
    let create_entry = |tenant| (tenant, (0..100).map(create_prompt).collect());
    let store = TenantStore(tenants.clone().map(create_entry).collect());
    let server = create_builder([]).add_provider(store).build()?;
    let sessions = Vec::from_iter(tenants.map(|id| server.bind_caller(Caller::new(id)).session()));
    let mut sessions = sessions[..active_count].iter().cycle();
    let params = json!({"name": "prompt_7", "arguments": {"topic": "knots"}});
    for (method, expected) in [("prompts/get", "Done."), ("prompts/list", "prompt_99")] {
        let line = build_request_line(1, method, params.clone());
        let response = sessions.next().unwrap().handle(line.as_bytes()).await;
        assert!(String::from_utf8(response.unwrap())?.contains(expected));
        let duration = measure_median(async |iteration_count| {
            for session in sessions.by_ref().take(iteration_count as usize) {
                session.handle(line.as_bytes()).await;
            }
        })
        .await;
        println!(
            "| provider, `{method}`, {active_count} of {tenant_count} tenants | | {duration:.1?} | |"
        );
    }
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    println!("| Request | `serve`, pipelined | `Session` | `HttpService` |\n|---|--:|--:|--:|");
    benchmark_text_length(200, "200 B").await?;
    benchmark_text_length(1 << 20, "1 MiB").await?;
    let arguments = json!({"code": generate_prose(10 << 20)});
    benchmark_get(
        "sync, 10 MiB",
        create_builder([REVIEW_SYNC]),
        "review_sync",
        arguments,
    )
    .await?;
    for scale in [1, 10] {
        benchmark_item_count(scale).await?;
        benchmark_list_changed(100 * scale).await?;
    }
    for (tenant_count, active_count) in [(10, 10), (1000, 10), (1000, 1000)] {
        benchmark_provider(tenant_count, active_count).await?;
    }
    Ok(())
}
