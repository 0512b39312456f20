//! The static prompts, which every tenant has.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Context as _;
use mcp_prompts::{
    Arguments, Choice, Context, Error, Form, Server, ServerBuilder, Template, prompt, text,
};

use super::authentication::require_tenant;
use super::git::{ChangedFile, MAX_COMMIT_COUNT, Repository, RepositoryDirectory};
use super::release_notes;

pub fn create_builder(repository_directory: PathBuf) -> ServerBuilder {
    Server::builder("service", "1.0.0")
        .state(RepositoryDirectory(repository_directory))
        .prompts([
            REVIEW_CHANGES,
            PLAN_ROLLBACK,
            release_notes::create_prompt(),
        ])
}

/// A type that the application already has, with its own parser.
#[derive(Clone, Copy)]
enum Environment {
    Staging,
    Production,
}

impl Environment {
    const ALL: [Self; 2] = [Self::Staging, Self::Production];
}

impl FromStr for Environment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "staging" => Ok(Self::Staging),
            "production" | "prod" => Ok(Self::Production),
            _ => Err("unknown environment"),
        }
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Staging => "staging",
            Self::Production => "production",
        })
    }
}

/// Requires the scope `production` to target that environment. `cx.argument` returns the canonical
/// form, so `prod` and `PRODUCTION` are refused too.
pub fn authorize_environment(cx: Context<'_>) -> mcp_prompts::Result<()> {
    let is_deployment = cx
        .get_prompt_info()
        .is_some_and(|info| info.has_tag("deployment"));
    let has_scope = cx
        .caller()
        .is_some_and(|caller| caller.has_scope("production"));
    if is_deployment && cx.argument("environment") == Some("production") && !has_scope {
        return Err(Error::refused("The token lacks the scope \"production\"."));
    }
    Ok(())
}

#[derive(Arguments)]
struct Target {
    /// The name of one of your repositories.
    #[arg(complete = list_repository_names, example = "api")]
    repository: String,
    /// Where the code is deployed.
    #[arg(choices = Environment::ALL, default = "staging")]
    environment: Environment,
}

/// Returns the repositories of the caller's tenant, which are the only ones that a prompt can open.
async fn list_repositories(cx: Context<'_>) -> anyhow::Result<Vec<Repository>> {
    let tenant = require_tenant(cx.caller())?;
    let directory = cx.state::<RepositoryDirectory>();
    directory
        .context("the server has no RepositoryDirectory")?
        .list_repositories(tenant)
        .await
}

pub async fn list_repository_names(cx: Context<'_>) -> anyhow::Result<Vec<String>> {
    let repositories = list_repositories(cx).await?.into_iter();
    Ok(repositories.map(|repository| repository.name).collect())
}

pub async fn open_repository(name: &str, cx: Context<'_>) -> anyhow::Result<Repository> {
    let mut repositories = list_repositories(cx).await?.into_iter();
    let repository = repositories.find(|repository| repository.name == name);
    Ok(repository.ok_or_else(|| Error::invalid_argument("repository", "no such repository"))?)
}

#[derive(Choice)]
enum Focus {
    Correctness,
    Performance,
    Security,
}

#[derive(Form)]
struct ReviewOptions {
    /// The kind of defect to look for.
    focus: Focus,
}

#[derive(Template)]
#[template(path = "examples/service/templates/review_changes.md")]
struct ReviewChanges {
    repository: String,
    environment: String,
    focus: Option<String>,
    files: Vec<ChangedFile>,
    diff: String,
}

/// Review the staged changes of a repository.
#[prompt(tags = ["deployment"])]
async fn review_changes(
    #[arg(flatten)] target: Target,
    cx: Context<'_>,
) -> anyhow::Result<ReviewChanges> {
    let repository = open_repository(&target.repository, cx).await?;
    let mut options: Option<ReviewOptions> = None;
    if cx.can_ask() {
        options = cx
            .ask("options", "What should the review focus on?")
            .await?;
    }
    // Read the index after the elicitation, because it can change while the form is open.
    let files = repository.list_staged_files().await?;
    anyhow::ensure!(
        !files.is_empty(),
        Error::invalid_argument("repository", "it has no staged changes")
    );
    Ok(ReviewChanges {
        diff: repository.read_staged_diff().await?,
        repository: repository.name,
        environment: target.environment.to_string(),
        focus: options.map(|options| options.focus.to_string()),
        files,
    })
}

/// Returns the ids of the commits whose subject contains `query` or whose id starts with it.
async fn search_commits(query: &str, cx: Context<'_>) -> anyhow::Result<Vec<String>> {
    let repositories = list_repositories(cx).await?;
    let name = cx.argument("repository").unwrap_or_default();
    let Some(repository) = repositories
        .iter()
        .find(|repository| repository.name == name)
    else {
        return Ok(Vec::new());
    };
    let query = query.to_lowercase();
    let mut commits = repository.list_commits().await?;
    commits.retain(|commit| {
        commit.id.starts_with(&query) || commit.subject.to_lowercase().contains(&query)
    });
    Ok(commits.into_iter().map(|commit| commit.id).collect())
}

/// Plan the rollback of a commit.
#[prompt(tags = ["deployment"])]
async fn plan_rollback(
    #[arg(flatten)] target: Target,
    /// The commit's full id, by default the newest. Type a part of a subject to search.
    #[arg(complete = search_commits, filter = false)]
    commit: Option<&str>,
    /// The incident that the commit caused.
    incident: Option<u32>,
    cx: Context<'_>,
) -> anyhow::Result<String> {
    let repository = open_repository(&target.repository, cx).await?;
    let commits = repository.list_commits().await?;
    let Some(commit) = commits
        .iter()
        .find(|candidate| commit.is_none_or(|id| id == candidate.id))
    else {
        let reason = format!("not the id of one of the latest {MAX_COMMIT_COUNT} commits");
        anyhow::bail!(Error::invalid_argument("commit", reason));
    };
    let patch = repository.read_commit(commit).await?;
    // `text!` drops a line that contains only a `None`.
    let incident = incident.map(|id| format!("It caused incident {id}."));
    Ok(text!(
        "
        Plan the rollback of this commit of {} in {}.
        {incident}

        ```diff
        {patch}
        ```
        ",
        repository.name,
        target.environment
    ))
}
