//! Logs the causes of failures, which clients do not receive.

use std::io::Write;

/// Logs through `tracing`, or to stderr if the program has no subscriber.
pub(crate) fn log_failure(summary: &str, cause: &str) {
    if tracing::dispatcher::get_default(|current| current.is::<tracing::subscriber::NoSubscriber>())
    {
        let mut escaped = String::new();
        for character in cause.chars() {
            match character {
                '"' | '\'' => escaped.push(character),
                _ => escaped.extend(character.escape_debug()),
            }
        }
        // If stderr is closed, the failure cannot be reported anywhere.
        let _ = writeln!(std::io::stderr(), "mcp-prompts: {summary}: {escaped}");
    } else {
        tracing::error!(cause, "{summary}");
    }
}
