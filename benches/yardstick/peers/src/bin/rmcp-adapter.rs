//! The twenty prompts in mcp-prompts, added to an rmcp handler that has 1,000 prompts of its own.
//! The transport is that of the `rmcp` binary.

use mcp_prompts::Server;
use rmcp::model::{self, ListPromptsResult, PaginatedRequestParams};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, service::RequestContext};

struct Wrapped;

impl ServerHandler for Wrapped {
    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let create_prompt =
            |index| model::Prompt::new(format!("wrapped_{index}"), Some("One of many."), None);
        Ok(ListPromptsResult::with_all_items(
            (0..1000).map(create_prompt).collect(),
        ))
    }
}

macro_rules! define_prompts {
    ($($name:ident)*) => {$(
        /// Lists the defects in a piece of source code
        #[mcp_prompts::prompt]
        fn $name(code: &str, language: Option<&str>) -> String {
            peers::render_review(code, language)
        }
    )*};
}
peers::define_with_prompt_names!(define_prompts);

#[tokio::main]
async fn main() -> mcp_prompts::Result<()> {
    let server = Server::builder("adapter", "1.0.0")
        .prompts([
            REVIEW_00, REVIEW_01, REVIEW_02, REVIEW_03, REVIEW_04, REVIEW_05, REVIEW_06, REVIEW_07,
            REVIEW_08, REVIEW_09, REVIEW_10, REVIEW_11, REVIEW_12, REVIEW_13, REVIEW_14, REVIEW_15,
            REVIEW_16, REVIEW_17, REVIEW_18, REVIEW_19,
        ])
        .build()?;
    let handler = server.wrap_rmcp(Wrapped);
    let service = handler.serve(rmcp::transport::io::stdio_pipes()).await?;
    service.waiting().await?;
    Ok(())
}
