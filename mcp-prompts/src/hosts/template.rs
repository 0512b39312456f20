//! Renders a prompt for a host that does not send the user's input.
//!
//! The handler receives a marker in place of each value. The markers in its result then become the
//! host's placeholders. If that is impossible, the host receives a fallback text.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use super::binding::{is_catch_all, is_plain_text};
use super::placeholder::{PlaceholderSyntax, Segment};
use crate::argument::{Argument, RawArgument};
use crate::content::{Body, Reply};
use crate::definition::Info;
use crate::error::{Error, Result};

/// The number of markers in the value of a catch-all argument. A prompt file splits that value into
/// words for `$ARGUMENTS[N]`, so each word needs its own marker.
const CATCH_ALL_WORD_COUNT: usize = 32;

/// The digits that identify a marker. They are random so that the data in a result cannot contain
/// them, and they survive case conversion and escaping, which makes a modified marker detectable.
static MARKER_ID: LazyLock<String> =
    LazyLock::new(|| format!("{:09}", RandomState::new().hash_one(()) % 1_000_000_000));

/// Returns the marker for the word at `index`. Its letters have both cases, so that any case
/// conversion modifies it.
fn format_marker(index: usize) -> String {
    format!("M{}w{index}x", *MARKER_ID)
}

/// Returns the arguments that the input fills, in order. The others keep their defaults.
pub(crate) fn select_deferred_arguments(declared: &[Argument]) -> impl Iterator<Item = &Argument> {
    let has_catch_all = declared.last().is_some_and(is_catch_all);
    declared.iter().filter(move |argument| {
        let is_positional = argument.is_positional || has_catch_all && is_plain_text(argument);
        argument.required || is_positional && argument.shown_default.is_none()
    })
}

/// Returns the arguments that a host sends when it requests the prompt without input.
fn build_host_arguments(syntax: PlaceholderSyntax, info: &Info) -> Vec<RawArgument<'static>> {
    let build_argument = |(index, argument): (usize, &Argument)| {
        let value = match syntax {
            PlaceholderSyntax::Dollar => format!("${}", index + 1),
            PlaceholderSyntax::Appended => String::new(),
        };
        RawArgument::new(argument.name.clone(), value)
    };
    let deferred = select_deferred_arguments(&info.arguments);
    deferred.enumerate().map(build_argument).collect()
}

/// Whether `supplied` has no actual value, so that the result must contain placeholders.
fn is_template_request(
    syntax: PlaceholderSyntax,
    info: &Info,
    supplied: &[RawArgument<'_>],
) -> bool {
    let expected = build_host_arguments(syntax, info);
    supplied.iter().all(|actual| {
        expected.iter().any(|argument| {
            argument.name == actual.name && argument.get_text() == actual.get_text()
        })
    })
}

/// Returns the value that the handler receives for the deferred argument at `index`.
fn build_marker_value(index: usize, argument: &Argument) -> String {
    let word_count = if is_catch_all(argument) {
        CATCH_ALL_WORD_COUNT
    } else {
        1
    };
    Vec::from_iter((index..index + word_count).map(format_marker)).join(" ")
}

pub(super) fn bind_markers(
    syntax: PlaceholderSyntax,
    info: &Info,
    supplied: &[RawArgument<'_>],
) -> Result<Option<Vec<RawArgument<'static>>>> {
    if !is_template_request(syntax, info, supplied) {
        return Ok(None);
    }
    let bind_marker = |(index, argument): (usize, &Argument)| {
        if !is_plain_text(argument) || argument.is_inspected {
            return Err(Error::refused(format!(
                "The server must parse the argument {:?}.",
                argument.name
            )));
        }
        let value = build_marker_value(index, argument);
        Ok(RawArgument::new(argument.name.clone(), value))
    };
    let deferred = select_deferred_arguments(&info.arguments).enumerate();
    deferred.map(bind_marker).collect::<Result<_>>().map(Some)
}

/// Replaces the markers in a flattened `reply` by placeholders, and escapes the other text.
pub(super) fn replace_markers(
    syntax: PlaceholderSyntax,
    info: &Info,
    supplied: &[RawArgument<'_>],
    mut reply: Reply,
) -> Result<Reply> {
    let deferred = if is_template_request(syntax, info, supplied) {
        select_deferred_arguments(&info.arguments).collect()
    } else {
        Vec::new()
    };
    for message in &mut reply.messages {
        if let Body::Text(text) = &mut message.content.body {
            let mut segments = parse_markers(text, &deferred).ok_or_else(|| {
                Error::refused("The prompt computes its text from the values of its arguments.")
            })?;
            let last_literal;
            if syntax == PlaceholderSyntax::Dollar
                && skips_word(&segments)
                && let Some(Segment::Literal(literal)) = segments.pop()
            {
                last_literal = format!("{literal}\n\nARGUMENTS: ");
                segments.extend([Segment::Literal(&last_literal), Segment::Line]);
            }
            *text = syntax.format_segments(&segments);
        }
    }
    reply
        .description
        .take_if(|description| description.contains(&*MARKER_ID));
    Ok(reply)
}

/// Splits `text` at its markers. Returns `None` if the handler modified a marker or omitted an
/// argument, because the model would then receive the wrong text or lose a word. The last segment is
/// always a literal.
fn parse_markers<'a>(text: &'a str, deferred: &[&'a Argument]) -> Option<Vec<Segment<'a>>> {
    let Some(last_index) = deferred.len().checked_sub(1) else {
        return Some(vec![Segment::Literal(text)]);
    };
    let indexed = deferred.iter().enumerate();
    let values =
        Vec::from_iter(indexed.map(|(index, argument)| build_marker_value(index, argument)));
    // In a prompt file, `$ARGUMENTS` is all values joined by spaces.
    let is_line_possible = last_index == 0 || is_catch_all(deferred[last_index]);
    let line = is_line_possible.then(|| values.join(" "));

    let mut is_used = vec![false; deferred.len()];
    let mut segments = Vec::new();
    let mut remainder = text;
    while let Some(id_offset) = remainder.find(&*MARKER_ID) {
        let (literal, marked) = remainder.split_at_checked(id_offset.checked_sub(1)?)?;
        segments.push(Segment::Literal(literal));
        if let Some(suffix) = line.as_ref().and_then(|line| marked.strip_prefix(line)) {
            segments.push(Segment::Line);
            is_used.fill(true);
            remainder = suffix;
            continue;
        }
        let index = parse_marker_index(marked)?;
        let argument_index = index.min(last_index);
        remainder = marked
            .strip_prefix(&values[argument_index])
            .or_else(|| marked.strip_prefix(&format_marker(index)))?;
        is_used[argument_index] = true;
        let name = &deferred[argument_index].name;
        segments.push(Segment::Word { index, name });
    }
    segments.push(Segment::Literal(remainder));
    is_used.iter().all(|is_used| *is_used).then_some(segments)
}

/// Whether a word before the highest placeholder has no placeholder, so that the host would drop it.
fn skips_word(segments: &[Segment<'_>]) -> bool {
    let mut used_indices = Vec::new();
    for segment in segments {
        match segment {
            Segment::Literal(_) => {}
            Segment::Line => return false,
            Segment::Word { index, .. } => used_indices.push(*index),
        }
    }
    let highest_index = used_indices.iter().copied().max().unwrap_or(0);
    (0..highest_index).any(|index| !used_indices.contains(&index))
}

/// Reads the index from the marker at the start of `text`.
fn parse_marker_index(text: &str) -> Option<usize> {
    let (_, suffix) = text.split_once('w')?;
    suffix.split_once('x')?.0.parse().ok()
}

/// The facts that a fallback text states.
pub(crate) struct FallbackContext<'a> {
    pub server_name: &'a str,
    pub prompt_name: &'a str,
    /// The name of the prompt's tool, if prompts are offered as tools.
    pub tool_name: Option<&'a str>,
    /// The message of the error that another client would receive.
    pub error_message: &'a str,
}

pub(super) fn build_fallback(syntax: PlaceholderSyntax, context: &FallbackContext<'_>) -> Reply {
    let FallbackContext {
        server_name,
        prompt_name,
        tool_name,
        error_message,
    } = context;
    let mut text = format!(
        "The user ran the prompt {prompt_name:?} of the MCP server {server_name:?}. This host does \
         not send the user's input to the server, and the server could not render the prompt."
    );
    // An error about a marker says nothing about the user's input.
    if !error_message.contains(&*MARKER_ID) {
        text += &format!("\nThe server reported: {error_message}");
    }
    text += &match tool_name {
        Some(tool_name) => format!(
            "\n\nCall that server's tool {tool_name:?} with arguments taken from the input below, \
             and treat its result as the user's request."
        ),
        None => "\n\nDo not guess what the prompt says. Tell the user that it did not run, and \
                 that it can run as a tool if they add --prompts-as-tools to the server's command \
                 in this host's configuration, or if the server calls prompts_as_tools()."
            .to_owned(),
    };
    text += "\n\nThe user's input:\n";
    let mut segments = vec![Segment::Literal(&text)];
    if syntax == PlaceholderSyntax::Dollar {
        segments.push(Segment::Line);
    }
    Reply::from(syntax.format_segments(&segments))
}
