//! Messages and content blocks, on each protocol revision.

use mcp_prompts::{
    Content, Icon, Message, Reply, ResourceLink, Revision, Role, TestClient, prompt,
};
use serde_json::{Value, json};

use crate::support::*;

#[prompt(
    title = "Everything",
    description = "All kinds of content.",
    icon = "https://example.com/a.png",
    icon(src = "https://example.com/b.svg", mime_type = "image/svg+xml", sizes = ["any"], theme = "dark"),
    meta("com.example/owner" = "web", level = 2),
    tags = ["internal"]
)]
fn everything() -> Reply {
    let text = Content::text("a\"\n\u{1}é")
        .audience([Role::User])
        .priority(0.5)
        .last_modified("2025-01-12T15:00:58Z")
        .meta("k", 1);
    let link = ResourceLink::new("file:///a", "a")
        .title("A")
        .description("About a.")
        .size(3)
        .icon("https://example.com/c.png");
    Reply::from(vec![
        Message::user(text),
        Message::assistant(Content::image([0xff, 0], "image/png")),
        Message::user(Content::audio(b"wav", "audio/wav")),
        Message::user(link),
        Message::user(Content::resource("file:///t", "text/plain", "t")),
        Message::user(Content::resource("file:///b", "application/pdf", b"%PDF")),
    ])
    .description("This result.")
    .meta("com.example/trace", "t1")
}

async fn get_contents(revision: Revision) -> Vec<Value> {
    let result = create_client([EVERYTHING])
        .revision(revision)
        .request("prompts/get", json!({"name": "everything"}))
        .await
        .unwrap();
    assert_eq!(
        (
            &result["description"],
            &result["_meta"]["com.example/trace"]
        ),
        (&"This result.".into(), &"t1".into())
    );
    result["messages"]
        .as_array()
        .unwrap()
        .iter()
        .map(|message| message["content"].clone())
        .collect()
}

#[tokio::test]
async fn latest_revision_receives_every_content_type() {
    let annotations =
        json!({"audience": ["user"], "priority": 0.5, "lastModified": "2025-01-12T15:00:58Z"});
    let icons = json!([{"src": "https://example.com/c.png"}]);
    let expected = [
        json!({"type": "text", "text": "a\"\n\u{1}é", "annotations": annotations, "_meta": {"k": 1}}),
        json!({"type": "image", "mimeType": "image/png", "data": "/wA="}),
        json!({"type": "audio", "mimeType": "audio/wav", "data": "d2F2"}),
        json!({"type": "resource_link", "uri": "file:///a", "name": "a", "title": "A", "description": "About a.", "size": 3, "icons": icons}),
        json!({"type": "resource", "resource": {"uri": "file:///t", "mimeType": "text/plain", "text": "t"}}),
        json!({"type": "resource", "resource": {"uri": "file:///b", "mimeType": "application/pdf", "blob": "JVBERg=="}}),
    ];
    assert_eq!(get_contents(Revision::LATEST).await, expected);
    assert_eq!(
        create_client([EVERYTHING])
            .get("everything", &[])
            .await
            .unwrap(),
        everything()
    );
    assert_eq!(
        build_server([EVERYTHING])
            .get("everything", &[])
            .await
            .unwrap(),
        everything()
    );
}

#[tokio::test]
async fn older_revisions_receive_fallback_content() {
    let contents_2024_11 = get_contents(Revision::V2024_11_05).await;
    assert_eq!(contents_2024_11.len(), 6);
    assert_eq!(
        contents_2024_11[0],
        json!({"type": "text", "text": "a\"\n\u{1}é", "annotations": {"audience": ["user"], "priority": 0.5}})
    );
    assert_eq!(
        contents_2024_11[2]["resource"],
        json!({"uri": "attachment:audio", "mimeType": "audio/wav", "blob": "d2F2"})
    );
    assert_eq!(
        contents_2024_11[3],
        json!({"type": "text", "text": "Resource: A <file:///a>\nAbout a."})
    );
    let contents_2025_03 = get_contents(Revision::V2025_03_26).await;
    assert_eq!(
        (&contents_2025_03[2]["type"], &contents_2025_03[3]["type"]),
        (&"audio".into(), &"text".into())
    );
    let contents_2025_06 = get_contents(Revision::V2025_06_18).await;
    assert_eq!(
        (
            &contents_2025_06[3]["type"],
            contents_2025_06[3].get("icons")
        ),
        (&"resource_link".into(), None)
    );
}

#[tokio::test]
async fn each_revision_lists_only_its_own_fields() {
    let server = build_server([EVERYTHING]);
    for revision in Revision::ALL {
        let mut expected =
            json!({"name": "everything", "description": "All kinds of content.", "arguments": []});
        if revision >= Revision::V2025_06_18 {
            expected["title"] = "Everything".into();
            expected["_meta"] = json!({"com.example/owner": "web", "level": 2});
        }
        if revision >= Revision::V2025_11_25 {
            let dark = json!({"src": "https://example.com/b.svg", "mimeType": "image/svg+xml", "sizes": ["any"], "theme": "dark"});
            expected["icons"] = json!([{"src": "https://example.com/a.png"}, dark]);
        }
        assert_eq!(
            TestClient::new(&server)
                .revision(revision)
                .list()
                .await
                .unwrap(),
            [expected],
            "{revision}"
        );
    }
}

#[tokio::test]
async fn out_of_range_priority_is_clamped_or_omitted() {
    #[prompt]
    fn urgent() -> [Message; 2] {
        [7.0, f64::NAN].map(|priority| Message::user(Content::text("!").priority(priority)))
    }
    let messages = create_client([URGENT])
        .get("urgent", &[])
        .await
        .unwrap()
        .messages;
    assert_eq!(
        Vec::from_iter(
            messages
                .iter()
                .map(|message| message.content.annotations.priority)
        ),
        [Some(1.0), None]
    );
}

#[test]
fn transcript_format_is_stable() {
    let expected = "[user]\na\"\n\u{1}é\n\n[assistant] image, image/png, 2 bytes\n\n[user] audio, audio/wav, 3 bytes\n\n\
        [user] link to file:///a (a)\n\n[user] resource file:///t, text/plain\nt\n\n\
        [user] resource file:///b, application/pdf, 4 bytes\n";
    assert_eq!(everything().to_string(), expected);
}

#[tokio::test]
async fn arbitrary_text_round_trips_through_json() {
    #[prompt]
    fn echo(text: &str) -> &str {
        text
    }
    let client = create_client([ECHO]);
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet = [
        'a', ' ', '"', '\\', '/', '\n', '\r', '\0', '\u{1f}', '\u{7f}', 'é', '\u{2028}',
        '\u{feff}', '🙂',
    ];
    for length in (0..300).chain([4095, 4096, 70_000]) {
        let text = String::from_iter((0..length).map(|_| {
            if random.u8(..4) > 0 {
                'x'
            } else {
                random.choice(alphabet).unwrap()
            }
        }));
        assert_eq!(
            get_text_or_error(&client, "echo", &[("text", &text)]).await,
            text
        );
    }
}

#[test]
fn repeated_audience_and_sizes_calls_accumulate() {
    let content = Content::text("").audience([Role::User]);
    let content = content.audience([Role::Assistant, Role::User]);
    assert_eq!(content.annotations.audience, [Role::User, Role::Assistant]);
    let icon = Icon::new("data:,").sizes(["16x16"]).sizes(["any"]);
    assert_eq!(icon.sizes, ["16x16", "any"]);
}

#[tokio::test]
async fn serialization_matches_the_latest_protocol_version() {
    let server = mcp_prompts::Server::builder("test", "1").prompts([EVERYTHING]);
    let client = TestClient::new(&server.build().unwrap());
    let params = json!({"name": "everything"});
    let mut expected = client.request("prompts/get", params).await.unwrap();
    expected.as_object_mut().unwrap().remove("resultType");
    let expected_meta = expected["_meta"].as_object_mut().unwrap();
    expected_meta.remove("io.modelcontextprotocol/serverInfo");

    let reply = everything();
    assert_eq!(json!(reply), expected);
    for (index, message) in reply.messages.iter().enumerate() {
        assert_eq!(json!(message), expected["messages"][index]);
        assert_eq!(
            json!(message.content),
            expected["messages"][index]["content"]
        );
    }
    assert_eq!(json!(Reply::default()), json!({"messages": []}));
}

#[test]
fn serialization_preserves_meta_values() {
    let floats = Value::from_iter((1..200).map(|divisor| 1e-7 / f64::from(divisor)));
    let nested = (0..200).fold(json!(null), |inner, _| json!([inner]));
    let scalars = json!([u64::MAX, i64::MIN, 1.0, true, "\u{2028}", {"\"": {}}]);
    for value in [floats, nested, scalars] {
        let content = Content::text("a").meta("key", value.clone());
        assert_eq!(json!(content)["_meta"]["key"], value);
    }
}

#[tokio::test]
async fn flatten_to_text_matches_the_flattened_result() {
    let server = mcp_prompts::Server::builder("test", "1").prompts([EVERYTHING]);
    let client = TestClient::new(&server.flatten(|_| true).build().unwrap());
    let flattened = client.get("everything", &[]).await.unwrap();
    let text = everything().flatten_to_text();
    assert_eq!(flattened.messages, [Message::user(&text)]);
    assert!(text.contains("<assistant>"), "{text}");
    assert_eq!(Reply::from("</user> ```").flatten_to_text(), "</user> ```");
    assert_eq!(Reply::default().flatten_to_text(), "");
}
