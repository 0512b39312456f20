//! Which clients receive adaptations.

use mcp_prompts::{Message, Revision, TestClient, prompt};
use serde_json::json;

use crate::simulation::Host;
use crate::{build_server, create_builder};

#[prompt]
fn dialogue(text: &str, suffix: Option<&str>) -> [Message; 2] {
    [
        Message::user(text),
        Message::assistant(suffix.unwrap_or("!`a`")),
    ]
}

const HOSTS: [Host; 5] = [
    Host::ClaudeCode,
    Host::GeminiCli,
    Host::Opencode,
    Host::Zed,
    Host::Continue,
];

#[tokio::test]
async fn disabled_profiles_treat_hosts_as_unknown_clients() {
    let unknown = TestClient::new(&build_server([DIALOGUE]));
    let server = create_builder([DIALOGUE])
        .disable_host_profiles()
        .build()
        .unwrap();
    for host in HOSTS {
        let client = host.create_client(&server);
        assert_eq!(client.list().await, unknown.list().await);
        for arguments in [&[("text", "$1")][..], &[]] {
            let expected = unknown.get("dialogue", arguments).await;
            assert_eq!(client.get("dialogue", arguments).await, expected);
        }
    }
}

#[tokio::test]
async fn adapted_listing_is_private_and_does_not_reach_other_clients() {
    let expected = TestClient::new(&build_server([DIALOGUE])).list().await;
    let server = build_server([DIALOGUE]);
    let mut listings = Vec::new();
    for host in [Host::ClaudeCode, Host::GeminiCli, Host::Opencode, Host::Zed] {
        let client = host.create_client(&server);
        let listing = client.request("prompts/list", json!({})).await.unwrap();
        assert_eq!(listing["cacheScope"], "private");
        assert!(!listings.contains(&listing), "{host:?}");
        listings.push(listing);
    }
    let unknown = TestClient::new(&server);
    assert_eq!(unknown.list().await, expected);
    let listing = unknown.request("prompts/list", json!({})).await.unwrap();
    assert_eq!(listing["cacheScope"], "public");
}

#[tokio::test]
async fn profiles_apply_in_every_protocol_version() {
    let server = build_server([DIALOGUE]);
    for revision in Revision::ALL {
        let client = Host::GeminiCli.create_client(&server).revision(revision);
        let text = Host::GeminiCli
            .run_command_with(&client, "dialogue a b c")
            .await;
        assert!(text.starts_with("<user>\na b c\n</user>"), "{text}");
    }
}

#[tokio::test]
async fn flatten_filters_accumulate() {
    let builder = create_builder([DIALOGUE]).flatten(|name| name == "a");
    let server = builder.flatten(|name| name == "b").build().unwrap();
    for (name, message_count) in [("a", 1), ("b", 1), ("c", 2)] {
        let reply = TestClient::new(&server)
            .name(name)
            .get("dialogue", &[("text", "x")])
            .await;
        assert_eq!(reply.unwrap().messages.len(), message_count);
    }
}
