//! `TestClient::try_every_prompt`, which calls each prompt with sample arguments.

use std::net::IpAddr;

use mcp_prompts::{
    Argument, Arguments, Caller, Context, Error, Prompt, PromptProvider, Server, TestClient,
    prompt, text,
};

#[prompt]
fn truncates(host: IpAddr, #[arg(non_empty)] title: &str) -> String {
    text!("{host} {}", &title[..1])
}

#[prompt]
fn divides(parts: Option<u8>) -> String {
    (100 / parts.unwrap_or(1)).to_string()
}

fn complete_number(partial_value: &str) -> Result<[u8; 1], &'static str> {
    partial_value
        .parse()
        .map(|number| [number])
        .map_err(|_| "not a number")
}

#[prompt]
fn completes(#[arg(complete = complete_number)] number: u8) -> String {
    number.to_string()
}

#[tokio::test]
async fn try_every_prompt_finds_panics_and_internal_errors() {
    let server = Server::builder("test", "1")
        .prompts([TRUNCATES, DIVIDES, COMPLETES])
        .build()
        .unwrap();
    let mut findings = TestClient::new(&server).try_every_prompt().await;
    findings.dedup_by_key(|finding| finding.prompt.clone());
    let [completer, division, slice] = &findings[..] else {
        panic!("{findings:?}")
    };
    assert_eq!(
        (completer.completing.as_deref(), &*completer.cause),
        (Some("number"), "not a number")
    );
    assert_eq!(
        (&*division.arguments, &*division.cause),
        (
            &[("parts".into(), "0".into())][..],
            "panicked: attempt to divide by zero"
        )
    );
    assert!(
        slice.cause.contains("char boundary") && slice.arguments[1].1 == "é",
        "{slice:?}"
    );
}

const REPOSITORY_PATH: &str = "fixtures/repository";

#[derive(Arguments)]
struct Target {
    #[arg(example = REPOSITORY_PATH, default = ".")]
    repository: String,
    #[arg(example = 5_000_000_000)]
    ticket: u64,
}

fn list_branches(cx: Context<'_>) -> Result<[&'static str; 1], &'static str> {
    match cx.argument("repository") {
        Some(REPOSITORY_PATH) => Err("completer reached"),
        _ => Ok(["main"]),
    }
}

#[prompt]
fn review(
    #[arg(flatten)] target: Target,
    #[arg(complete = list_branches)] branch: &str,
) -> mcp_prompts::Result<String> {
    if target.repository != REPOSITORY_PATH || target.ticket != 5_000_000_000 {
        return Err(Error::invalid_argument("ticket", "does not exist"));
    }
    if branch.is_empty() {
        return Err("handler reached".into());
    }
    Ok(branch.into())
}

async fn list_causes(prompt: Prompt) -> Vec<String> {
    let server = Server::builder("test", "1").prompts([prompt]).build();
    let findings = TestClient::new(&server.unwrap()).try_every_prompt().await;
    findings.into_iter().map(|finding| finding.cause).collect()
}

#[tokio::test]
async fn examples_reach_the_handler_and_the_completers() {
    let causes = list_causes(REVIEW).await;
    assert_eq!(causes, ["handler reached", "completer reached"]);
}

#[tokio::test]
async fn rejected_example_is_a_finding() {
    let argument = Argument::new("id").integer().set_example("x");
    let prompt = Prompt::builder("find")
        .argument(argument)
        .handler(|_, _| "");
    let expected = r#"Invalid arguments for "find": "id" is "x", expected a whole number"#;
    assert_eq!(list_causes(prompt).await, [expected]);
}

#[cfg(feature = "http")]
#[tokio::test]
async fn extensions_reach_the_handler_in_every_protocol_version() {
    #[prompt]
    fn divide(cx: Context<'_>) -> String {
        (100 / cx.extension::<u8>().copied().unwrap_or(1)).to_string()
    }
    let server = Server::builder("test", "1")
        .prompts([DIVIDE])
        .build()
        .unwrap();
    for revision in mcp_prompts::Revision::ALL {
        let client = TestClient::new(&server).revision(revision);
        assert_eq!(
            client.get("divide", &[]).await.unwrap().flatten_to_text(),
            "100"
        );
        let client = client.add_extension(4_u8);
        assert_eq!(
            client.get("divide", &[]).await.unwrap().flatten_to_text(),
            "25"
        );
        assert_eq!(client.add_extension(0_u8).try_every_prompt().await.len(), 1);
    }
}

#[tokio::test]
async fn try_every_prompt_lists_the_prompts_of_providers() {
    struct TenantStore;
    impl PromptProvider for TenantStore {
        async fn list_prompts(&self, cx: Context<'_>) -> mcp_prompts::Result<Vec<Prompt>> {
            tokio::task::yield_now().await;
            cx.caller().ok_or("no tenant")?;
            Ok(vec![DIVIDES])
        }
    }
    let builder = Server::builder("test", "1").prompts([COMPLETES]);
    let server = builder.add_provider(TenantStore).build().unwrap();
    let client = TestClient::new(&server).caller(Caller::new("acme"));
    let findings = client.try_every_prompt().await;
    let names = Vec::from_iter(findings.iter().map(|finding| &finding.prompt));
    assert_eq!(names, ["completes", "divides"]);

    let findings = TestClient::new(&server).try_every_prompt().await;
    let names = Vec::from_iter(findings.iter().map(|finding| &finding.prompt));
    assert_eq!(names, ["", "completes"]);
    assert!(findings[0].cause.contains("no tenant"), "{findings:?}");
}
