//! Defaults that are Rust expressions, as middleware, completers and handlers see them.

use std::convert::Infallible;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;
use std::str::FromStr;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use mcp_prompts::{Choice, Context, Error, Prompt, Server, ServerBuilder, TestClient, prompt};
use serde_json::json;

#[derive(Choice)]
enum Environment {
    Staging,
    Production,
}

/// Parses, but does not implement `Display`.
struct Token(String);

impl FromStr for Token {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.into()))
    }
}

fn get_current_environment() -> Environment {
    Environment::Production
}

/// Adds middleware that refuses `value=production`, and otherwise reports the `value` that it saw
/// in the reply's description.
fn create_guarded_builder(prompt: Prompt) -> ServerBuilder {
    let builder = Server::builder("test", "1").prompts([prompt]);
    builder.around(|cx, next| {
        Box::pin(async move {
            let value = cx.argument("value").unwrap_or("unset");
            if value == "production" {
                return Err(Error::refused("frozen"));
            }
            Ok(next.await?.description(value))
        })
    })
}

/// Returns what the middleware and the handler saw, or the error message.
async fn observe_values(server: &Server, arguments: &[(&str, &str)]) -> String {
    let name = &server.list()[0].name;
    match TestClient::new(server).get(name, arguments).await {
        Ok(reply) => {
            let in_middleware = reply.description.as_deref().unwrap();
            format!("{in_middleware} | {}", reply.messages[0].text().unwrap())
        }
        Err(error) => error.message,
    }
}

async fn observe_default(prompt: Prompt) -> String {
    observe_values(&create_guarded_builder(prompt).build().unwrap(), &[]).await
}

#[tokio::test]
async fn guard_applies_to_a_computed_default_in_prompts_and_tools() {
    #[prompt]
    fn deploy(#[arg(default = get_current_environment())] value: Environment) -> String {
        value.to_string()
    }
    let builder = create_guarded_builder(DEPLOY).prompts_as_tools();
    let server = builder.build().unwrap();
    assert_eq!(observe_values(&server, &[]).await, "frozen");
    assert_eq!(observe_values(&server, &[("value", " ")]).await, "frozen");
    assert_eq!(
        observe_values(&server, &[("value", "STAGING")]).await,
        "staging | staging"
    );
    let params = json!({"name": "deploy", "arguments": {"value": null}});
    let result = TestClient::new(&server).request("tools/call", params).await;
    assert_eq!(result.unwrap()["content"][0]["text"], "frozen");
}

#[tokio::test]
async fn default_is_computed_once_per_request_in_every_execution_mode() {
    static COUNTER: AtomicU32 = AtomicU32::new(1);
    fn allocate_number() -> u32 {
        COUNTER.fetch_add(1, Ordering::Relaxed)
    }
    #[prompt]
    fn inline(#[arg(default = allocate_number())] value: u32) -> String {
        value.to_string()
    }
    #[prompt]
    async fn asynchronous(#[arg(default = allocate_number())] value: u32) -> String {
        value.to_string()
    }
    #[prompt(blocking)]
    fn blocking(#[arg(default = allocate_number())] value: u32) -> String {
        value.to_string()
    }
    assert_eq!(observe_default(INLINE).await, "1 | 1");
    assert_eq!(observe_default(ASYNCHRONOUS).await, "2 | 2");
    let server = create_guarded_builder(BLOCKING).build().unwrap();
    assert_eq!(observe_values(&server, &[]).await, "3 | 3");
    assert_eq!(observe_values(&server, &[("value", "9")]).await, "9 | 9");
    assert_eq!(observe_values(&server, &[]).await, "4 | 4");
}

#[cfg(feature = "ask")]
#[tokio::test]
async fn elicitation_of_missing_arguments_does_not_recompute_the_default() {
    static COUNTER: AtomicU32 = AtomicU32::new(1);
    #[prompt]
    fn ticket(
        #[arg(default = COUNTER.fetch_add(1, Ordering::Relaxed))] value: u32,
        title: &str,
    ) -> String {
        format!("{value} {title}")
    }
    let builder = create_guarded_builder(TICKET).ask_for_missing_arguments();
    let client = TestClient::new(&builder.build().unwrap()).answers([json!({"title": "outage"})]);
    let reply = client.get("ticket", &[]).await.unwrap();
    assert_eq!(reply.messages[0].text(), Some("1 outage"));
    assert_eq!(reply.description.as_deref(), Some("1"));
    assert_eq!(COUNTER.load(Ordering::Relaxed), 2);
}

#[tokio::test]
async fn completer_sees_the_default_and_blocking_defaults_leave_the_async_thread() {
    fn get_thread_id() -> String {
        format!("{:?}", thread::current().id())
    }
    fn echo_value(cx: Context<'_>) -> Option<&str> {
        cx.argument("value")
    }
    #[prompt(blocking)]
    fn inspect(
        #[arg(complete = echo_value)] _other: &str,
        #[arg(default = get_thread_id())] value: String,
    ) -> String {
        value
    }
    let server = create_guarded_builder(INSPECT).build().unwrap();
    let client = TestClient::new(&server);
    let completion = client.complete("inspect", "other", "", &[]).await.unwrap();
    assert!(completion.values[0].starts_with("ThreadId"));
    assert_ne!(completion.values[0], get_thread_id());
    let reply = client.get("inspect", &[("other", "x")]).await.unwrap();
    assert_eq!(reply.description.as_deref(), reply.messages[0].text());
    assert_ne!(reply.description.unwrap(), get_thread_id());
}

#[tokio::test]
async fn borrowed_text_lists_options_and_paths_are_visible() {
    #[prompt]
    fn borrowed(#[arg(default = " main ".trim_end())] value: &str) -> &str {
        value
    }
    #[prompt]
    fn list(
        #[arg(default = Some("a,b c".split(' ').collect()))] value: Option<Vec<&str>>,
    ) -> String {
        format!("{value:?}")
    }
    #[prompt]
    fn absent(#[arg(default = Option::default())] value: Option<Token>) -> String {
        value.is_some().to_string()
    }
    #[prompt]
    fn path(#[arg(default = PathBuf::from("src/lib.rs"))] value: PathBuf) -> String {
        value.display().to_string()
    }
    assert_eq!(observe_default(BORROWED).await, " main |  main");
    assert_eq!(observe_default(LIST).await, r#"a,b,c | Some(["a,b", "c"])"#);
    assert_eq!(observe_default(ABSENT).await, "unset | false");
    assert_eq!(observe_default(PATH).await, "src/lib.rs | src/lib.rs");
}

#[tokio::test]
async fn handler_receives_the_value_and_not_its_reparsed_text() {
    struct Secret(String);
    impl FromStr for Secret {
        type Err = Infallible;

        fn from_str(text: &str) -> Result<Self, Infallible> {
            Ok(Self(text.into()))
        }
    }
    impl fmt::Display for Secret {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            formatter.write_str("***")
        }
    }
    #[prompt]
    fn reveal(#[arg(default = Secret("abc".into()))] value: Secret) -> String {
        value.0
    }
    assert_eq!(observe_default(REVEAL).await, "*** | abc");
}

#[tokio::test]
async fn default_that_middleware_cannot_see_fails_closed() {
    struct Local(Rc<str>);
    impl FromStr for Local {
        type Err = Infallible;

        fn from_str(text: &str) -> Result<Self, Infallible> {
            Ok(Self(text.into()))
        }
    }
    const EMPTY: Token = Token(String::new());
    #[prompt]
    fn computed(#[arg(default = Token("production".into()))] value: Token) -> String {
        value.0
    }
    #[prompt]
    fn constant(#[arg(default = EMPTY)] value: Token) -> String {
        value.0
    }
    #[prompt]
    fn not_send(#[arg(default = Local("production".into()))] value: Local) -> String {
        value.0.to_string()
    }
    for prompt in [COMPUTED, CONSTANT, NOT_SEND] {
        let server = create_guarded_builder(prompt.clone()).build().unwrap();
        let message = observe_values(&server, &[]).await;
        assert!(message.contains(r#""value" is missing"#), "{message}");
        assert!(message.contains("middleware cannot check"), "{message}");
        assert_eq!(observe_values(&server, &[("value", "a")]).await, "a | a");

        // Middleware that does not read the argument is unaffected.
        let builder = Server::builder("test", "1").prompts([prompt]);
        let server = builder.around(|_, next| next).build().unwrap();
        assert!(server.get(&server.list()[0].name, &[]).await.is_ok());
    }
}

#[tokio::test]
async fn middleware_sees_a_panic_in_a_default_as_an_error() {
    fn fail_to_compute() -> u8 {
        panic!("no default")
    }
    #[prompt]
    fn broken(#[arg(default = fail_to_compute())] value: u8) -> String {
        value.to_string()
    }
    let builder = Server::builder("test", "1").prompts([BROKEN]);
    let builder = builder
        .around(|_, next| Box::pin(async move { Ok(next.await.is_err().to_string().into()) }));
    let reply = builder.build().unwrap().get("broken", &[]).await.unwrap();
    assert_eq!(reply.messages[0].text(), Some("true"));
}

#[tokio::test]
async fn middleware_sees_a_float_at_the_precision_of_the_parameter() {
    #[prompt]
    fn single(value: f32) -> String {
        value.to_string()
    }
    #[prompt]
    fn double(value: f64) -> String {
        value.to_string()
    }
    for (prompt, sent, expected) in [
        (SINGLE, "0.10000000001", "0.1 | 0.1"),
        (
            DOUBLE,
            "9007199254740993",
            "9007199254740992 | 9007199254740992",
        ),
    ] {
        let server = create_guarded_builder(prompt).build().unwrap();
        assert_eq!(observe_values(&server, &[("value", sent)]).await, expected);
    }
}
