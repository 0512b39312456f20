//! Template overrides, the health check and the metrics.

use serde_json::{Value, json};

use crate::support::{Cluster, Replica, wait_until, write_file};

async fn read_health(replica: &Replica) -> (u16, Value) {
    let (status, body) = replica.get_operations_route("/health").await;
    (status, serde_json::from_str(&body).unwrap())
}

#[tokio::test]
async fn invalid_override_is_reported_and_keeps_the_last_valid_version() {
    let cluster = Cluster::start_replicas().await;
    cluster.create_repository("payments", "api", "text\n");
    let replica = &cluster.replicas[0];
    let client = replica.create_client("payments", &[]);
    let request_review = async || {
        client
            .get_text("review_changes", json!({"repository": "api"}))
            .await
            .unwrap()
    };
    let healthy = (200, json!({"status": "ok", "diagnostics": []}));
    assert_eq!(read_health(replica).await, healthy);

    let path = cluster.get_path("overrides/examples/service/templates/review_changes.md");
    write_file(&path, "Check {{ files[0].path }} in {{ repository }}.");
    wait_until(async || request_review().await == "Check new file.txt in api.").await;

    // The rename is atomic, so no replica can load a truncated file.
    let temporary_path = cluster.get_path("edit.md");
    write_file(&temporary_path, "Check\n{{ repositry }}.");
    std::fs::rename(temporary_path, &path).unwrap();
    wait_until(async || read_health(replica).await.1["status"] == "degraded").await;
    let (status, health) = read_health(replica).await;
    assert_eq!(status, 200);
    assert_eq!(health["diagnostics"][0]["path"], path.to_str().unwrap());
    assert_eq!(health["diagnostics"][0]["line"], 2);
    assert_eq!(request_review().await, "Check new file.txt in api.");

    std::fs::remove_file(path).unwrap();
    wait_until(async || read_health(replica).await == healthy).await;
    wait_until(async || {
        request_review()
            .await
            .starts_with("Review the staged changes")
    })
    .await;
}

#[tokio::test]
async fn database_failure_is_an_error_and_not_a_shorter_list() {
    let cluster = Cluster::start_replicas().await;
    let editor = cluster.replicas[0].create_editor("payments");
    editor.save_prompt("review", "Review it.").await;
    let connection = rusqlite::Connection::open(cluster.get_path("prompts.db")).unwrap();
    connection.execute_batch("DROP TABLE revisions").unwrap();

    let response = editor.call_method("prompts/list", json!({})).await;
    assert_eq!(
        response["error"],
        json!({"code": -32603, "message": "Internal error"})
    );
    assert_eq!(
        editor.put_prompt("review", "Text.").await,
        (500, "internal error".into())
    );
    assert_eq!(read_health(&cluster.replicas[0]).await.0, 503);

    assert_eq!(
        editor
            .call_method("prompts/get", json!({"name": "review"}))
            .await["error"]["code"],
        -32603
    );
    let (_, metrics) = cluster.replicas[0].get_operations_route("/metrics").await;
    assert!(
        metrics.contains(r#"_count{prompt="(unknown)",outcome="internal"} 1"#),
        "{metrics}"
    );
}

#[tokio::test]
async fn metrics_are_labelled_by_resolved_prompt_and_error_kind() {
    let cluster = Cluster::start_replicas().await;
    let editor = cluster.replicas[0].create_editor("payments");
    editor.save_prompt("review", "Review it.").await;
    editor.get_text("review", json!({})).await.unwrap();
    for (name, arguments) in [
        ("review_changes", json!({"repository": "absent"})),
        ("review_changes", json!({})),
        (
            "review_changes",
            json!({"repository": "api", "environment": "prod"}),
        ),
        ("unknown-1", json!({})),
        ("unknown-2", json!({})),
    ] {
        editor.get_text(name, arguments).await.unwrap_err();
    }

    let (_, metrics) = cluster.replicas[0].get_operations_route("/metrics").await;
    let lines = metrics.lines();
    let mut counts: Vec<_> = lines
        .filter_map(|line| line.strip_prefix("prompt_duration_seconds_count"))
        .collect();
    counts.sort_unstable();
    let expected = [
        r#"{prompt="(unknown)",outcome="unknown_prompt"} 2"#,
        r#"{prompt="review",outcome="ok"} 1"#,
        r#"{prompt="review_changes",outcome="invalid_arguments"} 2"#,
        r#"{prompt="review_changes",outcome="refused"} 1"#,
    ];
    assert_eq!(counts, expected);
}
