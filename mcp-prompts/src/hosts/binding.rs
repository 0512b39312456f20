//! Assigns the words that a user typed to a prompt's arguments. Every word becomes part of an
//! argument, or the request fails with an error that shows the usage.

use std::borrow::Cow;
use std::ops::Range;

use super::ArgumentValidator;
use super::listing::{
    count_overflow_arguments, format_usage, get_line_argument_name, list_overflow_names,
};
use super::profile::LineStyle;
use super::words::Words;
use crate::argument::{Argument, Kind, RawArgument};
use crate::definition::Info;
use crate::error::{Error, Result};

/// The indices of the words that each argument receives.
type Assignment<'a> = Vec<(&'a Argument, Range<usize>)>;

pub(super) fn is_plain_text(argument: &Argument) -> bool {
    argument.kind == Kind::Text && !argument.is_list
}

/// Whether `argument` is the one that a prompt file reads as `$ARGUMENTS`.
pub(super) fn is_catch_all(argument: &Argument) -> bool {
    argument.name == "arguments"
        && !argument.required
        && argument.shown_default.is_none()
        && is_plain_text(argument)
}

/// Returns the index of the text argument that takes surplus words.
fn find_surplus_text_argument(arguments: &[&Argument]) -> Option<usize> {
    let find_last =
        |matches: fn(&Argument) -> bool| arguments.iter().rposition(|argument| matches(argument));
    let text_arguments = arguments.iter().filter(|argument| is_plain_text(argument));
    let has_one_text_argument = text_arguments.count() == 1;
    find_last(is_catch_all)
        .or_else(|| find_last(|argument| argument.required && is_plain_text(argument)))
        .or_else(|| find_last(is_plain_text).filter(|_| has_one_text_argument))
}

/// Returns the name of the argument that takes surplus words if the user sets none by name.
#[cfg(feature = "cli")]
pub(crate) fn find_surplus_argument_name(declared: &[Argument]) -> Option<&str> {
    let index = find_surplus_text_argument(&Vec::from_iter(declared))?;
    Some(&declared[index].name)
}

/// Binds a request in which each declared argument and each overflow argument holds one word.
pub(super) fn bind_word_arguments(
    info: &Info,
    supplied: &[RawArgument<'_>],
    is_valid: ArgumentValidator<'_>,
) -> Result<Option<Vec<RawArgument<'static>>>> {
    let declared_names = info
        .arguments
        .iter()
        .map(|argument| Cow::from(&argument.name));
    let names = declared_names.chain(list_overflow_names(&info.arguments).map(Cow::from));
    let values = Vec::from_iter(names.take(supplied.len()).map_while(|name| {
        let argument = supplied.iter().find(|argument| argument.name == name)?;
        argument.text.as_deref().filter(|_| !argument.structured)
    }));
    // A gap, an unknown name or a JSON array means that the client addressed the arguments by name.
    if values.len() != supplied.len() || values.is_empty() {
        return Ok(None);
    }
    // In the common case each word is already in its argument, and nothing needs to be copied.
    let takes_one_word = |argument: &Argument| !argument.is_list && !argument.is_split_into_words;
    if let Some(filled) = info.arguments.get(..values.len())
        && filled.iter().all(takes_one_word)
        && (filled.iter().all(|argument| argument.required) || is_valid(supplied))
    {
        return Ok(None);
    }
    let overflow_count = count_overflow_arguments(&info.arguments);
    if overflow_count > 1 && values.len() == info.arguments.len() + overflow_count {
        let problem = format!(
            "it has more than {} words, and this host discards the rest",
            values.len() - 1
        );
        return Err(build_usage_error(info, &problem, QUOTING_ADVICE));
    }
    let binder = Binder {
        info,
        unbound: info.arguments.iter().collect(),
        named: Vec::new(),
        words: Words::from_split_words(values),
        preserves_quoting: true,
    };
    binder.bind_words(is_valid).map(Some)
}

/// Binds a request in which an added argument holds the line, and any others were set by name.
pub(super) fn bind_line_argument(
    style: LineStyle,
    info: &Info,
    supplied: &[RawArgument<'_>],
    is_valid: ArgumentValidator<'_>,
) -> Result<Option<Vec<RawArgument<'static>>>> {
    let line_index = get_line_argument_name(style, &info.arguments)
        .and_then(|name| supplied.iter().position(|argument| argument.name == name));
    let Some(line_index) = line_index else {
        return Ok(None);
    };
    let mut named = Vec::from_iter(supplied.iter().cloned().map(RawArgument::into_owned));
    let line = named.remove(line_index);
    let is_unbound = |argument: &&Argument| named.iter().all(|set| set.name != argument.name);
    let preserves_quoting = style == LineStyle::SingleArgument;
    let binder = Binder {
        info,
        unbound: info.arguments.iter().filter(is_unbound).collect(),
        named,
        words: Words::split_line(line.get_text(), preserves_quoting),
        preserves_quoting,
    };
    binder.bind_words(is_valid).map(Some)
}

const QUOTING_ADVICE: &str = "Enclose a value of several words in double quotes.";
const NAMING_ADVICE: &str = "Write a value of several words as --name=\"value\".";

struct Binder<'a> {
    info: &'a Info,
    /// The declared arguments that are not in `named`, in order.
    unbound: Vec<&'a Argument>,
    /// The arguments that the user set by name.
    named: Vec<RawArgument<'static>>,
    words: Words,
    /// False if the host removes quotes without a trace, so that `"a b"` arrives as two words.
    preserves_quoting: bool,
}

impl<'a> Binder<'a> {
    fn bind_words(&self, is_valid: ArgumentValidator<'_>) -> Result<Vec<RawArgument<'static>>> {
        let one_to_one = self.assign_one_to_one();
        let with_surplus = self.assign_with_surplus();
        match (one_to_one, with_surplus) {
            (Some(first), Some(second)) => {
                let first_arguments = self.build_arguments(&first);
                let is_same = first.len() == second.len()
                    && std::iter::zip(&first, &second).all(|(a, b)| a.0.name == b.0.name);
                if is_same || !self.may_split_quoted_text(&first) && is_valid(&first_arguments) {
                    Ok(first_arguments)
                } else {
                    Ok(self.build_arguments(&second))
                }
            }
            // Validation reports any value that does not parse, and any missing argument.
            (Some(only), None) | (None, Some(only)) => Ok(self.build_arguments(&only)),
            (None, None) => {
                let problem = "it has more words than the prompt has arguments";
                let advice = match (self.unbound.is_empty(), self.preserves_quoting) {
                    (true, _) => "Remove the surplus words.",
                    (false, true) => QUOTING_ADVICE,
                    (false, false) => NAMING_ADVICE,
                };
                Err(build_usage_error(self.info, problem, advice))
            }
        }
    }

    /// Gives each argument one word, in order. A list also takes each word that follows a comma.
    /// Returns `None` if words remain.
    fn assign_one_to_one(&self) -> Option<Assignment<'a>> {
        let word_count = self.words.count_words();
        let mut assignment = Vec::new();
        let mut end = 0;
        for argument in &self.unbound {
            if end == word_count {
                break;
            }
            let start = end;
            end += 1;
            while argument.is_list && end < word_count && self.words.ends_with_comma(end - 1) {
                end += 1;
            }
            assignment.push((*argument, start..end));
        }
        (end == word_count).then_some(assignment)
    }

    /// Gives each required argument one word, and one argument all surplus words. The other
    /// optional arguments stay unset. Returns `None` if no argument can take the surplus.
    fn assign_with_surplus(&self) -> Option<Assignment<'a>> {
        let surplus_index = self.find_surplus_argument();
        // An optional argument is reached by position only through the arguments before it.
        let is_positional = |index: usize, argument: &Argument| {
            argument.required
                || surplus_index.is_some_and(|last| index <= last && !self.unbound[last].required)
        };
        let indexed = self.unbound.iter().copied().enumerate();
        let positional =
            Vec::from_iter(indexed.filter(|(index, argument)| is_positional(*index, argument)));
        let word_count = self.words.count_words();
        let surplus_count = word_count.saturating_sub(positional.len());
        if surplus_count > 0 {
            // A user who quotes one value has marked where values end. A catch-all argument keeps
            // the quotes, because its prompt file splits it again.
            let target = self.unbound[surplus_index?];
            if self.words.has_quoted_word() && !is_catch_all(target) {
                return None;
            }
        }
        let mut end = 0;
        let assignment = positional
            .into_iter()
            .take(word_count)
            .map(|(index, argument)| {
                let start = end;
                end += 1;
                if Some(index) == surplus_index {
                    end += surplus_count;
                }
                (argument, start..end)
            });
        Some(assignment.collect())
    }

    /// Returns the index in `unbound` of the argument that takes surplus words.
    fn find_surplus_argument(&self) -> Option<usize> {
        // Without quotes, a value of another type has no other way to contain a space.
        let takes_whole_line = !self.preserves_quoting && self.unbound.len() == 1;
        find_surplus_text_argument(&self.unbound).or(takes_whole_line.then_some(0))
    }

    /// Whether `assignment` gives an optional text argument a word that may have been quoted
    /// together with the previous word. Any word is valid text, so validation cannot decide.
    fn may_split_quoted_text(&self, assignment: &Assignment<'_>) -> bool {
        !self.preserves_quoting
            && assignment
                .iter()
                .any(|(argument, _)| !argument.required && argument.kind == Kind::Text)
    }

    fn build_arguments(&self, assignment: &Assignment<'_>) -> Vec<RawArgument<'static>> {
        let positional = assignment.iter().map(|(argument, indices)| {
            let text = if argument.is_split_into_words {
                self.words.get_quoted_text(indices.clone())
            } else {
                self.words.get_text(indices.clone())
            };
            RawArgument::new(argument.name.clone(), text.to_owned())
        });
        positional.chain(self.named.iter().cloned()).collect()
    }
}

fn build_usage_error(info: &Info, problem: &str, advice: &str) -> Error {
    let usage = format!("{} {}", info.name, format_usage(&info.arguments));
    Error::refused(format!(
        "Invalid input for {:?}: {problem}. {advice} Usage: {}",
        info.name,
        usage.trim_end()
    ))
}
