//! The error of building a server or adding a prompt.

use std::fmt;

/// All problems with a server's prompts and settings.
///
/// ```
/// use mcp_prompts::{Server, prompt};
///
/// #[prompt]
/// fn hello() -> &'static str { "Hello" }
///
/// let error = Server::builder("demo", "1.0.0").prompts([HELLO, HELLO]).build().unwrap_err();
/// assert_eq!(error.problems(), [r#"two prompts are named "hello""#]);
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct SetupError(pub(crate) Vec<String>);

impl SetupError {
    /// Returns one message for each problem.
    pub fn problems(&self) -> &[String] {
        &self.0
    }

    /// Fails unless `problems` is empty.
    pub(crate) fn check_problems(problems: Vec<String>) -> Result<(), Self> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Self(problems))
        }
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0[..] {
            [problem] => formatter.write_str(problem),
            problems => write!(
                formatter,
                "{} problems:\n- {}",
                problems.len(),
                problems.join("\n- ")
            ),
        }
    }
}

/// The same as `Display`, because `main` prints its error to the user with `Debug`.
impl fmt::Debug for SetupError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for SetupError {}
