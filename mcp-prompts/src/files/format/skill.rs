//! Skills as prompts: a `SKILL.md` is a command file that can refer to the files next to it.

use std::fmt::Write;
use std::path::PathBuf;

use crate::content::{Body, Message};
use crate::handler::Context;
use crate::skills::list_supporting_files;

/// The maximum number of supporting files that a prompt names.
const MAX_LISTED_FILES: usize = 20;

#[derive(Clone)]
pub(in crate::files) struct SkillLocation {
    /// The skill's directory, relative to the prompt directory.
    pub relative_directory: PathBuf,
    pub directory: PathBuf,
}

impl SkillLocation {
    /// Starts `messages`, which must not be empty, with the location of the supporting files.
    pub(super) fn prepend_note(&self, messages: &mut Vec<Message>, context: Context<'_>) {
        let note = self.format_note(context);
        match &mut messages[0].content.body {
            _ if note.is_empty() => {}
            Body::Text(text) => *text = format!("{note}\n{text}"),
            _ => messages.insert(0, Message::user(note)),
        }
    }

    fn format_note(&self, context: Context<'_>) -> String {
        let mut note = String::new();
        let resources = list_supporting_files(context, &self.relative_directory, &self.directory);
        if resources
            .as_ref()
            .is_some_and(|(_, paths)| paths.is_empty())
        {
            return note;
        }
        // A host on stdio started this process, so it can usually run the skill's scripts in place.
        // To a remote caller, the path is useless and discloses the server's file system.
        if context.inner.peer.transport == Some("pipe") {
            let directory = self.directory.display();
            _ = writeln!(
                note,
                "Relative paths in this skill start at the directory \"{directory}\"."
            );
        }
        if let Some((base_uri, paths)) = resources {
            let listed_count = paths.len().min(MAX_LISTED_FILES);
            _ = write!(
                note,
                "This skill's supporting files are resources of the MCP server that provided it. \
                 Their URIs are {base_uri} followed by the relative path: {}",
                paths[..listed_count].join(", ")
            );
            if paths.len() > listed_count {
                _ = write!(note, " and {} more", paths.len() - listed_count);
            }
            note.push('\n');
        }
        note
    }
}
