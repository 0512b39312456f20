//! Skills follow the disk, and a file always matches the current manifest.

use std::fs;

use mcp_prompts::{Prompt, TestClient};
use serde_json::{Value, json};

use crate::methods::ABC_DIGEST;
use crate::support::*;

const SKILL_URI: &str = "skill://knots/SKILL.md";
const FILE_URI: &str = "skill://knots/_data/a.txt";

#[tokio::test]
async fn additions_edits_and_removals_are_published() {
    let directory = TestDirectory::new(&[]);
    let client = directory.connect_client();
    directory.write_skill("knots", "");
    wait_until(async || list_skills(&client).await == [SKILL_URI]).await;
    directory.write_file("knots/_data/a.txt", "one");
    wait_until(async || {
        read_file(&client, FILE_URI)
            .await
            .is_ok_and(|file| file["text"] == "one")
    })
    .await;
    assert!(
        client
            .get("knots", &[])
            .await
            .unwrap()
            .to_string()
            .contains("_data/a.txt")
    );
    directory.write_file("knots/_data/a.txt", "abc");
    wait_until(async || get_manifest(&client, SKILL_URI).await[1]["digest"] == ABC_DIGEST).await;
    assert_eq!(read_file(&client, FILE_URI).await.unwrap()["text"], "abc");
    fs::remove_dir_all(directory.get_path().join("knots")).unwrap();
    wait_until(async || list_skills(&client).await.is_empty()).await;
}

#[tokio::test]
async fn first_read_after_an_edit_waits_for_the_new_manifest() {
    let directory = TestDirectory::new(&["knots"]);
    directory.write_file("knots/_data/a.txt", "one");
    directory.write_file("knots/b.txt", "one");
    let client = directory.connect_client();
    directory.write_file("knots/_data/a.txt", "abc");
    assert_eq!(read_file(&client, FILE_URI).await.unwrap()["text"], "abc");
    assert_eq!(
        get_manifest(&client, SKILL_URI).await[1]["digest"],
        ABC_DIGEST
    );

    fs::remove_file(directory.get_path().join("knots/b.txt")).unwrap();
    let error = read_file(&client, "skill://knots/b.txt").await.unwrap_err();
    assert_eq!(error.code, -32602);
}

#[tokio::test]
async fn changes_to_prompts_keep_the_skills() {
    let directory = TestDirectory::new(&["knots"]);
    let server = directory.create_builder().build().unwrap();
    server
        .add(Prompt::builder("motto").handler(|_, _| "Ship it."))
        .unwrap();
    assert!(server.remove("knots"));
    assert_eq!(list_skills(&TestClient::new(&server)).await, [SKILL_URI]);
}

#[tokio::test]
async fn first_directory_keeps_overlapping_uris_until_it_releases_them() {
    let first = TestDirectory::new(&["knots", "sails/main"]);
    let second = TestDirectory::new(&["knots/bends", "sails", "tides"]);
    let client = TestClient::new(
        &first
            .create_builder()
            .folder(second.get_path())
            .build()
            .unwrap(),
    );
    assert_eq!(
        list_skills(&client).await,
        [
            SKILL_URI,
            "skill://sails/main/SKILL.md",
            "skill://tides/SKILL.md"
        ]
    );
    fs::remove_dir_all(first.get_path().join("knots")).unwrap();
    wait_until(async || list_skills(&client).await[0] == "skill://knots/bends/SKILL.md").await;
}

#[tokio::test]
async fn only_a_change_to_a_skill_announces_the_resource_list() {
    let directory = TestDirectory::new(&["knots"]);
    let server = directory.create_builder().build().unwrap();
    let session = server.session();
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    session
        .handle(request.to_string().as_bytes())
        .await
        .unwrap();
    let receive_method = async || {
        let message = tokio::time::timeout(TIMEOUT, session.outgoing())
            .await
            .unwrap();
        serde_json::from_slice::<Value>(&message).unwrap()["method"].take()
    };
    server.remove("knots");
    assert_eq!(receive_method().await, "notifications/prompts/list_changed");
    directory.write_file("knots/a.md", "A");
    assert_eq!(receive_method().await, "notifications/prompts/list_changed");
    assert_eq!(
        receive_method().await,
        "notifications/resources/list_changed"
    );
}
