//! Command files that read the input by position.

use mcp_prompts::TestClient;

use crate::build_file_server;
use crate::simulation::Host;

#[tokio::test]
async fn input_is_appended_if_a_word_has_no_placeholder() {
    let cases = [
        ("Fix $ARGUMENTS[0].", "a", "Fix a."),
        ("Fix $ARGUMENTS[0].", "a b", "Fix a.\n\nARGUMENTS: a b"),
        ("Fix $1, $3.", "a b c", "Fix a, c.\n\nARGUMENTS: a b c"),
        ("Fix $1 of $ARGUMENTS.", "a b", "Fix a of a b."),
        (
            "---\narguments: [x, y]\n---\nFix $x.",
            "a b",
            "Fix a.\n\nARGUMENTS: a b",
        ),
    ];
    for (content, line, expected) in cases {
        let (server, _directory) = build_file_server(content);
        for host in [Host::ClaudeCode, Host::GeminiCli, Host::Zed] {
            let text = host.run_command(&server, &format!("file {line}")).await;
            assert_eq!(text, expected, "{host:?}");
        }
    }
}

#[tokio::test]
async fn single_quoted_value_is_one_word() {
    let (server, _directory) = build_file_server("Fix $ARGUMENTS[0].");
    for host in [Host::ClaudeCode, Host::Opencode, Host::Zed] {
        let text = host.run_command(&server, "file \"dark red\"").await;
        assert_eq!(text, "Fix dark red.", "{host:?}");
    }
}

#[tokio::test]
async fn client_without_a_profile_gets_no_appended_input() {
    let (server, _directory) = build_file_server("Fix $ARGUMENTS[0].");
    let client = TestClient::new(&server);
    let reply = client.get("file", &[("arguments", "a b")]).await.unwrap();
    assert_eq!(reply.messages[0].text(), Some("Fix a."));
}
