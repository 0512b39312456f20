//! Skills through the `rmcp` adapter, with `rmcp`'s client.

use rmcp::model::*;
use rmcp::service::{RequestContext, RunningService};
use rmcp::{
    ClientLifecycleMode, ClientServiceExt, RoleClient, RoleServer, ServerHandler, ServiceError,
    ServiceExt,
};
use serde_json::{Value, json};

use crate::support::{TestDirectory, collect_uris};

const WRAPPED_URI: &str = "skill://wrapped/SKILL.md";

struct WithoutSkills;

impl ServerHandler for WithoutSkills {}

struct WithOneSkill;

fn create_wrapped_skill() -> Skill {
    Skill::new(
        WRAPPED_URI,
        SkillFrontmatter::new("wrapped", "A"),
        SkillResources::Dynamic,
    )
}

impl ServerHandler for WithOneSkill {
    async fn list_skills(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListSkillsResult, ErrorData> {
        Ok(ListSkillsResult::with_all_items(vec![
            create_wrapped_skill(),
        ]))
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetSkillResult, ErrorData> {
        match &*request.uri {
            WRAPPED_URI => Ok(GetSkillResult::new(create_wrapped_skill())),
            _ => Err(ErrorData::invalid_params("unknown skill", None)),
        }
    }
}

type Client = RunningService<RoleClient, ()>;

async fn connect_client(
    directory: &TestDirectory,
    handler: impl ServerHandler,
    has_handshake: bool,
) -> Client {
    let server = directory
        .create_builder()
        .require_scope("admin", "admin")
        .build()
        .unwrap();
    let handler = server.wrap_rmcp(handler);
    let (client_stream, server_stream) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move { handler.serve(server_stream).await.unwrap().waiting().await });
    let lifecycle = match has_handshake {
        true => ClientLifecycleMode::Initialize,
        false => ClientLifecycleMode::Discover {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
        },
    };
    ().serve_with_lifecycle(client_stream, lifecycle)
        .await
        .unwrap()
}

/// Returns the result, or the error code.
async fn call_method(client: &Client, method: &str, params: Value) -> Result<Value, i32> {
    let request = serde_json::from_value(json!({"method": method, "params": params})).unwrap();
    match client.send_request(request).await {
        Ok(result) => Ok(json!(result)),
        Err(ServiceError::McpError(error)) => Err(error.code.0),
        Err(error) => panic!("{error}"),
    }
}

#[tokio::test]
async fn adapter_serves_visible_skills() {
    let directory = TestDirectory::new(&["knots"]);
    directory.write_file("knots/a.md", "abc");
    directory.write_skill("secret", "tags: [admin]");
    for has_handshake in [true, false] {
        let client = connect_client(&directory, WithoutSkills, has_handshake).await;
        let listing = call_method(&client, "skills/list", json!({}))
            .await
            .unwrap();
        assert_eq!(collect_uris(&listing["skills"]), ["skill://knots/SKILL.md"]);
        let request_uri = |method, uri: &str| call_method(&client, method, json!({"uri": uri}));
        let result = request_uri("skills/get", "skill://knots/SKILL.md")
            .await
            .unwrap();
        assert_eq!(result["skill"], listing["skills"][0]);
        let result = request_uri("resources/read", "skill://knots/a.md")
            .await
            .unwrap();
        assert_eq!(result["contents"][0]["text"], "abc");
        let result = request_uri("resources/directory/read", "skill://knots")
            .await
            .unwrap();
        assert_eq!(collect_uris(&result["resources"]).len(), 2);

        assert_eq!(
            request_uri("skills/get", "skill://secret/SKILL.md").await,
            Err(-32602)
        );
        assert_eq!(
            request_uri("resources/directory/read", "skill://secret").await,
            Err(-32602)
        );
        assert!(
            request_uri("resources/read", "skill://secret/SKILL.md")
                .await
                .is_err()
        );
    }
}

#[tokio::test]
async fn skills_of_the_wrapped_handler_are_merged() {
    let directory = TestDirectory::new(&["knots"]);
    let client = connect_client(&directory, WithOneSkill, false).await;
    let listing = call_method(&client, "skills/list", json!({}))
        .await
        .unwrap();
    let uris = collect_uris(&listing["skills"]);
    assert_eq!(uris, [WRAPPED_URI, "skill://knots/SKILL.md"]);
    for uri in uris {
        let result = call_method(&client, "skills/get", json!({"uri": uri}))
            .await
            .unwrap();
        assert_eq!(result["skill"]["uri"], uri);
    }
}
