//! A prompt that is built at run time, as one whose definition comes from configuration would be.

use anyhow::Context as _;
use mcp_prompts::{Argument, Context, Prompt, Text, Values, write_text};

use super::prompts::{list_repository_names, open_repository};

pub fn create_prompt() -> Prompt {
    let repository = Argument::new("repository")
        .description("The name of one of your repositories.")
        .set_example("api")
        .complete_with_async(|_, cx| Box::pin(list_repository_names(cx)));
    let count = Argument::new("count")
        .description("The number of commits.")
        .integer()
        .default("20")
        .add_validator(|text| match text.parse() {
            Ok(1..=100) => Ok(()),
            _ => Err("must be from 1 to 100"),
        });
    Prompt::builder("draft_release_notes")
        .description("Draft release notes from the latest commits.")
        .argument(repository)
        .argument(count)
        .async_handler(|values, cx| Box::pin(draft_release_notes(values, cx)))
}

async fn draft_release_notes(values: Values<'_>, cx: Context<'_>) -> anyhow::Result<String> {
    let name = values.get("repository").context("repository is required")?;
    let count = values
        .get("count")
        .context("count has a default")?
        .parse()?;
    let commits = open_repository(name, cx).await?.list_commits().await?;
    let mut text = Text::new();
    write_text!(text, "Draft release notes from these commits.");
    for commit in commits.iter().take(count) {
        write_text!(text, "\n<commit>{}</commit>", commit.subject);
    }
    Ok(text.finish())
}
