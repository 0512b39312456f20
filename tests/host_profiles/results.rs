//! The form of a result for each host.

use mcp_prompts::{Content, Message, Prompt, ResourceLink, TestClient};

use crate::build_server;

async fn get_messages(client_name: &str, messages: &[Message]) -> Vec<Message> {
    let messages = messages.to_vec();
    let server = build_server([Prompt::builder("sample").handler(move |_, _| messages.clone())]);
    let client = TestClient::new(&server).name(client_name);
    client.get("sample", &[]).await.unwrap().messages
}

fn create_image() -> Message {
    Message::user(Content::image([1, 2], "image/png"))
}

#[tokio::test]
async fn claude_code_gets_role_tags_and_keeps_images() {
    let dialogue = [Message::user("Q"), Message::assistant("A"), create_image()];
    let expected = [
        Message::user("<user>\nQ\n</user>"),
        Message::user("<assistant>\nA\n</assistant>"),
        create_image(),
    ];
    assert_eq!(get_messages("claude-code", &dialogue).await, expected);
    let monologue = [create_image(), Message::user("Q")];
    assert_eq!(get_messages("claude-code", &monologue).await, monologue);
}

#[tokio::test]
async fn text_only_hosts_get_one_message() {
    for name in ["gemini-cli-mcp-client", "opencode", "continue-client"] {
        assert_eq!(
            get_messages(name, &[create_image(), Message::user("Q")]).await,
            [Message::user(
                "[An attachment is left out: image/png, 2 bytes]\n\nQ"
            )]
        );
    }
}

#[tokio::test]
async fn zed_gets_resources_and_links_as_text() {
    let messages = [
        Message::user(Content::resource("docs://a", "text/plain", "A")),
        Message::assistant(ResourceLink::new("docs://b", "b")),
        create_image(),
    ];
    let expected = [
        Message::user("<resource uri=\"docs://a\" type=\"text/plain\">\nA\n</resource>"),
        Message::assistant("Resource: b <docs://b>"),
        create_image(),
    ];
    assert_eq!(get_messages("Zed", &messages).await, expected);
}

#[tokio::test]
async fn goose_gets_alternating_roles() {
    for name in ["goose-cli", "goose-desktop"] {
        let messages = [
            Message::user("1"),
            Message::user("2"),
            Message::assistant("3"),
            create_image(),
        ];
        let expected = [
            Message::user("1\n\n2"),
            Message::assistant("3"),
            create_image(),
        ];
        assert_eq!(get_messages(name, &messages).await, expected);
        assert_eq!(
            get_messages(name, &[Message::assistant("A"), Message::user("Q")]).await,
            [Message::user(
                "<assistant>\nA\n</assistant>\n\n<user>\nQ\n</user>"
            )]
        );
    }
}
