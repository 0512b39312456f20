use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use mcp_prompts::{
    Argument, Caller, Context, Error, ErrorKind, Prompt, PromptProvider, Result, Server,
    ServerBuilder, TestClient,
};

/// Each caller has `review`, `git.clean`, `admin` and one prompt that is named after the caller.
/// Some caller IDs select a failure instead.
#[derive(Default)]
pub struct TenantProvider {
    pub list_count: AtomicUsize,
}

pub fn create_prompt(name: &str, owner: &str) -> Prompt {
    let owner = owner.to_owned();
    Prompt::builder(name)
        .description(&owner)
        .argument(Argument::new("code").suggestions([&owner]))
        .tag(name)
        .handler(move |values, _| format!("{owner}: {}", values.get("code").unwrap()))
}

impl PromptProvider for TenantProvider {
    async fn list_prompts(&self, cx: Context<'_>) -> Result<Vec<Prompt>> {
        self.list_count.fetch_add(1, SeqCst);
        tokio::task::yield_now().await;
        match cx.caller().map(|caller| &*caller.id) {
            None => Ok(Vec::new()),
            Some("fails") => Err("private cause".into()),
            Some("panics") => panic!("private cause"),
            Some("hangs") => std::future::pending().await,
            Some("refused") => Err(Error::refused("No tenant")),
            Some("invalid") => Ok(vec![create_prompt("not a name", "invalid")]),
            Some(id) => {
                let names = ["review", "git.clean", "admin", &format!("{id}_secret")];
                Ok(names.map(|name| create_prompt(name, id)).into())
            }
        }
    }
}

pub fn create_builder() -> ServerBuilder {
    Server::builder("test", "1.0.0").add_provider(TenantProvider::default())
}

pub fn connect_as(server: &Server, id: &str) -> TestClient {
    TestClient::new(server).caller(Caller::new(id))
}

/// Returns the text of the first message, or the error message.
pub async fn get_text(client: &TestClient, name: &str) -> String {
    match client.get(name, &[("code", "x")]).await {
        Ok(reply) => reply.messages[0].text().unwrap().into(),
        Err(error) => error.message,
    }
}

pub async fn list_names(client: &TestClient) -> Vec<String> {
    let prompts = client.list().await.unwrap();
    prompts
        .iter()
        .map(|prompt| prompt["name"].as_str().unwrap().into())
        .collect()
}

/// The resolved prompt and the error kind of each request that middleware saw.
pub type Outcomes = Arc<Mutex<Vec<(Option<String>, Option<ErrorKind>)>>>;

pub fn record_outcomes(builder: ServerBuilder) -> (Server, Outcomes) {
    let outcomes = Outcomes::default();
    let recorded = outcomes.clone();
    let builder = builder.around(move |cx, next| {
        let recorded = recorded.clone();
        Box::pin(async move {
            let result = next.await;
            let name = cx.get_prompt_info().map(|info| info.name.clone());
            let kind = result.as_ref().err().map(Error::get_kind);
            recorded.lock().unwrap().push((name, kind));
            result
        })
    });
    (builder.build().unwrap(), outcomes)
}
