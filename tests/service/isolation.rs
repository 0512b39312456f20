//! No tenant can observe another tenant's prompts or repositories.

use serde_json::json;
use tokio::task::JoinSet;

use crate::support::{Client, Cluster};

const TENANTS: [&str; 3] = ["billing", "payments", "search"];
const EDIT_COUNT: usize = 15;
const READERS_PER_REPLICA: usize = 3;
const ROUNDS_PER_READER: usize = 12;

fn create_review(tenant: &str, version: usize) -> String {
    let front_matter = format!("arguments: [{{name: rule, choices: [{tenant}-rule]}}]");
    format!("---\n{front_matter}\n---\n{{{{ rule }}}} of {tenant}, version {version}")
}

async fn read_review_version(client: &Client, tenant: &str) -> usize {
    let arguments = json!({"rule": format!("{tenant}-rule")});
    let text = client.get_text("review", arguments).await.unwrap();
    let version = text.strip_prefix(&format!("{tenant}-rule of {tenant}, version "));
    version.expect(&text).parse().unwrap()
}

/// Edits through each replica in turn, and expects the other one to serve the edit immediately.
async fn edit_repeatedly(editors: [Client; 2], tenant: &str) {
    for version in 1..=EDIT_COUNT {
        editors[version % 2]
            .save_prompt("review", &create_review(tenant, version))
            .await;
        assert_eq!(
            read_review_version(&editors[1 - version % 2], tenant).await,
            version
        );
    }
}

async fn read_repeatedly(client: Client, tenant: &str) {
    let private_name = format!("{tenant}-runbook");
    let mut expected_names = [
        "draft_release_notes",
        "plan_rollback",
        "review",
        "review_changes",
        &private_name,
    ];
    expected_names.sort_unstable();
    let mut previous_version = 0;
    for _ in 0..ROUNDS_PER_READER {
        assert_eq!(client.list_prompt_names().await, expected_names);

        let version = read_review_version(&client, tenant).await;
        assert!(
            version >= previous_version,
            "{version} followed {previous_version}"
        );
        previous_version = version;

        let rules = client
            .complete_argument("review", "rule", "", json!({}))
            .await;
        assert_eq!(rules, json!([format!("{tenant}-rule")]));
        let repositories = client
            .complete_argument("review_changes", "repository", "", json!({}))
            .await;
        assert_eq!(repositories, json!([format!("{tenant}-api")]));

        for owner in TENANTS {
            let name = format!("{owner}-runbook");
            let is_owner = owner == tenant;
            assert_eq!(client.get_text(&name, json!({})).await.is_ok(), is_owner);
            let completion = client
                .complete_argument(&name, "arguments", "", json!({}))
                .await;
            assert_eq!(completion.is_array(), is_owner);
            let message = client
                .get_text(&format!("{owner}-runbok"), json!({}))
                .await
                .unwrap_err();
            assert_eq!(message.contains(&name), is_owner, "{message}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn tenants_stay_isolated_under_concurrent_load() {
    let cluster = Cluster::start_replicas().await;
    for tenant in TENANTS {
        cluster.create_repository(tenant, &format!("{tenant}-api"), "text\n");
        let editor = cluster.replicas[0].create_editor(tenant);
        editor
            .save_prompt("review", &create_review(tenant, 0))
            .await;
        editor
            .save_prompt(&format!("{tenant}-runbook"), "Restart $ARGUMENTS.")
            .await;
    }

    let mut tasks = JoinSet::new();
    let mut idle_subscriptions = Vec::new();
    for replica in &cluster.replicas {
        idle_subscriptions.push(replica.create_client("idle", &[]).open_subscription().await);
        for tenant in TENANTS {
            let client = replica.create_client(tenant, &[]);
            let mut subscription = client.open_subscription().await;
            tasks.spawn(async move { subscription.expect_list_changed().await });
            for _ in 0..READERS_PER_REPLICA {
                tasks.spawn(read_repeatedly(client.clone(), tenant));
            }
        }
    }
    for tenant in TENANTS {
        let editors = cluster
            .replicas
            .each_ref()
            .map(|replica| replica.create_editor(tenant));
        tasks.spawn(edit_repeatedly(editors, tenant));
    }
    tasks.join_all().await;

    for subscription in &mut idle_subscriptions {
        subscription.expect_no_notification().await;
    }
}

#[tokio::test]
async fn edit_notifies_only_its_tenant_on_both_replicas() {
    let cluster = Cluster::start_replicas().await;
    let mut owners = Vec::new();
    let mut others = Vec::new();
    for replica in &cluster.replicas {
        owners.push(
            replica
                .create_client("payments", &[])
                .open_subscription()
                .await,
        );
        others.push(
            replica
                .create_client("search", &[])
                .open_subscription()
                .await,
        );
    }

    cluster.replicas[0]
        .create_editor("payments")
        .save_prompt("review", "Review it.")
        .await;
    for subscription in &mut owners {
        subscription.expect_list_changed().await;
    }
    assert_eq!(
        cluster.replicas[1]
            .create_editor("search")
            .delete_prompt("review")
            .await,
        404
    );
    assert_eq!(
        cluster.replicas[1]
            .create_editor("payments")
            .delete_prompt("review")
            .await,
        204
    );
    for subscription in &mut owners {
        subscription.expect_list_changed().await;
    }
    for subscription in others.iter_mut().chain(&mut owners) {
        subscription.expect_no_notification().await;
    }
}
