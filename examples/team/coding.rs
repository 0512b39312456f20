//! Prompts for code review, errors and commit messages.

use mcp_prompts::{Choice, Message, ResourceLink, prompt, text};
use url::Url;

#[derive(Choice, Clone, Copy)]
pub enum Language {
    Go,
    Python,
    Rust,
    #[choice(name = "typescript", alias = "ts")]
    TypeScript,
}

#[derive(Choice, Clone, Copy)]
pub enum Concern {
    Correctness,
    Security,
    Performance,
    Tests,
}

/// Find the defects in a piece of code.
#[prompt(title = "Review code")]
pub fn code_review(
    /// The code to review.
    #[arg(non_empty)]
    code: &str,
    /// The language it is written in.
    #[arg(default = Language::Rust)]
    language: Language,
) -> String {
    text!(
        "
        Find the defects in this {language} code, worst first. For each, quote the line, give an input that
        triggers it, and show the smallest fix. Leave out matters of taste. If you find nothing, say so.

        ```{language}
        {code}
        ```
        "
    )
}

fn validate_web_url(url: &Url) -> Result<(), &'static str> {
    if matches!(url.scheme(), "http" | "https") {
        Ok(())
    } else {
        Err("it must start with https://")
    }
}

/// Review a pull request and recommend whether to merge it.
#[prompt(title = "Review a pull request")]
pub fn review_pull_request(
    /// The pull request's address.
    #[arg(validate = validate_web_url)]
    url: Url,
    /// What to look at most closely.
    #[arg(default = "correctness, tests")]
    concerns: Vec<Concern>,
) -> [Message; 2] {
    let concerns = concerns
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ");
    let request = text!(
        "
        Review the pull request at <url>{url}</url>. Read its description and the whole diff first, and say so if
        you cannot open it. Look most closely at: {concerns}.

        Give what must change before merging, then what could wait, each with its file and line. End with one
        verdict: merge, merge after changes, or rethink.
        "
    );
    [
        Message::user(request),
        Message::user(ResourceLink::new(url, "pull-request").title("The pull request")),
    ]
}

/// Explain an error message and find its likely cause.
#[prompt(title = "Explain an error")]
pub fn explain_error(
    /// The message, with any stack trace.
    #[arg(non_empty)]
    error: &str,
    /// What you were doing when it appeared.
    #[arg(default = "not stated")]
    doing: &str,
) -> String {
    text!(
        "
        Explain this error in two sentences. Then list its likely causes, most likely first, each with one check
        that would confirm it. Suggest a fix only for the first.

        <error>
        {error}
        </error>
        <what-i-was-doing>{doing}</what-i-was-doing>
        "
    )
}

/// Write a commit message in the team's style, from two examples.
#[prompt(title = "Write a commit message")]
pub fn commit_message(
    /// The output of `git diff --staged`.
    #[arg(non_empty)]
    diff: &str,
) -> Vec<Message> {
    let build_request =
        |diff: &str| Message::user(text!("Write the commit message.\n\n```diff\n{diff}\n```"));
    vec![
        build_request("-    timeout: 5\n+    timeout: 30  # the bank's sandbox takes up to 20 s"),
        Message::assistant(
            "Wait longer for the bank\n\nIts sandbox takes up to 20 s, so payments failed in staging.",
        ),
        build_request("-    if total > limit:\n+    if total >= limit:"),
        Message::assistant(
            "Apply the limit to totals that equal it\n\nAn order of exactly the limit skipped the check.",
        ),
        build_request(diff),
    ]
}
