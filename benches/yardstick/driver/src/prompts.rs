//! The workloads for servers of the twenty `review_NN` prompts.

use fastrand::Rng;
use serde_json::json;

use crate::server_process::Transport::{self, Http, Stdio};
use crate::source_text::{choose_length, generate_source};
use crate::workload::{Call, Client, Workload};

const LANGUAGES: [&str; 5] = ["go", "javascript", "python", "rust", "typescript"];

fn build_get_call(prompt_index: usize, code: &str, language: &str) -> Call {
    let name = format!("review_{prompt_index:02}");
    let text = format!("Find the defects in this {language} source, worst first.\n\n{code}");
    Call {
        params: json!({"name": name, "arguments": {"code": code, "language": language}}),
        expected: ("/result/messages/0/content/text".into(), text.into()),
    }
}

fn build_get_workload(
    name: &'static str,
    length: usize,
    transport: Transport,
    concurrency: usize,
) -> Workload {
    let code = generate_source(length, &mut Rng::with_seed(7));
    Workload {
        name,
        transport,
        concurrency,
        client: Client::Minimal,
        method: "prompts/get",
        calls: vec![build_get_call(7, &code, "rust")],
        marker: "// END",
    }
}

/// Each request has a random prompt, language and argument of 32 B to 4 KiB.
fn build_varied_workload(transport: Transport) -> Workload {
    let mut random = Rng::with_seed(11);
    let build_call = |_| {
        let length = choose_length(32.0, 4096.0, &mut random);
        let code = generate_source(length, &mut random);
        build_get_call(random.usize(..20), &code, LANGUAGES[random.usize(..5)])
    };
    Workload {
        calls: (0..1000).map(build_call).collect(),
        ..build_get_workload("get-varied", 0, transport, 32)
    }
}

pub fn build_list_workload(transport: Transport, concurrency: usize) -> Workload {
    let pointer = "/result/prompts/19/arguments/1/description";
    Workload {
        method: "prompts/list",
        calls: vec![Call {
            params: json!({}),
            expected: (pointer.into(), "The language it is written in".into()),
        }],
        marker: "review_19",
        ..build_get_workload("list", 0, transport, concurrency)
    }
}

fn build_completion_workload(transport: Transport) -> Workload {
    Workload {
        method: "completion/complete",
        calls: vec![Call {
            params: json!({
                "ref": {"type": "ref/prompt", "name": "review_07"},
                "argument": {"name": "language", "value": "py"},
            }),
            expected: ("/result/completion/values/0".into(), "python".into()),
        }],
        marker: "python",
        ..build_get_workload("complete", 0, transport, 32)
    }
}

pub fn list_prompt_workloads() -> Vec<Workload> {
    let build_client_workload = |client, transport| Workload {
        client,
        ..build_get_workload("get", 200, transport, 32)
    };
    vec![
        build_get_workload("get", 200, Stdio, 1),
        build_get_workload("get", 200, Stdio, 32),
        build_client_workload(Client::Handshake, Stdio),
        build_client_workload(Client::ClaudeCode, Stdio),
        build_varied_workload(Stdio),
        build_get_workload("get-64k", 64 << 10, Stdio, 1),
        build_get_workload("get-1m", 1 << 20, Stdio, 1),
        build_list_workload(Stdio, 32),
        build_completion_workload(Stdio),
        build_get_workload("get", 200, Http, 32),
        build_client_workload(Client::ClaudeCode, Http),
        build_varied_workload(Http),
        build_get_workload("get-64k", 64 << 10, Http, 4),
        build_get_workload("get-1m", 1 << 20, Http, 4),
        build_list_workload(Http, 32),
        build_completion_workload(Http),
    ]
}

pub fn list_adapter_workloads() -> Vec<Workload> {
    vec![
        build_get_workload("adapter get", 200, Stdio, 1),
        build_get_workload("adapter get", 200, Stdio, 32),
        build_get_workload("adapter get-1m", 1 << 20, Stdio, 1),
    ]
}
