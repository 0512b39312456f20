//! Resources and URI templates.

use std::time::Duration;

use mcp_prompts::{
    CacheScope, Caller, Context, Error, Message, Result, Revision, Server, TestClient, prompt,
    resource,
};
use serde_json::{Value, json};

use crate::support::*;

/// A page of the manual.
#[resource(
    uri = "docs://pages/{name}",
    title = "Page",
    mime_type = "text/markdown"
)]
async fn page(#[arg(complete = ["intro", "setup"])] name: &str) -> Result<Option<String>> {
    if name == "draft" {
        return Err(Error::invalid_argument("name", "it is not published"));
    }
    Ok((name != "missing").then(|| format!("page {name}")))
}

#[resource(uri = "docs://pages/index")]
fn index() -> &'static str {
    "the index"
}

#[resource(uri = "files://{version}/{+path}", blocking)]
fn file(version: u8, path: &str) -> Result<Vec<u8>> {
    Ok(format!("{version}{path}").into_bytes())
}

#[resource(uri = "many://{names}")]
fn many(names: Vec<&str>) -> String {
    names.concat()
}

#[resource(uri = "me://name")]
fn me(cx: Context<'_>) -> String {
    cx.client_name().unwrap_or_default().into()
}

#[resource(uri = "vault://key", tags = ["admin"])]
fn key() -> &'static str {
    "secret"
}

#[prompt]
async fn cite(uri: &str, cx: Context<'_>) -> Result<Vec<Message>> {
    Ok(vec![
        Message::user(cx.link(uri)?),
        Message::user(cx.embed(uri).await?),
    ])
}

fn create_server() -> Server {
    create_builder([CITE])
        .resources([PAGE, INDEX, FILE, MANY, ME])
        .cache(Duration::from_secs(1), CacheScope::Public)
        .build()
        .unwrap()
}

async fn read_resource(uri: &str) -> Value {
    match TestClient::new(&create_server())
        .request("resources/read", json!({"uri": uri}))
        .await
    {
        Ok(result) => result,
        Err(error) => json!({"code": error.code, "data": error.data}),
    }
}

#[tokio::test]
async fn fixed_uris_and_templates_are_listed_separately() {
    let client = TestClient::new(&create_server());
    let fixed =
        json!([{"name": "index", "uri": "docs://pages/index"}, {"name": "me", "uri": "me://name"}]);
    assert_eq!(
        client.request("resources/list", json!({})).await.unwrap()["resources"],
        fixed
    );
    let page = json!({"name": "page", "title": "Page", "description": "A page of the manual.",
        "uriTemplate": "docs://pages/{name}", "mimeType": "text/markdown"});
    assert_eq!(
        client
            .request("resources/templates/list", json!({}))
            .await
            .unwrap()["resourceTemplates"][0],
        page
    );
    assert_eq!(
        client.request("server/discover", json!({})).await.unwrap()["capabilities"]["resources"],
        json!({})
    );
    let params = json!({"ref": {"type": "ref/resource", "uri": "docs://pages/{name}"}, "argument": {"name": "name", "value": "s"}});
    assert_eq!(
        client.request("completion/complete", params).await.unwrap()["completion"]["values"],
        json!(["setup"])
    );
}

#[tokio::test]
async fn variables_are_decoded_and_typed() {
    let uri = "docs://pages/caf%C3%A9%20menu";
    assert_eq!(
        read_resource(uri).await["contents"],
        json!([{"uri": uri, "mimeType": "text/markdown", "text": "page café menu"}])
    );
    assert_eq!(
        read_resource("docs://pages/index").await["contents"][0]["text"],
        "the index"
    );
    let blob = json!([{"uri": "files://2/a/b", "mimeType": "application/octet-stream", "blob": "MmEvYg=="}]);
    assert_eq!(read_resource("files://2/a/b").await["contents"], blob);
    assert_eq!(
        read_resource("files://two/a").await["data"]["faults"][0]["argument"],
        "version"
    );
}

#[tokio::test]
async fn not_found_code_depends_on_the_revision() {
    let traversal_uris = [
        "files://1/../etc",
        "files://1/a/%2E%2E/b",
        "files://1//etc",
        "files://1/%20../etc",
        "files://1/%20/etc",
        "many://a,..%2Fb",
        "many://%5B%22%5Cu002e.%22%5D",
        "files://1/a%5C..%5Cb",
        "docs://pages/%2Fetc",
        "docs://pages/..",
    ];
    for uri in [
        "docs://pages/missing",
        "docs://pages/a/b",
        "docs://pages/",
        "docs://pages/%FF",
        "other://x",
    ]
    .into_iter()
    .chain(traversal_uris)
    {
        assert_eq!(
            read_resource(uri).await,
            json!({"code": -32602, "data": {"uri": uri}})
        );
    }
    let handshake_client = TestClient::new(&create_server()).revision(Revision::V2025_11_25);
    assert_eq!(
        handshake_client
            .request("resources/read", json!({"uri": "other://x"}))
            .await
            .unwrap_err()
            .code,
        -32002
    );
    assert_eq!(
        handshake_client
            .get("cite", &[("uri", "other://x")])
            .await
            .unwrap_err()
            .code,
        -32602
    );
}

#[tokio::test]
async fn resource_that_reads_the_context_has_private_cache_scope() {
    let public = read_resource("docs://pages/a").await;
    let personal = read_resource("me://name").await;
    assert_eq!(
        (
            &public["cacheScope"],
            &public["ttlMs"],
            &personal["cacheScope"]
        ),
        (&json!("public"), &json!(1000), &json!("private"))
    );
}

#[tokio::test]
async fn prompts_embed_and_link_only_visible_resources() {
    let reply = TestClient::new(&create_server())
        .get("cite", &[("uri", "docs://pages/a")])
        .await
        .unwrap();
    assert_eq!(
        reply.to_string(),
        "[user] link to docs://pages/a (page)\n\n[user] resource docs://pages/a, text/markdown\npage a\n"
    );

    let server = create_builder([CITE])
        .resources([KEY])
        .require_scope("admin", "all")
        .build()
        .unwrap();
    let anonymous = TestClient::new(&server);
    let admin = TestClient::new(&server).caller(Caller::new("a").scopes(["all"]));
    assert_eq!(
        get_text_or_error(&anonymous, "cite", &[("uri", "vault://key")]).await,
        r#"Resource not found: "vault://key""#
    );
    assert_eq!(
        anonymous
            .request("resources/list", json!({}))
            .await
            .unwrap()["resources"],
        json!([])
    );
    assert!(
        anonymous
            .request("resources/read", json!({"uri": "vault://key"}))
            .await
            .is_err()
    );
    assert!(
        admin
            .get("cite", &[("uri", "vault://key")])
            .await
            .unwrap()
            .to_string()
            .ends_with("secret\n")
    );
}

#[tokio::test]
async fn validation_error_of_an_embedded_resource_names_its_uri() {
    #[prompt]
    async fn greet(name: &str, cx: Context<'_>) -> Result<Vec<Message>> {
        Ok(vec![
            Message::user(name),
            Message::user(cx.embed("docs://pages/draft").await?),
        ])
    }
    assert_eq!(
        read_resource("docs://pages/draft").await["data"]["faults"][0]["received"],
        "draft"
    );
    let client = TestClient::new(&create_builder([GREET]).resources([PAGE]).build().unwrap());
    assert_eq!(
        get_text_or_error(&client, "greet", &[("name", "you")]).await,
        r#"Cannot read "docs://pages/draft": "name" is "draft": it is not published"#
    );
}
