//! Every template is rejected or matches without a panic, and no URI gives a handler a path that
//! escapes its directory.
#![no_main]

use std::cell::RefCell;
use std::path::{Component, Path};

use mcp_prompts::__private::ExecutionMode;
use mcp_prompts::{Argument, Resource, Server, TestClient};
use mcp_prompts_fuzz::{SERVER, block_on};
use serde_json::json;

thread_local!(static TEMPLATE: RefCell<String> = RefCell::default());

/// The expansion of `#[resource]`, with a template that is not a literal.
const ECHO_RESOURCE: Resource = Resource::from_fn(|| {
    TEMPLATE
        .with_borrow(|template| Resource::builder("echo", template))
        .argument(Argument::new("a"))
        .build_resource(ExecutionMode::Inline, |parameters| {
            let path = parameters.take_value::<&str, _>();
            parameters.prepare_call()?.convert_value(path?)
        })
});

/// Asserts that the path which the resource at `uri` returns, if any, is relative and has no `..`.
fn assert_path_is_contained(server: &Server, uri: &str) {
    let client = TestClient::new(server);
    if let Ok(result) = block_on(client.request("resources/read", json!({"uri": uri}))) {
        let path = Path::new(result["contents"][0]["text"].as_str().unwrap());
        let is_contained = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        assert!(path.components().all(is_contained));
    }
}

libfuzzer_sys::fuzz_target!(|input: (&str, &str)| {
    let (template, uri) = input;
    TEMPLATE.set(template.into());
    let builder = Server::builder("fuzz", "1").resources([ECHO_RESOURCE]);
    if let Ok(server) = builder.build() {
        assert_path_is_contained(&server, uri);
    }
    assert_path_is_contained(&SERVER, &format!("files://c/{uri}"));
});
