//! The arguments that `prompts/list` shows to a host, chosen so that the host delivers every word.

use super::binding::is_plain_text;
use super::profile::{ArgumentInput, LineStyle};
use super::template::select_deferred_arguments;
use crate::argument::Argument;

/// The number of overflow arguments for a prompt that can use surplus words. Claude Code shows
/// every argument in its menu, where this many fill the two lines of an entry.
const OVERFLOW_ARGUMENT_COUNT: usize = 40;

pub(super) fn list_arguments(input: ArgumentInput, declared: &[Argument]) -> Vec<Argument> {
    match input {
        ArgumentInput::Named => declared.to_vec(),
        ArgumentInput::OneWordEach => list_with_overflow_arguments(declared),
        ArgumentInput::Line(style) => list_with_line_argument(style, declared),
        ArgumentInput::Deferred(_) => select_deferred_arguments(declared).cloned().collect(),
    }
}

fn list_with_overflow_arguments(declared: &[Argument]) -> Vec<Argument> {
    let mut listed = declared.to_vec();
    // The host checks required arguments by position. One that follows an optional argument would
    // make it reject a line that has a word for each required argument.
    let required_prefix = listed.iter().take_while(|argument| argument.required);
    let prefix_length = required_prefix.count();
    for argument in &mut listed[prefix_length..] {
        argument.required = false;
    }
    listed.extend(list_overflow_names(declared).map(|name| Argument::new(&name).optional()));
    listed
}

/// Returns the number of optional arguments that capture surplus words.
pub(super) fn count_overflow_arguments(declared: &[Argument]) -> usize {
    let accepts_several_words = |argument: &Argument| argument.is_list || is_plain_text(argument);
    if declared.iter().any(accepts_several_words) {
        OVERFLOW_ARGUMENT_COUNT
    } else {
        // One is enough to detect a surplus word. A prompt without arguments needs none, because
        // Claude Code also sends the typed line to the model.
        usize::from(!declared.is_empty())
    }
}

/// Lists the names of those arguments: `+1`, `+2` and so on. They must not be integers, which
/// JavaScript would reorder.
pub(super) fn list_overflow_names(declared: &[Argument]) -> impl Iterator<Item = String> {
    (1..)
        .map(|number| format!("+{number}"))
        .filter(|name| !is_declared(declared, name))
        .take(count_overflow_arguments(declared))
}

fn list_with_line_argument(style: LineStyle, declared: &[Argument]) -> Vec<Argument> {
    let Some(name) = get_line_argument_name(style, declared) else {
        return declared.to_vec();
    };
    let description = if declared.is_empty() {
        "Leave empty: this prompt has no arguments.".to_owned()
    } else {
        format!("The text after the command: {}", format_usage(declared))
    };
    let mut line_argument = Argument::new(&name).description(&description);
    if style == LineStyle::SingleArgument {
        line_argument.required = declared.iter().any(|argument| argument.required);
        return vec![line_argument];
    }
    // If a declared argument received the line, its `--name=value` form could not be told from
    // positional words, and the host would drop any words that accompany that form.
    let named_arguments = declared.iter().cloned().map(Argument::optional);
    std::iter::once(line_argument)
        .chain(named_arguments)
        .collect()
}

/// Returns the name of the added argument that receives the line, or `None` if the only declared
/// argument receives it.
pub(super) fn get_line_argument_name(style: LineStyle, declared: &[Argument]) -> Option<String> {
    let mut name = match (style, declared) {
        (LineStyle::RequiredArgument, _) => "words".to_owned(),
        (LineStyle::SingleArgument, [_]) => return None,
        // The host shows this name as the hint for the input.
        (LineStyle::SingleArgument, []) => "no arguments".to_owned(),
        (LineStyle::SingleArgument, _) => format_usage(declared),
    };
    while is_declared(declared, &name) {
        name.push('_');
    }
    Some(name)
}

/// Formats the arguments in order, with the optional ones in brackets: `code [language]`.
pub(super) fn format_usage(declared: &[Argument]) -> String {
    let format_argument = |argument: &Argument| {
        if argument.required {
            argument.name.clone()
        } else {
            format!("[{}]", argument.name)
        }
    };
    Vec::from_iter(declared.iter().map(format_argument)).join(" ")
}

fn is_declared(declared: &[Argument], name: &str) -> bool {
    declared.iter().any(|argument| argument.name == name)
}
