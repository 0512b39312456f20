use mcp_prompts::{Auth, HttpConfig, ServerBuilder};
use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{PING, assert_error_contains, get_header, get_text, read_json};
use crate::server::{TestServer, create_auth, create_builder};

const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

async fn start_oauth_server() -> TestServer {
    let auth = create_auth()
        .resource("https://prompts.example/mcp", ["https://login.example"])
        .require_scopes(["read", "use"]);
    TestServer::start_listener(create_builder(), HttpConfig::new().auth(auth)).await
}

#[tokio::test]
async fn each_rejection_has_matching_challenge() {
    let test_server = start_oauth_server().await;
    let parameters = format!(
        r#"scope="read use", resource_metadata="https://prompts.example{METADATA_PATH}/mcp""#
    );
    for (client, status, error) in [
        (test_server.client.clone(), 401, ""),
        (
            test_server.client.set_header("authorization", "Basic YTpi"),
            401,
            "",
        ),
        (
            test_server
                .client
                .set_url(test_server.address, "/mcp?access_token=a:read,use"),
            401,
            "",
        ),
        (
            test_server.client.add_bearer_token("forged"),
            401,
            r#"error="invalid_token", "#,
        ),
        (
            test_server.client.add_bearer_token("a:read"),
            403,
            r#"error="insufficient_scope", "#,
        ),
    ] {
        let response = client.post_body(PING).await;
        assert_eq!(response.status(), status);
        assert_eq!(
            get_header(&response, "www-authenticate"),
            format!("Bearer {error}{parameters}")
        );
    }
}

#[tokio::test]
async fn session_id_does_not_replace_token() {
    let test_server = start_oauth_server().await;
    for client in test_server
        .client
        .set_header("authorization", "bearer u-1:read,use")
        .create_version_clients()
        .await
    {
        assert!(get_text(&client.get_prompt("whoami", json!({})).await).starts_with("u-1 with"));
        assert_eq!(
            client
                .remove_header("authorization")
                .send_request("prompts/list", json!({}))
                .await
                .status(),
            401
        );
        assert_eq!(
            client
                .remove_header("authorization")
                .request_notifications()
                .await
                .status(),
            401
        );
    }
}

#[tokio::test]
async fn verifier_error_or_panic_returns_503_without_cause() {
    let panicking_auth =
        Auth::bearer(
            |token| async move { panic!("the key server is down, so {token} is unchecked") },
        );
    for auth in [create_auth(), panicking_auth] {
        let test_server =
            TestServer::start_listener(create_builder(), HttpConfig::new().auth(auth)).await;
        let response = test_server
            .client
            .add_bearer_token("outage")
            .post_body(PING)
            .await;
        assert_eq!(response.status(), 503);
        assert!(!response.text().await.unwrap().contains("key server"));
    }
}

#[tokio::test]
async fn metadata_requires_no_token() {
    let test_server = start_oauth_server().await;
    for path in [METADATA_PATH.to_owned(), format!("{METADATA_PATH}/mcp")] {
        let expected = json!({
            "resource": "https://prompts.example/mcp",
            "authorization_servers": ["https://login.example"],
            "bearer_methods_supported": ["header"],
            "scopes_supported": ["read", "use"],
        });
        assert_eq!(
            read_json(
                test_server
                    .client
                    .set_url(test_server.address, &path)
                    .send_http(Method::GET, "")
                    .await
            )
            .await,
            expected
        );
    }
}

#[tokio::test]
async fn shared_token_must_match_exactly() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new().auth(Auth::token("sesame")),
    )
    .await;
    assert!(
        get_text(
            &test_server
                .client
                .add_bearer_token("sesame")
                .get_prompt("whoami", json!({}))
                .await
        )
        .starts_with("token with")
    );
    for invalid_token in ["sesam", "sesame2", "Sesame", ""] {
        assert_eq!(
            test_server
                .client
                .add_bearer_token(invalid_token)
                .post_body(PING)
                .await
                .status(),
            401
        );
    }
    assert_eq!(
        get_header(
            &test_server.client.post_body(PING).await,
            "www-authenticate"
        ),
        "Bearer"
    );
    assert_eq!(
        test_server
            .client
            .set_url(test_server.address, METADATA_PATH)
            .send_http(Method::GET, "")
            .await
            .status(),
        404
    );
}

#[tokio::test]
async fn require_scopes_calls_accumulate() {
    let auth = create_auth()
        .require_scopes(["a"])
        .require_scopes(["b", "a"])
        .require_scopes([""; 0]);
    let test_server =
        TestServer::start_listener(create_builder(), HttpConfig::new().auth(auth)).await;
    let client = test_server.client.remove_header("mcp-protocol-version");
    for (token, missing_scope) in [("u:b", r#"scope "a""#), ("u:a", r#"scope "b""#)] {
        let response = client.add_bearer_token(token).post_body(PING).await;
        assert_eq!(response.status(), 403);
        assert!(get_header(&response, "www-authenticate").contains(r#"scope="a b""#));
        assert_error_contains(&read_json(response).await, missing_scope);
    }
    let response = client.add_bearer_token("u:a,b").post_body(PING).await;
    assert_eq!(response.status(), 200);
}

async fn fetch_metadata(builder: ServerBuilder, auth: Auth) -> Value {
    let test_server = TestServer::start_listener(builder, HttpConfig::new().auth(auth)).await;
    let client = test_server
        .client
        .set_url(test_server.address, METADATA_PATH);
    read_json(client.send_http(Method::GET, "").await).await
}

#[tokio::test]
async fn metadata_lists_each_scope_of_visibility_rules_once() {
    let auth = create_auth().resource("https://prompts.example/mcp", ["https://login.example"]);
    for (auth, expected) in [
        (auth.clone(), json!(["admin", "read"])),
        (auth.require_scopes(["read"]), json!(["read", "admin"])),
    ] {
        let builder = create_builder()
            .require_scope("ops", "admin")
            .require_scope("billing", "admin")
            .require_scope("docs", "read");
        assert_eq!(
            fetch_metadata(builder, auth).await["scopes_supported"],
            expected
        );
    }
}

#[tokio::test]
async fn authorization_servers_accumulate() {
    let auth = create_auth()
        .resource("https://prompts.example/mcp", ["https://a.example"])
        .resource("https://prompts.example/mcp", ["https://b.example"]);
    let metadata = fetch_metadata(create_builder(), auth).await;
    assert_eq!(
        metadata["authorization_servers"],
        json!(["https://a.example", "https://b.example"])
    );
}
