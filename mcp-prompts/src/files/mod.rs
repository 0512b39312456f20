//! Prompts that are defined in files.
//!
//! `directory` scans and watches a prompt directory and publishes its prompts. `compile` turns the
//! bytes of one file into a prompt, using the module in `format` for that file's format. The other
//! modules are parsers that the formats share.

pub(crate) mod compile;
pub(crate) mod declaration;
mod description;
pub(crate) mod directory;
mod format;
pub(crate) mod front_matter;
mod mapping;
mod markdown;
mod metadata;
pub(crate) mod paths;
mod placeholders;
pub(crate) mod source_text;
pub(crate) mod tags;
mod words;
pub(crate) mod yaml;

use std::path::{Path, PathBuf};

use self::compile::{CompileOutcome, compile_file};
use self::directory::DirectorySource;
use crate::definition::Prompt;
use crate::error::SetupError;
use crate::server::ServerBuilder;
pub(crate) use crate::template::check::source::MAX_FILE_SIZE;

/// The size limit of a rendered prompt, in bytes.
pub(crate) const MAX_OUTPUT_SIZE: usize = 32 << 20;
/// The maximum number of arguments that one file declares.
const MAX_ARGUMENTS: usize = 100;

impl ServerBuilder {
    /// Serves each prompt file in the directory `path` and its subdirectories, and reloads the
    /// files when they change, until the server is dropped. Call it once for each directory.
    /// With the feature `skills`, a subdirectory with a `SKILL.md` is also served as a skill.
    ///
    /// [`build`](Self::build) reads the directory, and fails if it cannot. A file that is invalid,
    /// or whose prompt name is in use, is logged and skipped.
    ///
    /// ```
    /// let directory = tempfile::tempdir()?;
    /// std::fs::write(directory.path().join("explain.md"), "Explain $ARGUMENTS in plain words.")?;
    ///
    /// let builder = mcp_prompts::Server::builder("team", "1.0.0");
    /// let server = builder.folder(directory.path()).build()?;
    /// assert_eq!(server.list()[0].name, "explain");
    /// # Ok::<(), mcp_prompts::Error>(())
    /// ```
    #[doc(alias = "directory", alias = "add_directory")]
    pub fn folder(self, path: impl Into<PathBuf>) -> Self {
        self.add_directory(path.into(), false)
    }

    /// Like [`folder`](Self::folder), but also follows symbolic links whose target is outside
    /// `path`, such as those that a dotfile manager creates. Whoever can create a link in `path`
    /// can then serve any file that the server can read.
    ///
    /// ```no_run
    /// let builder = mcp_prompts::Server::builder("team", "1.0.0");
    /// let server = builder.folder_with_external_links("/home/me/.claude/commands").build()?;
    /// # Ok::<(), mcp_prompts::Error>(())
    /// ```
    #[doc(alias = "allow_external_links", alias = "follow_symlinks")]
    pub fn folder_with_external_links(self, path: impl Into<PathBuf>) -> Self {
        self.add_directory(path.into(), true)
    }

    fn add_directory(mut self, path: PathBuf, allows_external_links: bool) -> Self {
        crate::skills::declare_extension(&mut self.settings.server_info);
        self.add_source(DirectorySource::new(path, allows_external_links))
    }
}

impl Prompt {
    /// Compiles the `text` of one Markdown file, typically from `include_str!`. `path` is not read:
    /// it determines the prompt's name and format, as it would inside a prompt directory.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
    /// use mcp_prompts::{Prompt, Server};
    ///
    /// let text = "---\narguments:\n  - name: branch\n---\nSummarize the work on {{ branch }}.";
    /// let recap = Prompt::from_markdown("git/recap.md", text)?;
    /// let server = Server::builder("team", "1.0.0").prompts([recap]).build()?;
    /// let reply = server.get("git.recap", &[("branch", "main")]).await?;
    /// assert_eq!(reply.messages[0].text(), Some("Summarize the work on main."));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If `text` is invalid, or if it includes or embeds another file. The error gives the line
    /// number and the cause.
    pub fn from_markdown(path: &str, text: &str) -> Result<Self, SetupError> {
        let outcome = compile_file(
            Path::new(""),
            Path::new(path),
            text.as_bytes(),
            None,
            &mut |_, _| Err("only a prompt loaded from a directory can use other files".into()),
            &mut Vec::new(),
        );
        match outcome {
            Ok(CompileOutcome::Compiled(prompt)) => Ok(prompt),
            Ok(CompileOutcome::Skipped(diagnostic)) | Err(diagnostic) => {
                Err(SetupError(vec![diagnostic.to_string()]))
            }
        }
    }
}
