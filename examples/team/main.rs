//! The prompts of an engineering team.
//!
//! ```sh
//! cargo run --example team -- list
//! cargo run --example team -- get code_review code@README.md
//! ```

mod coding;
mod database;
mod db;
mod incidents;
mod releases;

use mcp_prompts::{Result, Server};

pub fn server() -> Result<Server> {
    let server = Server::builder("team", "1.0.0")
        .title("Team prompts")
        .description("Prompts for reviews, releases, incidents and the shop's database")
        .state(db::Db::open()?)
        .prompts([
            coding::CODE_REVIEW,
            coding::REVIEW_PULL_REQUEST,
            coding::EXPLAIN_ERROR,
            coding::COMMIT_MESSAGE,
        ])
        .prompts([releases::DRAFT_RELEASE_NOTES, releases::RELEASE_CHECKLIST])
        .prompts([incidents::INCIDENT_TRIAGE, incidents::SUMMARIZE_INCIDENT])
        .prompts([database::DB_QUERY_HELP, database::PREPARE_CUSTOMER_BRIEF])
        .resources([incidents::RUNBOOK, database::SCHEMA])
        .build()?;
    Ok(server)
}

#[tokio::main]
async fn main() -> Result<()> {
    Ok(server()?.run().await?)
}
