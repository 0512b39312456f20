//! Shared arguments, choices for existing types, and the run-time builder's closures.

use std::str::FromStr;
use std::{fmt, thread};

use mcp_prompts::{Argument, ArgumentType, Arguments, Choice, Prompt, Server, TestClient, prompt};

#[derive(Clone, Copy, Debug)]
enum Environment {
    Staging,
    Production,
    Local,
}

impl Environment {
    const DEPLOYABLE: [Self; 2] = [Self::Staging, Self::Production];
}

impl FromStr for Environment {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        match text {
            "staging" => Ok(Self::Staging),
            "production" | "prod" => Ok(Self::Production),
            "local" => Ok(Self::Local),
            _ => Err(()),
        }
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Arguments)]
struct Repository {
    #[arg(complete = ["api", "web"])]
    name: String,
    #[arg(default = String::from("main"))]
    branch: String,
}

#[derive(Arguments)]
struct Target {
    #[arg(flatten)]
    repository: Repository,
    #[arg(choices = Environment::DEPLOYABLE, default = "staging")]
    environment: Environment,
}

#[prompt]
fn deploy(
    #[arg(flatten)] target: Target,
    #[arg(choices = ["eu", "us"])] regions: Option<Vec<&str>>,
) -> String {
    let Repository { name, branch } = target.repository;
    format!("{name} {branch} {} {regions:?}", target.environment)
}

fn create_client(prompt: Prompt) -> TestClient {
    let builder = Server::builder("test", "1").prompts([prompt]);
    TestClient::new(&builder.build().unwrap())
}

/// Returns the text of the first message, or the error message.
async fn render_prompt(client: &TestClient, name: &str, arguments: &[(&str, &str)]) -> String {
    match client.get(name, arguments).await {
        Ok(reply) => reply.messages[0].text().unwrap().into(),
        Err(error) => error.message,
    }
}

async fn complete_value(client: &TestClient, name: &str, argument: &str, text: &str) -> String {
    let completion = client.complete(name, argument, text, &[]).await;
    completion.unwrap().values.join(" ")
}

#[tokio::test]
async fn nested_arguments_are_read_validated_and_completed() {
    let client = create_client(DEPLOY);
    let text = render_prompt(&client, "deploy", &[("name", "api")]).await;
    assert_eq!(text, "api main staging None");
    let arguments = [("regions", "US, eu"), ("branch", "fix"), ("name", "web")];
    let text = render_prompt(&client, "deploy", &arguments).await;
    assert_eq!(text, r#"web fix staging Some(["us", "eu"])"#);
    assert_eq!(
        render_prompt(&client, "deploy", &[("environment", "local")]).await,
        "Invalid arguments for \"deploy\": \"name\" is missing, expected text; \
         \"environment\" is \"local\", expected one of staging, production"
    );
    assert_eq!(complete_value(&client, "deploy", "name", "w").await, "web");
    let values = complete_value(&client, "deploy", "environment", "").await;
    assert_eq!(values, "staging production");
}

#[tokio::test]
async fn middleware_sees_the_canonical_choice_and_nested_defaults() {
    let builder = Server::builder("test", "1").prompts([DEPLOY]);
    let builder = builder.around(|cx, next| {
        let values = ["branch", "environment"].map(|name| cx.argument(name).unwrap());
        Box::pin(async move { Ok(next.await?.description(values.join(" "))) })
    });
    let server = builder.build().unwrap();
    for text in ["PRODUCTION", " prod "] {
        let arguments = [("name", "api"), ("environment", text)];
        let reply = server.get("deploy", &arguments).await.unwrap();
        assert_eq!(reply.messages[0].text(), Some("api main production None"));
        assert_eq!(reply.description.unwrap(), "main production");
    }
}

#[test]
fn build_reports_duplicate_names_and_choices_that_do_not_parse() {
    #[prompt]
    fn invalid(
        #[arg(flatten)] repository: Repository,
        #[arg(choices = [1, 300])] branch: u8,
    ) -> String {
        format!("{} {branch}", repository.name)
    }
    let result = Server::builder("test", "1").prompts([INVALID]).build();
    assert_eq!(
        result.unwrap_err().problems(),
        [
            r#"prompt "invalid": argument "branch": the choice "300" does not parse back to itself"#,
            r#"prompt "invalid": two arguments are named "branch""#,
        ]
    );
}

#[tokio::test]
async fn completion_keeps_unfiltered_results_and_matches_aliases() {
    #[derive(Choice)]
    enum Database {
        #[choice(alias = "maria")]
        Mysql,
        Sqlite,
    }
    #[prompt]
    fn find(#[arg(complete = [42, 7], filter = false)] id: u8, database: Database) -> String {
        format!("{id} {database}")
    }
    let client = create_client(FIND);
    assert_eq!(complete_value(&client, "find", "id", "down").await, "42 7");
    let values = complete_value(&client, "find", "database", "mar").await;
    assert_eq!(values, "mysql");
}

#[tokio::test]
async fn builder_supports_validators_completers_and_blocking_handlers() {
    let tags = Argument::new("tags")
        .list()
        .add_validator(|tag| tag.is_ascii().then_some(()).ok_or("not ASCII"))
        .add_validator(|tag| (tag.len() < 3).then_some(()).ok_or("too long"))
        .complete_with(|partial_value, _| [format!("{partial_value}1")]);
    let owner = Argument::new("owner").optional();
    let owner = owner.complete_with_async(|partial_value, cx| {
        Box::pin(async move {
            tokio::task::yield_now().await;
            [format!("{partial_value}@{}", cx.name())]
        })
    });
    let prompt = Prompt::builder("label").argument(tags).argument(owner);
    let test_thread = thread::current().id();
    let client = create_client(
        prompt.blocking_handler(move |_, _| (thread::current().id() != test_thread).to_string()),
    );
    for (tags, expected) in [
        ("a,b", "true"),
        ("a,é", r#""tags" is "é": not ASCII"#),
        ("abc", r#""tags" is "abc": too long"#),
    ] {
        let text = render_prompt(&client, "label", &[("tags", tags)]).await;
        assert!(text.ends_with(expected), "{text}");
    }
    assert_eq!(
        complete_value(&client, "label", "tags", "a,b").await,
        "a,b1"
    );
    let values = complete_value(&client, "label", "owner", "x").await;
    assert_eq!(values, "x@label");
}

#[test]
fn build_reports_a_constant_default_that_is_not_a_choice() {
    #[prompt]
    fn invalid(
        #[arg(choices = Environment::DEPLOYABLE, default = Environment::Local)] source: Environment,
        #[arg(choices = Environment::DEPLOYABLE, default = Environment::Staging)]
        target: Environment,
        #[arg(choices = [1, 2], default = None)] count: Option<u8>,
    ) -> String {
        format!("{source} {target} {count:?}")
    }
    let result = Server::builder("test", "1").prompts([INVALID]).build();
    assert_eq!(
        result.unwrap_err().problems(),
        [r#"prompt "invalid": argument "source": the default "local" is not among the choices"#]
    );
}

#[test]
fn info_exposes_types_choices_and_defaults() {
    #[prompt]
    fn scan(address: std::net::IpAddr, port: u16, rate: f32, verbose: bool) -> String {
        format!("{address} {port} {rate} {verbose}")
    }
    let server = Server::builder("test", "1").prompts([DEPLOY, SCAN]).build();
    let prompts = server.unwrap().list();
    let [name, branch, environment, regions] = &prompts[0].arguments[..] else {
        panic!("{prompts:?}")
    };
    assert_eq!(name.get_type(), ArgumentType::Text);
    assert!(name.list_choices().is_empty() && !name.has_computed_default());
    assert!(branch.has_computed_default() && branch.get_default().is_none());
    assert_eq!(environment.get_type(), ArgumentType::Choice);
    assert_eq!(environment.list_choices(), ["staging", "production"]);
    assert_eq!(environment.get_default(), Some("staging"));
    assert!(regions.is_list() && !environment.is_list());
    assert_eq!(
        Vec::from_iter(prompts[1].arguments.iter().map(Argument::get_type)),
        [
            ArgumentType::Parsed {
                type_name: "IpAddr"
            },
            ArgumentType::Integer { min: 0, max: 65535 },
            ArgumentType::Number,
            ArgumentType::Boolean,
        ]
    );
}
