//! The fixtures that the official MCP conformance suite requires. The suite fixes their names, and
//! the tools that it calls are prompts served as tools.
//!
//! It serves stdio, or HTTP with `--http ADDRESS`.

use std::time::Duration;

use mcp_prompts::{
    Choice, Content, Context, Error, Form, Message, Prompt, Result, Server, prompt, resource, text,
};

/// One black pixel.
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\
    \0\0\0\nIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01\x48\xaf\xa4\x71\0\0\0\0IEND\xae\x42\x60\x82";
/// Two samples of silence.
const WAV: &[u8] =
    b"RIFF\x26\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x02\0\0\0\x80\x80";

/// A prompt without arguments.
#[prompt]
fn test_simple_prompt() -> &'static str {
    "This is a simple prompt for testing."
}

/// Repeats two arguments.
#[prompt]
fn test_prompt_with_arguments(
    #[arg(complete = ["paris", "park", "party"])] arg1: &str,
    arg2: &str,
) -> String {
    text!("Prompt with arguments: arg1='{arg1}', arg2='{arg2}'")
}

/// Embeds text under the given URI.
#[prompt]
fn test_prompt_with_embedded_resource(#[arg(name = "resourceUri")] uri: &str) -> [Message; 2] {
    let resource = Content::resource(uri, "text/plain", "Embedded resource content for testing.");
    [
        Message::user(resource),
        Message::user("Please process the embedded resource above."),
    ]
}

/// Shows an image.
#[prompt]
fn test_prompt_with_image() -> [Message; 2] {
    [
        Message::user(test_image_content()),
        Message::user("Please analyze the image above."),
    ]
}

/// Returns text.
#[prompt]
fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

/// Returns an image.
#[prompt]
fn test_image_content() -> Content {
    Content::image(PNG, "image/png")
}

/// Returns audio.
#[prompt]
fn test_audio_content() -> Content {
    Content::audio(WAV, "audio/wav")
}

/// Returns an embedded resource.
#[prompt]
fn test_embedded_resource() -> Content {
    Content::resource(
        "test://embedded-resource",
        "text/plain",
        "This is an embedded resource content.",
    )
}

/// Returns text, an image and a resource.
#[prompt]
fn test_multiple_content_types() -> [Message; 3] {
    let resource = Content::resource(
        "test://mixed-content-resource",
        "application/json",
        r#"{"test":"data","value":123}"#,
    );
    [
        Content::text("Multiple content types test:"),
        test_image_content(),
        resource,
    ]
    .map(Message::user)
}

/// Always fails.
#[prompt]
fn test_error_handling() -> Result<String> {
    Err(Error::refused(
        "This tool intentionally returns an error for testing",
    ))
}

/// Reports progress three times.
#[prompt]
async fn test_tool_with_progress(cx: Context<'_>) -> &'static str {
    for progress in [0.0, 50.0, 100.0] {
        cx.progress(progress, Some(100.0), "");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    "Done."
}

/// Returns without sending log messages.
#[prompt]
fn test_logging_tool() -> &'static str {
    "Done."
}

/// Changes the list of prompts, and therefore of tools.
#[prompt]
fn test_trigger_prompt_change(cx: Context<'_>) -> Result<&'static str> {
    cx.server().replace(
        Prompt::builder("test_added")
            .description("Added while serving.")
            .handler(|_, _| "Added."),
    )?;
    Ok("Changed.")
}

/// Changes the list of tools, and therefore of prompts.
#[prompt]
fn test_trigger_tool_change(cx: Context<'_>) -> Result<&'static str> {
    test_trigger_prompt_change(cx)
}

#[derive(Form, Debug)]
struct Account {
    /// User's response
    username: String,
    /// User's email address
    email: String,
}

/// Elicits a user name and an email address.
#[prompt]
async fn test_elicitation(message: &str, cx: Context<'_>) -> Result<String> {
    Ok(match cx.ask("account", message).await? {
        Some(Account { username, email }) => text!("User response: accept, {username}, {email}"),
        None => "User response: none".into(),
    })
}

#[derive(Choice)]
enum Status {
    Active,
    Inactive,
    Pending,
}

#[derive(Form)]
struct Defaults {
    #[arg(default = "John Doe")]
    name: String,
    #[arg(default = 30)]
    age: i64,
    #[arg(default = 95.5)]
    score: f64,
    #[arg(default = Status::Active)]
    status: Status,
    #[arg(default = true)]
    verified: bool,
}

/// Elicits a form with a default for each field type.
#[prompt]
async fn test_elicitation_sep1034_defaults(cx: Context<'_>) -> Result<String> {
    Ok(
        match cx.ask("defaults", "Please check these details.").await? {
            Some(Defaults {
                name,
                age,
                score,
                status,
                verified,
            }) => {
                text!(
                    "Elicitation completed: action=accept, content={name}, {age}, {score}, {status}, {verified}"
                )
            }
            None => "Elicitation completed without an answer".into(),
        },
    )
}

#[derive(Form)]
struct Name {
    name: String,
}

async fn ask_name(cx: Context<'_>, key: &str) -> Result<String> {
    Ok(cx
        .ask(key, "What is your name?")
        .await?
        .map_or_else(|| "stranger".into(), |Name { name }| name))
}

/// Elicits a name.
#[prompt]
async fn test_input_required_result_elicitation(cx: Context<'_>) -> Result<String> {
    Ok(text!("Hello, {}!", ask_name(cx, "user_name").await?))
}

/// Elicits a name.
#[prompt]
async fn test_streaming_elicitation(cx: Context<'_>) -> Result<String> {
    test_input_required_result_elicitation(cx).await
}

#[derive(Form)]
struct Confirmation {
    ok: bool,
}

/// Elicits confirmation. The handler runs again only if `requestState` is unmodified.
#[prompt]
async fn test_input_required_result_request_state(cx: Context<'_>) -> Result<String> {
    let is_confirmed = cx
        .ask("confirm", "Please confirm")
        .await?
        .is_some_and(|Confirmation { ok }| ok);
    Ok(text!("state-ok, confirmed: {is_confirmed}"))
}

/// Elicits confirmation.
#[prompt]
async fn test_input_required_result_tampered_state(cx: Context<'_>) -> Result<String> {
    test_input_required_result_request_state(cx).await
}

#[derive(Form)]
struct Color {
    color: String,
}

/// Elicits two forms in sequence.
#[prompt]
async fn test_input_required_result_multi_round(cx: Context<'_>) -> Result<String> {
    let name = ask_name(cx, "step1").await?;
    let color = cx.ask("step2", "What is your favorite color?").await?;
    Ok(text!(
        "{name} likes {}.",
        color.map_or_else(|| "no color".into(), |Color { color }| color)
    ))
}

#[derive(Form)]
struct Background {
    context: String,
}

/// Elicits context and repeats it.
#[prompt]
async fn test_input_required_result_prompt(cx: Context<'_>) -> Result<String> {
    Ok(
        match cx
            .ask("user_context", "What context should the prompt use?")
            .await?
        {
            Some(Background { context }) => {
                text!("Prompt with context: <context>{context}</context>")
            }
            None => "Prompt without context.".into(),
        },
    )
}

/// Fixed text.
#[resource(uri = "test://static-text")]
fn static_text() -> &'static str {
    "This is the content of the static text resource."
}

/// A fixed image.
#[resource(uri = "test://static-binary", mime_type = "image/png")]
fn static_binary() -> &'static [u8] {
    PNG
}

/// JSON that contains the `id` parameter.
#[resource(uri = "test://template/{id}/data", mime_type = "application/json")]
fn template_data(#[arg(complete = ["1", "123", "456"])] id: &str) -> String {
    serde_json::json!({"id": id, "templateTest": true, "data": text!("Data for ID: {id}")})
        .to_string()
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut builder = Server::builder("conformance", "1.0.0")
        .prompts([
            TEST_SIMPLE_PROMPT,
            TEST_PROMPT_WITH_ARGUMENTS,
            TEST_PROMPT_WITH_EMBEDDED_RESOURCE,
            TEST_PROMPT_WITH_IMAGE,
            TEST_SIMPLE_TEXT,
            TEST_IMAGE_CONTENT,
            TEST_AUDIO_CONTENT,
            TEST_EMBEDDED_RESOURCE,
            TEST_MULTIPLE_CONTENT_TYPES,
            TEST_ERROR_HANDLING,
            TEST_TOOL_WITH_PROGRESS,
            TEST_LOGGING_TOOL,
            TEST_TRIGGER_PROMPT_CHANGE,
            TEST_TRIGGER_TOOL_CHANGE,
            TEST_ELICITATION,
            TEST_ELICITATION_SEP1034_DEFAULTS,
            TEST_STREAMING_ELICITATION,
            TEST_INPUT_REQUIRED_RESULT_ELICITATION,
            TEST_INPUT_REQUIRED_RESULT_REQUEST_STATE,
            TEST_INPUT_REQUIRED_RESULT_TAMPERED_STATE,
            TEST_INPUT_REQUIRED_RESULT_MULTI_ROUND,
            TEST_INPUT_REQUIRED_RESULT_PROMPT,
        ])
        .resources([STATIC_TEXT, STATIC_BINARY, TEMPLATE_DATA])
        .prompts_as_tools();
    // All replicas need the same secret to decrypt each other's `requestState`.
    if let Ok(secret) = std::env::var("ASK_SECRET") {
        builder = builder.ask_secret(secret);
    }
    // The scenarios of the skills extension accept any skills.
    if let Some(directory) = std::env::var_os("SKILL_DIRECTORY") {
        builder = builder.folder(directory);
    }
    Ok(builder.build()?.run().await?)
}
