//! Renders the body of a command file: literal text with placeholders.

use std::borrow::Cow;
use std::ops::Range;

use super::words::split_words;
use crate::content::Message;
use crate::definition::Values;
use crate::error::{Error, Result};
use crate::handler::Context;
use crate::template::MAX_INLINE_ARGUMENT_BYTES;
use crate::template::transcript::{Piece, Transcript};

/// The name of the argument that holds the input after all named arguments.
pub(super) const REST_ARGUMENT: &str = "arguments";
/// The description of `REST_ARGUMENT` in a file that gives no hint.
pub(super) const REST_DESCRIPTION: &str = "The input for the command.";

#[derive(Debug, PartialEq)]
pub(super) enum Placeholder {
    /// The whole input, as in `$ARGUMENTS`.
    AllArguments,
    /// One word of the input by its 0-based index, as in `$ARGUMENTS[N]`.
    Position(usize),
    /// One argument, as in `$name` or `${input:name}`.
    Named(String),
    /// The backslash of `\$ARGUMENTS`, which is removed.
    Escape,
}

pub(super) struct PlaceholderBody {
    text: String,
    /// Each placeholder with its byte range in `text`, in ascending order.
    placeholders: Vec<(Range<usize>, Placeholder)>,
    /// The named arguments that occupy the first positions.
    names: Vec<String>,
}

impl PlaceholderBody {
    pub fn new(
        text: &str,
        placeholders: Vec<(Range<usize>, Placeholder)>,
        names: Vec<String>,
    ) -> Self {
        Self {
            text: text.into(),
            placeholders,
            names,
        }
    }

    fn has_placeholder(&self, predicate: impl Fn(&Placeholder) -> bool) -> bool {
        self.placeholders
            .iter()
            .any(|(_, placeholder)| predicate(placeholder))
    }

    /// Returns whether the text has no placeholder for the input, which is then appended.
    pub fn appends_input(&self) -> bool {
        !self.has_placeholder(|placeholder| *placeholder != Placeholder::Escape)
    }

    /// Returns whether a placeholder reads `REST_ARGUMENT`.
    pub fn uses_rest_argument(&self) -> bool {
        self.has_placeholder(|placeholder| match placeholder {
            Placeholder::AllArguments => true,
            Placeholder::Position(index) => *index >= self.names.len(),
            Placeholder::Named(_) | Placeholder::Escape => false,
        })
    }

    /// Returns whether a placeholder reads a single word of `REST_ARGUMENT`.
    pub fn splits_rest_argument(&self) -> bool {
        self.has_placeholder(|placeholder| {
            matches!(placeholder, Placeholder::Position(index) if *index >= self.names.len())
        })
    }

    /// Returns whether a named argument that is set, or one of the `word_count` words of
    /// `REST_ARGUMENT`, has no placeholder.
    fn has_unread_input(&self, values: &Values<'_>, word_count: usize) -> bool {
        let is_read = |index: usize| {
            self.has_placeholder(|placeholder| *placeholder == Placeholder::Position(index))
        };
        let reads_whole_input =
            self.has_placeholder(|placeholder| *placeholder == Placeholder::AllArguments);
        let mut word_indices = self.names.len()..self.names.len() + word_count;
        !reads_whole_input
            && (!word_indices.all(is_read)
                || self
                    .list_unused_names()
                    .any(|name| values.get(name).is_some()))
    }

    /// Lists the named arguments that no placeholder reads.
    pub fn list_unused_names(&self) -> impl Iterator<Item = &str> {
        let is_used = |name_index: usize, name: &str| {
            self.has_placeholder(|placeholder| match placeholder {
                Placeholder::AllArguments => true,
                Placeholder::Position(index) => *index == name_index,
                Placeholder::Named(candidate) => candidate == name,
                Placeholder::Escape => false,
            })
        };
        self.names
            .iter()
            .enumerate()
            .filter(move |(index, name)| !is_used(*index, name))
            .map(|(_, name)| name.as_str())
    }

    pub fn render_messages(
        &self,
        values: &Values<'_>,
        context: Context<'_>,
    ) -> Result<Vec<Message>> {
        let rest = values
            .get(REST_ARGUMENT)
            .filter(|_| !self.names.iter().any(|name| name == REST_ARGUMENT));
        let whole_input = if self.names.is_empty() {
            Cow::Borrowed(rest.unwrap_or_default())
        } else {
            let named_values = self.names.iter().filter_map(|name| values.get(name));
            Cow::Owned(Vec::from_iter(named_values.chain(rest)).join(" "))
        };
        let max_escaped_bytes = whole_input.len() * self.placeholders.len().max(1);
        if max_escaped_bytes > MAX_INLINE_ARGUMENT_BYTES && !context.inner.may_block {
            return Err(Error::requires_blocking_pool());
        }
        let words = match rest {
            Some(rest) if self.splits_rest_argument() => split_words(rest),
            _ => Vec::new(),
        };

        let mut transcript = Transcript::new();
        let mut offset = 0;
        let mut is_input_used = false;
        for (range, placeholder) in &self.placeholders {
            let replacement = match placeholder {
                Placeholder::AllArguments => Some(Piece::Value(&whole_input)),
                Placeholder::Named(name) => {
                    Some(Piece::Value(values.get(name).unwrap_or_default()))
                }
                Placeholder::Position(index) => match self.names.get(*index) {
                    Some(name) => values.get(name),
                    None => words.get(index - self.names.len()).map(String::as_str),
                }
                .map(Piece::Value),
                Placeholder::Escape => Some(Piece::Literal("")),
            };
            // A positional placeholder without a matching word is left as written.
            if let Some(replacement) = replacement {
                transcript.push(Piece::Literal(&self.text[offset..range.start]))?;
                transcript.push(replacement)?;
                offset = range.end;
                is_input_used |= *placeholder != Placeholder::Escape;
            }
        }
        transcript.push(Piece::Literal(self.text[offset..].trim_end()))?;
        // Input that no placeholder consumed is appended, as in Claude Code. A host profile also
        // requires that of partly consumed input; for deferred input, the profile appends it.
        let profile = context
            .get_settings()
            .hosts
            .select_profile(context.client_name());
        let loses_words = profile.is_some_and(|profile| !profile.defers_input())
            && self.has_unread_input(values, words.len());
        if !whole_input.is_empty() && (!is_input_used || loses_words) {
            transcript.push(Piece::Literal("\n\nARGUMENTS: "))?;
            transcript.push(Piece::Value(&whole_input))?;
        }
        Ok(transcript.finish())
    }
}
