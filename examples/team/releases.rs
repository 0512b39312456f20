//! Prompts for preparing a release.

use mcp_prompts::{Choice, Text, prompt, text};

#[derive(Choice, Clone, Copy)]
pub enum Audience {
    Customers,
    Developers,
}

/// Turn a list of commits into release notes.
#[prompt(title = "Draft release notes")]
pub fn draft_release_notes(
    /// The version being released.
    #[arg(non_empty, max_len = 40)]
    version: &str,
    /// The output of `git log --oneline` since the last release.
    #[arg(non_empty)]
    commits: &str,
    /// Who will read them.
    #[arg(default = Audience::Customers)]
    audience: Audience,
) -> String {
    text!(
        "
        Draft the release notes of <version>{version}</version> for {audience}. Put breaking changes first, each
        with its upgrade step, then what is new, then what is fixed. Describe effects, leave out what the reader
        cannot notice, and claim nothing that the commits do not show.

        <commits>
        {commits}
        </commits>
        "
    )
}

/// Walk through the checks before a release, one at a time.
#[prompt(title = "Release checklist")]
pub fn release_checklist(
    /// The version being released.
    #[arg(non_empty, max_len = 40)]
    version: &str,
    /// Whether it changes the database.
    #[arg(default = false)]
    migrates: bool,
    /// Checks to add for this release.
    extra: Option<Vec<&str>>,
) -> String {
    let standard_checks = [
        "CI is green on the release commit",
        "The changelog is complete",
        "Rolling back has been tried",
    ];
    let migration_check =
        migrates.then_some("The previous version still runs on the migrated database");

    let mut text = Text::new();
    text.template("Take me through the checks for <version>")
        .value(version)
        .template("</version>, one at a time. ");
    text.template("Ask for evidence of each, and stop at the first that fails.\n");
    for check in standard_checks
        .into_iter()
        .chain(migration_check)
        .chain(extra.unwrap_or_default())
    {
        text.template("\n<check>").value(check).template("</check>");
    }
    text.finish()
}
