//! Tests the `team` example through `TestClient`.

use mcp_prompts::{Revision, TestClient};
use serde_json::json;

#[path = "../../examples/team/main.rs"]
#[allow(dead_code, clippy::pedantic)]
mod example;

#[tokio::test]
async fn sample_arguments_cause_no_internal_error() {
    assert_eq!(
        TestClient::new(&example::server().unwrap())
            .try_every_prompt()
            .await,
        []
    );
}

#[tokio::test]
async fn triage_embeds_the_runbook_and_elicits_the_symptom() {
    for revision in [Revision::LATEST, Revision::V2025_06_18] {
        let client = TestClient::new(&example::server().unwrap())
            .revision(revision)
            .answers([json!({"symptom": "502s"})]);
        let transcript = client
            .get("incident_triage", &[("service", "search")])
            .await
            .unwrap()
            .to_string();
        assert!(
            transcript.starts_with("[user] resource runbook://search, text/markdown\n# Search"),
            "{transcript}"
        );
        assert!(
            transcript.ends_with("<symptom>502s</symptom>\nDeployed in the last hour: false.\n"),
            "{transcript}"
        );
    }
}

#[tokio::test]
async fn prompts_read_the_database() {
    let client = TestClient::new(&example::server().unwrap());
    assert!(
        client
            .get("db_query_help", &[("question", "?")])
            .await
            .unwrap()
            .to_string()
            .contains("CREATE TABLE orders")
    );
    assert_eq!(
        client
            .complete("summarize_incident", "id", "", &[])
            .await
            .unwrap()
            .values,
        ["42", "41"]
    );
    let error = client
        .get("summarize_incident", &[("id", "7")])
        .await
        .unwrap_err();
    assert_eq!(
        error.message,
        r#"Invalid arguments for "summarize_incident": "id" is "7": no such incident"#
    );
}
