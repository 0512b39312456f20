//! The results of each method, and skills as prompts.

use std::io::Write;
use std::process::Stdio;

use mcp_prompts::{Revision, RpcError, Server, TestClient, resource};
use serde_json::json;

use crate::support::*;

/// The SHA-256 test vector of FIPS 180 for the text `abc`.
pub const ABC_DIGEST: &str =
    "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

#[tokio::test]
async fn entry_has_the_front_matter_and_a_complete_manifest() {
    let directory = TestDirectory::new(&[]);
    directory.write_skill(
        "sea/knots",
        "metadata: {version: '1.0'}\nstars: 5\nuser-invocable: false",
    );
    for path in [
        "a b.txt",
        "lib/__init__.py",
        ".env",
        ".git/HEAD",
        "node_modules/a.js",
        "a.txt~",
    ] {
        directory.write_file(&format!("sea/knots/{path}"), "abc");
    }
    let client = directory.connect_client();
    let listing = client.request("skills/list", json!({})).await.unwrap();
    let entry = &listing["skills"][0];
    assert_eq!(
        entry["frontmatter"],
        json!({
            "name": "knots",
            "description": "Tie it.",
            "metadata": {"version": "1.0"},
        "stars": 5,
            "user-invocable": false,
        })
    );
    assert_eq!(
        collect_uris(&entry["resources"]),
        ["SKILL.md", "a%20b.txt", "lib/__init__.py"]
            .map(|path| format!("skill://sea/knots/{path}"))
    );
    assert_eq!(entry["resources"][1]["digest"], ABC_DIGEST);
    assert_eq!(entry["resources"][1]["size"], 3);
    let result = request_uri(&client, "skills/get", "skill://sea/knots/SKILL.md")
        .await
        .unwrap();
    assert_eq!(result["skill"], *entry);
    assert_eq!(result["cacheScope"], "public");
    assert!(client.list().await.unwrap().is_empty());
}

#[tokio::test]
async fn files_are_served_without_conversion() {
    let directory = TestDirectory::new(&[]);
    let text = "\u{feff}---\r\nname: knots\r\ndescription: >\r\n  Tie\r\n  it.\r\n---\r\nBody\r\n";
    directory.write_file("knots/SKILL.md", text);
    directory.write_file("knots/utf-16.txt", b"\xff\xfea\0");
    directory.write_file("knots/é 1.ts", "");
    let client = directory.connect_client();
    let result = request_uri(&client, "skills/get", "skill://knots/SKILL.md")
        .await
        .unwrap();
    assert_eq!(result["skill"]["frontmatter"]["description"], "Tie it.\n");
    assert_eq!(result["skill"]["resources"][1]["size"], text.len());
    for expected in [
        json!({"uri": "skill://knots/SKILL.md", "mimeType": "text/markdown", "text": text}),
        json!({"uri": "skill://knots/utf-16.txt", "mimeType": "text/plain", "blob": "//5hAA=="}),
        json!({"uri": "skill://knots/%C3%A9%201.ts", "mimeType": "text/plain", "text": ""}),
        json!({"uri": "skill://knots/é 1.ts", "mimeType": "text/plain", "text": ""}),
    ] {
        let uri = expected["uri"].as_str().unwrap();
        assert_eq!(read_file(&client, uri).await.unwrap(), expected);
    }
}

#[resource(uri = "test://notes")]
fn notes() -> &'static str {
    "Notes"
}

#[tokio::test]
async fn lists_and_directories_are_paginated() {
    let directory = TestDirectory::new(&["sea/knots", "sea/knots-2", "sea-2"]);
    for path in ["a/1.md", "a/b/2.md", "a.md"] {
        directory.write_file(&format!("sea/knots/{path}"), "");
    }
    let builder = directory.create_builder().resources([NOTES]).page_size(2);
    let client = TestClient::new(&builder.build().unwrap());
    assert_eq!(
        list_skills(&client).await,
        ["sea-2", "sea/knots-2", "sea/knots"].map(|path| format!("skill://{path}/SKILL.md"))
    );
    assert_eq!(
        list_directory(&client, "skill://sea").await,
        ["skill://sea/knots", "skill://sea/knots-2"]
    );
    assert_eq!(
        list_directory(&client, "skill://sea/knots").await,
        ["SKILL.md", "a", "a.md"].map(|path| format!("skill://sea/knots/{path}"))
    );
    let result = request_uri(&client, "resources/directory/read", "skill://sea/knots/a/").await;
    assert_eq!(
        result.unwrap()["resources"],
        json!([
            {"name": "1.md", "uri": "skill://sea/knots/a/1.md", "mimeType": "text/markdown"},
            {"name": "b", "uri": "skill://sea/knots/a/b", "mimeType": "inode/directory"},
        ])
    );
    let resources = list_uris(&client, "resources/list", json!({})).await;
    assert_eq!(resources.len(), 7, "{resources:?}");
    for uri in resources {
        read_file(&client, &uri).await.unwrap();
    }
}

#[tokio::test]
async fn uri_of_the_wrong_kind_is_invalid_params() {
    let directory = TestDirectory::new(&["knots"]);
    directory.write_file("knots/a.md", "A");
    directory.write_file("knots/.env", "secret");
    directory.write_file("other.txt", "secret");
    let client = directory.connect_client();
    for (method, uri) in [
        ("skills/get", "skill://knots"),
        ("skills/get", "skill://knots/a.md"),
        ("skills/get", "skill://none/SKILL.md"),
        ("resources/directory/read", "skill://knots/SKILL.md"),
        ("resources/directory/read", "skill://kno"),
        ("resources/read", "skill://knots"),
        ("resources/read", "skill://knots/.env"),
        ("resources/read", "skill://knots/../other.txt"),
        ("resources/read", "skill://knots/%2e%2e%2fother.txt"),
    ] {
        let error = request_uri(&client, method, uri).await.unwrap_err();
        assert_eq!(error.code, RpcError::INVALID_PARAMS, "{method} {uri}");
    }
    let error = client.request("skills/get", json!({})).await.unwrap_err();
    assert!(error.message.contains("\"uri\" is missing"), "{error}");
}

#[tokio::test]
async fn only_a_server_with_a_directory_declares_the_extension() {
    let directory = TestDirectory::new(&[]);
    let result = directory
        .connect_client()
        .request("server/discover", json!({}))
        .await
        .unwrap();
    assert_eq!(
        result["capabilities"]["extensions"],
        json!({"io.modelcontextprotocol/skills": {"directoryRead": true}})
    );
    assert!(result["capabilities"]["resources"].is_object());
    let client = TestClient::new(&Server::builder("test", "1").build().unwrap());
    assert_eq!(
        client
            .request("skills/list", json!({}))
            .await
            .unwrap_err()
            .code,
        -32601
    );
}

#[tokio::test]
async fn prompt_names_the_supporting_files() {
    let directory = TestDirectory::new(&["knots", "plain"]);
    directory.write_file("knots/reference/hitches.md", "Hitches");
    let client = directory.connect_client().revision(Revision::V2024_11_05);
    let reply = client
        .get("knots", &[("arguments", "quickly")])
        .await
        .unwrap();
    let text = reply.messages[0].text().unwrap();
    assert!(
        text.contains("skill://knots/ followed by the relative path: reference/hitches.md\n"),
        "{text}"
    );
    assert!(text.ends_with("\n\nBody\n\nARGUMENTS: quickly"), "{text}");
    assert!(
        !text.contains(directory.get_path().to_str().unwrap()),
        "{text}"
    );
    assert_eq!(
        client.get("plain", &[]).await.unwrap().messages[0].text(),
        Some("Body")
    );
    let file = read_file(&client, "skill://knots/reference/hitches.md").await;
    assert_eq!(file.unwrap()["text"], "Hitches");
}

#[test]
fn prompt_on_stdio_names_the_directory() {
    let directory = TestDirectory::new(&["knots"]);
    directory.write_file("knots/tie.py", "");
    let mut command = directory.create_command();
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let metadata = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let params = json!({"name": "knots", "_meta": metadata});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": params});
    writeln!(server.stdin.take().unwrap(), "{request}").unwrap();
    let response: serde_json::Value =
        serde_json::from_slice(&server.wait_with_output().unwrap().stdout).unwrap();
    let text = response["result"]["messages"][0]["content"]["text"]
        .as_str()
        .unwrap();
    assert!(
        text.contains(directory.get_path().join("knots").to_str().unwrap()),
        "{text}"
    );
}
