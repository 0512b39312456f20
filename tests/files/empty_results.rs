//! Model APIs reject a text block that is empty or only whitespace, so no file returns one.

use mcp_prompts::RpcError;

use crate::support::{build_template_file, serve_file};

#[tokio::test]
async fn blank_result_is_an_error_that_names_the_argument() {
    let optional = "{name: topic, required: false}";
    for (file, name) in [
        ("$ARGUMENTS".into(), "arguments"),
        ("$ARGUMENTS\n\n$ARGUMENTS\n".into(), "arguments"),
        ("---\narguments: [topic]\n---\n$topic".into(), "topic"),
        ("${input:topic|}".into(), "topic"),
        (build_template_file(optional, "{{ topic }}"), "topic"),
        (
            build_template_file(optional, "{% if topic %}{{ topic }}{% endif %}"),
            "topic",
        ),
    ] {
        let server = serve_file("p.prompt.md", &file);
        for arguments in [&[][..], &[(name, "")], &[(name, " \n")]] {
            let error = server.get("p", arguments).await.unwrap_err();
            assert_eq!(error.code, -32602, "{file}");
            assert!(error.message.contains(&format!("{name:?}")), "{error}");
        }
        assert!(server.get("p", &[(name, "x")]).await.is_ok());
    }
}

#[tokio::test]
async fn blank_result_without_blank_arguments_is_an_error() {
    let file = build_template_file("{name: v}", "{% if v == 'a' %}A{% endif %}");
    let server = serve_file("p.md", &file);
    let error: RpcError = server.get("p", &[("v", "b")]).await.unwrap_err();
    assert_eq!(error.code, -32602);
    assert!(error.message.contains("empty"), "{error}");
}

#[tokio::test]
async fn blank_message_is_omitted() {
    let file = build_template_file("{name: v}", "Question\n{{ turn('assistant') }}\n{{ v }}");
    let server = serve_file("p.md", &file);
    let reply = server.get("p", &[("v", " \n")]).await.unwrap();
    assert_eq!(reply.messages.len(), 1);
    assert_eq!(reply.messages[0].text(), Some("Question"));
}
