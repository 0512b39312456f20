//! One module for each prompt file format, and the steps that all formats share.
//!
//! To add a format, add its module here, select it in `compile::compile_file`, and list its file
//! extension in `paths::is_prompt_file`.

mod codex;
pub(super) mod command;
pub(super) mod documentation;
mod host_syntax;
pub(super) mod skill;
pub(super) mod template;
pub(super) mod toml_command;
mod vscode;

use std::path::Path;

use self::skill::SkillLocation;
use super::front_matter::FrontMatter;
use super::source_text::SourceText;
use crate::argument::{Argument, ArgumentError};
use crate::content::Message;
use crate::definition::{Prompt, PromptBuilder, Values};
use crate::error::{Cause, Error, Result};
use crate::handler::Context;

/// A Markdown file, split into front matter and body.
pub(super) struct MarkdownFile<'a> {
    /// The path relative to the prompt directory.
    pub path: &'a Path,
    pub source: &'a SourceText,
    pub front_matter: FrontMatter<'a>,
    pub skill_location: Option<SkillLocation>,
}

impl<'a> MarkdownFile<'a> {
    pub fn get_body(&self) -> &'a str {
        &self.source.text[self.front_matter.body_start..]
    }

    /// Returns the line number in the file of a byte offset in the body.
    pub fn find_body_line(&self, offset: usize) -> usize {
        self.source
            .find_line_number(self.front_matter.body_start + offset)
    }
}

/// Adds `arguments` to `builder`, and a handler that calls `render`.
fn build_prompt(
    builder: PromptBuilder,
    arguments: Vec<Argument>,
    skill_location: Option<SkillLocation>,
    render: impl Fn(&Values<'_>, Context<'_>) -> Result<Vec<Message>> + Send + Sync + 'static,
) -> Prompt {
    let argument_names = Box::from_iter(arguments.iter().map(|argument| argument.name.clone()));
    // Boxed, because most prompts are not skills.
    let skill_location = skill_location.map(Box::new);
    arguments
        .into_iter()
        .fold(builder, PromptBuilder::argument)
        .handler(move |values, context| -> Result<Vec<Message>> {
            let mut messages = render(&values, context)?;
            // Model APIs reject a text block that is empty or only whitespace.
            messages.retain(|message| !message.text().is_some_and(is_blank));
            if messages.is_empty() {
                return Err(build_empty_result_error(&argument_names, &values));
            }
            if let Some(location) = &skill_location {
                location.prepend_note(&mut messages, context);
            }
            Ok(messages)
        })
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// Returns a -32602 error that names each argument that is unset or blank.
fn build_empty_result_error(argument_names: &[String], values: &Values<'_>) -> Error {
    const EXPECTED: &str = "a value, because the rendered prompt is empty";
    let errors: Vec<_> = argument_names
        .iter()
        .filter(|name| values.list(name).all(is_blank))
        .map(|name| ArgumentError::create_missing(name, EXPECTED.into()))
        .collect();
    if errors.is_empty() {
        Error::refused("The rendered prompt is empty for these arguments")
    } else {
        Error::new(Cause::Arguments(errors))
    }
}
