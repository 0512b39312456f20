use mcp_prompts::HttpConfig;
use reqwest::Method;

use crate::client::{Client, PING, assert_error_contains, get_header, read_json};
use crate::server::{TestServer, create_auth, create_builder};

async fn get_ping_status(client: &Client, host: &str, origin: Option<&str>) -> u16 {
    let client = client
        .remove_header("mcp-protocol-version")
        .set_header("host", host);
    origin
        .map_or(client.clone(), |origin| client.set_header("origin", origin))
        .post_body(PING)
        .await
        .status()
        .as_u16()
}

#[tokio::test]
async fn default_allows_only_loopback_and_error_names_setting() {
    let test_server = TestServer::start_default(create_builder()).await;
    for host in [
        "localhost",
        "LOCALHOST:80",
        "127.0.0.1:9",
        "[::1]",
        "[::1]:9",
    ] {
        assert_eq!(
            get_ping_status(&test_server.client, host, Some("http://localhost:6274")).await,
            200,
            "{host}"
        );
    }
    for name in [
        "other.example",
        "localhost.other.example",
        "127.0.0.1.other.example",
        "localhost:1@other.example",
    ] {
        assert_eq!(
            get_ping_status(&test_server.client, name, None).await,
            403,
            "{name}"
        );
        assert_eq!(
            get_ping_status(
                &test_server.client,
                "localhost",
                Some(&format!("http://{name}"))
            )
            .await,
            403,
            "{name}"
        );
    }
    for (name, value, setting) in [
        ("host", "web:8080", "allow_host"),
        ("origin", "null", "allow_origin"),
    ] {
        let response = test_server
            .client
            .set_header(name, value)
            .post_body(PING)
            .await;
        assert_eq!(
            (
                response.status().as_u16(),
                get_header(&response, "access-control-allow-origin")
            ),
            (403, "")
        );
        assert_error_contains(&read_json(response).await, setting);
    }
}

#[tokio::test]
async fn hosts_and_origins_can_be_allowed() {
    let config = HttpConfig::new()
        .allow_host("web")
        .allow_host("db:81")
        .allow_origin("https://app.example/");
    let test_server = TestServer::start_listener(create_builder(), config).await;
    for (host, origin, expected) in [
        ("web:8080", None, 200),
        ("db:81", None, 200),
        ("db:82", None, 403),
        ("web", Some("https://web"), 200),
        ("web", Some("https://app.example"), 200),
        ("web", Some("http://app.example"), 403),
        ("web", Some("http://localhost"), 403),
    ] {
        assert_eq!(
            get_ping_status(&test_server.client, host, origin).await,
            expected,
            "{host} {origin:?}"
        );
    }
}

#[tokio::test]
async fn wildcard_host_still_rejects_dns_rebinding() {
    let test_server =
        TestServer::start_listener(create_builder(), HttpConfig::new().allow_host("*")).await;
    assert_eq!(
        get_ping_status(&test_server.client, "other.example", None).await,
        200
    );
    assert_eq!(
        get_ping_status(
            &test_server.client,
            "other.example",
            Some("http://other.example")
        )
        .await,
        403
    );
}

#[tokio::test]
async fn allowed_origin_receives_cors_headers_on_challenge() {
    let test_server = TestServer::start_listener(
        create_builder(),
        HttpConfig::new()
            .allow_origin("https://app.example")
            .auth(create_auth()),
    )
    .await;
    let browser_client = test_server
        .client
        .set_header("origin", "https://app.example");
    let requested_headers =
        "authorization, content-type, mcp-method, mcp-name, mcp-protocol-version";
    let preflight = browser_client
        .set_header("access-control-request-headers", requested_headers)
        .send_http(Method::OPTIONS, "")
        .await;
    assert_eq!(
        (
            preflight.status().as_u16(),
            get_header(&preflight, "access-control-allow-headers")
        ),
        (204, requested_headers)
    );
    assert!(get_header(&preflight, "access-control-allow-methods").contains("POST"));
    for response in [
        preflight,
        browser_client.post_body(PING).await,
        browser_client
            .add_bearer_token("a:")
            .request_notifications()
            .await,
    ] {
        assert_eq!(
            get_header(&response, "access-control-allow-origin"),
            "https://app.example"
        );
        assert_eq!(get_header(&response, "vary"), "origin");
        let exposed = get_header(&response, "access-control-expose-headers");
        assert!(
            exposed.contains("mcp-session-id") && exposed.contains("www-authenticate"),
            "{exposed}"
        );
    }
}

#[tokio::test]
async fn non_loopback_address_requires_auth_or_allow_anonymous() {
    // The check fails before a socket is bound.
    let error = create_builder()
        .build()
        .unwrap()
        .serve_http("0.0.0.0:0", HttpConfig::new())
        .await
        .unwrap_err();
    assert!(error.to_string().contains("allow_anonymous"), "{error}");
}
