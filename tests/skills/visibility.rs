//! Visibility rules cover a skill's entry and all of its files.

use mcp_prompts::{Caller, TestClient};
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn hidden_skill_is_indistinguishable_from_an_absent_one() {
    let directory = TestDirectory::new(&["ops/open"]);
    for (name, tags) in [
        ("a", "tags: [admin]"),
        ("b", "metadata:\n  tags: ops/admin"),
        ("c", "metadata: {tags: 'ops, admin'}"),
        ("named", ""),
    ] {
        directory.write_skill(&format!("ops/{name}"), tags);
        directory.write_file(&format!("ops/{name}/docs/secret.md"), "secret");
    }
    let server = directory
        .create_builder()
        .require_scope("admin", "admin")
        .visible(|info, cx| info.name != "ops.named" || cx.caller().is_some())
        .build()
        .unwrap();
    let anonymous = TestClient::new(&server);
    let administrator = TestClient::new(&server).caller(Caller::new("root").scopes(["admin"]));
    let without_skills = TestDirectory::new(&[]);
    let without_skills = without_skills.connect_client();
    for name in ["a", "b", "c", "named"] {
        for (method, path) in [
            ("skills/get", "/SKILL.md"),
            ("resources/read", "/SKILL.md"),
            ("resources/read", "/docs/secret.md"),
            ("resources/directory/read", ""),
            ("resources/directory/read", "/docs"),
        ] {
            let uri = format!("skill://ops/{name}{path}");
            let result = request_uri(&administrator, method, &uri).await.unwrap();
            assert_eq!(result["cacheScope"], "private");
            assert_eq!(
                request_uri(&anonymous, method, &uri).await,
                request_uri(&without_skills, method, &uri).await
            );
        }
    }
    assert_eq!(list_skills(&administrator).await.len(), 5);
    assert_eq!(anonymous.list().await.unwrap().len(), 1);
    assert!(!directory.run_check().contains("read as tags"));
    assert_eq!(list_skills(&anonymous).await, ["skill://ops/open/SKILL.md"]);
    assert_eq!(
        list_uris(&anonymous, "resources/list", json!({})).await,
        ["skill://ops/open/SKILL.md"]
    );
    assert_eq!(
        list_directory(&anonymous, "skill://ops").await,
        ["skill://ops/open"]
    );
}

#[tokio::test]
async fn invalid_edit_that_adds_a_tag_withdraws_the_skill() {
    let directory = TestDirectory::new(&["knots"]);
    let server = directory
        .create_builder()
        .require_scope("admin", "admin")
        .build()
        .unwrap();
    let client = TestClient::new(&server);
    assert_eq!(list_skills(&client).await.len(), 1);
    directory.write_skill("knots", "tags: [admin");
    wait_until(async || list_skills(&client).await.is_empty()).await;
}
