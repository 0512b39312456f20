use std::sync::{Arc, Mutex};

use mcp_prompts::{Error, HttpConfig, ServerBuilder, prompt, resource};
use serde_json::{Value, json};

use crate::client::{Client, assert_error_contains, get_text};
use crate::server::{TestServer, create_auth, create_builder};

#[prompt(tags = ["admin"])]
fn purge(#[arg(complete = ["all"])] target: Option<&str>) -> String {
    target.unwrap_or("nothing").into()
}

#[resource(uri = "vault://root", tags = ["admin"])]
fn vault() -> &'static str {
    "keys"
}

async fn start_with_auth(builder: ServerBuilder) -> TestServer {
    TestServer::start_listener(
        builder.prompts_as_tools(),
        HttpConfig::new().auth(create_auth()),
    )
    .await
}

async fn probe_admin_entries(client: &Client) -> Vec<Value> {
    let completion = json!({
        "ref": {"type": "ref/prompt", "name": "purge"},
        "argument": {"name": "target", "value": ""},
    });
    let mut responses = Vec::new();
    for (method, params) in [
        ("prompts/list", json!({})),
        ("prompts/get", json!({"name": "purge"})),
        ("prompts/get", json!({"name": "purgee"})),
        ("completion/complete", completion),
        ("tools/list", json!({})),
        ("tools/call", json!({"name": "purge"})),
        ("resources/list", json!({})),
        ("resources/read", json!({"uri": "vault://root"})),
    ] {
        responses.push(client.call_method(method, params).await);
    }
    responses
}

#[tokio::test]
async fn hidden_entries_are_indistinguishable_from_absent_ones() {
    let create_full_builder = || create_builder().prompts([PURGE]).resources([VAULT]);
    let by_closure = create_full_builder()
        .visible(|info, cx| !info.has_tag("admin") || cx.caller().unwrap().id == "root");
    let reference_server = start_with_auth(create_builder()).await;
    for test_server in [
        start_with_auth(create_full_builder().require_scope("admin", "admin")).await,
        start_with_auth(by_closure).await,
    ] {
        let hiding_client = test_server.client.add_bearer_token("guest:");
        let reference_client = reference_server.client.add_bearer_token("guest:");
        for (hiding_client, reference_client) in hiding_client
            .create_version_clients()
            .await
            .into_iter()
            .zip(reference_client.create_version_clients().await)
        {
            let as_guest = probe_admin_entries(&hiding_client).await;
            assert_eq!(as_guest, probe_admin_entries(&reference_client).await);
            let as_admin = probe_admin_entries(&hiding_client.add_bearer_token("root:admin")).await;
            assert_eq!(get_text(&as_admin[1]), "nothing");
            as_admin
                .iter()
                .zip(&as_guest)
                .for_each(|(admin, guest)| assert_ne!(admin, guest));
        }
    }
}

#[tokio::test]
async fn caller_dependent_list_is_private_on_every_page() {
    let create_paged_builder = || create_builder().page_size(1);
    let anonymous_server = TestServer::start_default(create_paged_builder()).await;
    let filtered_server =
        TestServer::start_default(create_paged_builder().visible(|_, _| true)).await;
    let authenticated_server = start_with_auth(create_paged_builder()).await;
    for (client, scope) in [
        (anonymous_server.client.clone(), "public"),
        (
            anonymous_server
                .client
                .add_bearer_token("checked by a proxy"),
            "private",
        ),
        (
            anonymous_server.client.set_header("cookie", "login=1"),
            "private",
        ),
        (filtered_server.client.clone(), "private"),
        (
            authenticated_server.client.add_bearer_token("a:"),
            "private",
        ),
    ] {
        let first = client.call_method("prompts/list", json!({})).await["result"].take();
        let second = client
            .call_method("prompts/list", json!({"cursor": first["nextCursor"]}))
            .await["result"]
            .take();
        assert_eq!(second["prompts"][0]["name"], "whoami");
        assert_eq!([&first["cacheScope"], &second["cacheScope"]], [scope; 2]);
    }
}

#[tokio::test]
async fn middleware_sees_caller_and_result_and_can_reject() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let audit = log.clone();
    let test_server = start_with_auth(create_builder().around(move |cx, next| {
        let audit = audit.clone();
        Box::pin(async move {
            let caller_id = &cx.caller().unwrap().id;
            let result = if caller_id == "banned" {
                Err(Error::refused("Not you."))
            } else {
                next.await
            };
            audit
                .lock()
                .unwrap()
                .push(format!("{caller_id} {} {}", cx.name(), result.is_ok()));
            result
        })
    }))
    .await;
    let [handshake_client, stateless_client] = test_server
        .client
        .add_bearer_token("a:")
        .create_version_clients()
        .await;
    handshake_client.get_prompt("whoami", json!({})).await;
    stateless_client
        .call_method("tools/call", json!({"name": "echo"}))
        .await;
    assert_error_contains(
        &stateless_client
            .add_bearer_token("banned:")
            .get_prompt("whoami", json!({}))
            .await,
        "Not you.",
    );
    assert_eq!(
        *log.lock().unwrap(),
        ["a whoami true", "a echo false", "banned whoami false"]
    );
}
