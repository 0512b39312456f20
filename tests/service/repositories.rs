//! The static prompts, on real git repositories.

use mcp_prompts::{Caller, TestClient};
use serde_json::json;

use crate::support::{Cluster, run_git, write_file};

#[tokio::test]
async fn review_contains_only_the_staged_changes() {
    let cluster = Cluster::start_replicas().await;
    let path = cluster.create_repository("payments", "api", "staged text\n");
    cluster.create_repository("search", "api", "another tenant's text\n");
    write_file(&path.join("README.md"), "```\nsecond line\n");
    run_git(&path, &["add", "."]);
    write_file(&path.join("README.md"), "unstaged text\n");
    let client = cluster.replicas[0].create_client("payments", &[]);

    let text = client
        .get_text("review_changes", json!({"repository": "api"}))
        .await;
    let diff = run_git(&path, &["diff", "--cached"]);
    // This context line would close a fence of three backticks.
    assert!(diff.contains("\n ```\n+second line"));
    let expected = format!(
        "Review the staged changes of api before they are deployed to staging.\n\n\
         <files>\n- README.md (modified)\n- new file.txt (added)\n</files>\n\n\
         ````diff\n{diff}\n````\n\n\
         List the defects by severity, each with its file and line."
    );
    assert_eq!(text.unwrap(), expected);
}

#[tokio::test]
async fn handler_errors_keep_their_code_through_anyhow() {
    let cluster = Cluster::start_replicas().await;
    let path = cluster.create_repository("payments", "api", &"line\n".repeat(250_000));
    let client = cluster.replicas[0].create_client("payments", &[]);
    let params = json!({"name": "review_changes", "arguments": {"repository": "api"}});
    let request_review = async || {
        client
            .get_text("review_changes", params["arguments"].clone())
            .await
    };

    assert!(
        request_review()
            .await
            .unwrap_err()
            .contains("exceeds the limit")
    );
    run_git(&path, &["reset"]);
    assert!(
        request_review()
            .await
            .unwrap_err()
            .contains("no staged changes")
    );
    write_file(&path.join(".git/index"), "a corrupt index");
    let response = client.call_method("prompts/get", params.clone()).await;
    assert_eq!(
        response["error"],
        json!({"code": -32603, "message": "Internal error"})
    );
}

#[tokio::test]
async fn arguments_are_neither_paths_nor_git_options() {
    let cluster = Cluster::start_replicas().await;
    cluster.create_repository("payments", "api", "text\n");
    let other_path = cluster.create_repository("search", "index", "text\n");
    let client = cluster.replicas[0].create_client("payments", &[]);

    for repository in [
        "index",
        "../search/index",
        other_path.to_str().unwrap(),
        "api/.",
        "--help",
    ] {
        let arguments = json!({"repository": repository});
        let message = client
            .get_text("review_changes", arguments.clone())
            .await
            .unwrap_err();
        assert!(message.contains("no such repository"), "{message}");
        assert_eq!(
            client
                .complete_argument("plan_rollback", "commit", "", arguments)
                .await,
            json!([])
        );
    }
    let output_path = cluster.get_path("output.txt");
    let output_option = format!("--output={}", output_path.display());
    for commit in [
        &output_option,
        "HEAD",
        &run_git(&other_path, &["rev-parse", "HEAD"]),
    ] {
        let arguments = json!({"repository": "api", "commit": commit});
        let message = client
            .get_text("plan_rollback", arguments)
            .await
            .unwrap_err();
        assert!(message.contains("not the id"), "{message}");
    }
    assert!(!output_path.exists());
}

#[tokio::test]
async fn every_spelling_of_production_needs_the_scope() {
    let cluster = Cluster::start_replicas().await;
    cluster.create_repository("payments", "api", "text\n");
    let developer = cluster.replicas[0].create_client("payments", &[]);
    let operator = cluster.replicas[0].create_client("payments", &["production"]);
    for environment in ["production", "PRODUCTION", "prod", " prod "] {
        let arguments = json!({"repository": "api", "environment": environment});
        let message = developer
            .get_text("review_changes", arguments.clone())
            .await
            .unwrap_err();
        assert!(message.contains("lacks the scope"), "{message}");
        let text = operator
            .get_text("review_changes", arguments)
            .await
            .unwrap();
        assert!(text.contains("deployed to production."), "{text}");
    }
}

#[tokio::test]
async fn commit_is_found_by_its_subject() {
    let cluster = Cluster::start_replicas().await;
    let path = cluster.create_repository("payments", "api", "retry twice\n");
    run_git(&path, &["commit", "-m", "Retry refunds"]);
    let id = run_git(&path, &["rev-parse", "HEAD"]);
    let client = cluster.replicas[0].create_client("payments", &[]);

    let mut arguments = json!({"repository": "api"});
    let values = client
        .complete_argument("plan_rollback", "commit", "REFUND", arguments.clone())
        .await;
    assert_eq!(values, json!([id]));
    let notes = client
        .get_text("draft_release_notes", arguments.clone())
        .await
        .unwrap();
    assert!(
        notes.ends_with("<commit>Retry refunds</commit>\n<commit>Describe payments</commit>"),
        "{notes}"
    );

    arguments["commit"] = id.into();
    let text = client
        .get_text("plan_rollback", arguments.clone())
        .await
        .unwrap();
    assert!(
        text.starts_with("Plan the rollback of this commit of api in staging.\n\n```diff\n"),
        "{text}"
    );
    assert!(text.ends_with("+retry twice\n```"), "{text}");
    arguments["incident"] = "4711".into();
    let text = client.get_text("plan_rollback", arguments).await.unwrap();
    assert!(
        text.contains("staging.\nIt caused incident 4711.\n\n"),
        "{text}"
    );
}

#[tokio::test]
async fn elicitation_continues_on_the_other_replica() {
    let cluster = Cluster::start_replicas().await;
    cluster.create_repository("payments", "api", "text\n");
    cluster.create_repository("search", "api", "text\n");
    let request_review = async |replica_index: usize, tenant, params| {
        let mut client = cluster.replicas[replica_index].create_client(tenant, &[]);
        client.capabilities = json!({"elicitation": {"form": {}}});
        client.call_method("prompts/get", params).await
    };

    let mut params = json!({"name": "review_changes", "arguments": {"repository": "api"}});
    let response = request_review(0, "payments", params.clone()).await;
    assert!(
        response["result"]["inputRequests"]["options"].is_object(),
        "{response}"
    );
    params["requestState"] = response["result"]["requestState"].clone();
    params["inputResponses"] =
        json!({"options": {"action": "accept", "content": {"focus": "security"}}});
    let response = request_review(1, "payments", params.clone()).await;
    let text = response["result"]["messages"][0]["content"]["text"].as_str();
    assert!(
        text.unwrap().contains("\n\nConcentrate on security.\n\n"),
        "{response}"
    );
    assert_eq!(
        request_review(1, "search", params).await["error"]["code"],
        -32602
    );

    let (_, metrics) = cluster.replicas[0].get_operations_route("/metrics").await;
    assert!(
        metrics.contains(r#"_count{prompt="review_changes",outcome="input_required"} 1"#),
        "{metrics}"
    );
}

#[tokio::test]
async fn edge_case_values_cause_no_internal_error() {
    let cluster = Cluster::start_replicas().await;
    cluster.create_repository("payments", "api", "text\n");
    let caller = Caller::new("payments/u-17").claim("tenant", "payments");
    let client = TestClient::new(&cluster.replicas[0].server).caller(caller);
    assert_eq!(client.try_every_prompt().await, []);
}
