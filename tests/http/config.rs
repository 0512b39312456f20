//! The validation of `HttpConfig`.

use std::io::ErrorKind;
use std::time::Duration;

use mcp_prompts::{Auth, HttpConfig};

use crate::client::{Client, PING, assert_error_contains, read_json, run_with_timeout};
use crate::server::{bind_loopback, create_auth, create_builder};

#[tokio::test]
async fn listener_rejects_invalid_setting_and_names_it() {
    let config = HttpConfig::new;
    let resource = |auth: Auth, url| auth.resource(url, ["https://login.example"]);
    let two_resources = resource(resource(create_auth(), "https://a/mcp"), "https://b/mcp");
    let server = create_builder().build().unwrap();
    for (config, expected) in [
        (config().keep_alive(Duration::ZERO), "keep_alive"),
        (config().keep_alive(Duration::from_nanos(1)), "keep_alive"),
        (config().read_timeout(Duration::ZERO), "read_timeout"),
        (config().max_connections(0), "max_connections"),
        (config().limit_unwritten_bytes(0), "limit_unwritten_bytes"),
        (config().rate_limit(0, Duration::from_secs(1)), "rate_limit"),
        (config().rate_limit(1, Duration::ZERO), "rate_limit"),
        (config().allow_host(""), "allow_host"),
        (config().allow_host("https://a.example"), "allow_host"),
        (config().allow_origin("a.example"), "allow_origin"),
        (config().auth(Auth::token("")), "Auth::token"),
        (config().auth(Auth::token("sesame\n")), "Auth::token"),
        (config().auth(create_auth()).auth(create_auth()), "twice"),
        (
            config().auth(create_auth().require_scopes(["a b"])),
            "require_scopes",
        ),
        (
            config().auth(resource(create_auth(), "/mcp")),
            "absolute URL",
        ),
        (config().auth(two_resources), "two URLs"),
    ] {
        let (listener, _) = bind_loopback().await;
        let service = server.http_service(config.clone());
        let listen_error = service
            .listen(listener, async {})
            .await
            .expect_err(expected);
        let serve_result = run_with_timeout(server.serve_http("127.0.0.1:0", config)).await;
        for error in [listen_error, serve_result.unwrap_err()] {
            let message = error.to_string();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(
                message.contains(expected) && !message.contains("sesame"),
                "{message}"
            );
        }
    }
}

#[tokio::test]
async fn mounted_service_with_invalid_config_returns_500() {
    let config = HttpConfig::new().keep_alive(Duration::ZERO);
    let service = create_builder().build().unwrap().http_service(config);
    let (listener, address) = bind_loopback().await;
    let app = axum::Router::new().route_service("/mcp", service);
    tokio::spawn(axum::serve(listener, app).into_future());
    let response = Client::new(address).post_body(PING).await;
    assert_eq!(response.status(), 500);
    assert_error_contains(&read_json(response).await, "HttpConfig");
}

#[test]
fn validation_reports_all_errors() {
    let config = HttpConfig::new().drain_timeout(Duration::ZERO);
    config.validate_settings().unwrap();
    let config = config.max_connections(0).keep_alive(Duration::ZERO);
    assert_eq!(config.validate_settings().unwrap_err().problems().len(), 2);
}
