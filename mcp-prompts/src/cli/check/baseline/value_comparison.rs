//! Determines whether an argument still accepts every value that a baseline records for it.

use std::collections::HashSet;

use super::Change::{self, Breaking, Uncertain};
use super::format::{ArgumentRecord, TypeRecord};
use crate::argument::{Argument, BOOLEAN_WORDS, Kind, RawArgument};
use crate::message_format::format_list;

pub(super) fn compare_values(old: &ArgumentRecord, new: &Argument) -> Vec<Change> {
    let name = &old.name;
    let mut changes = Vec::from_iter(compare_types(old, new));
    if old.list && !new.is_list {
        changes.push(Breaking(format!(
            "the argument {name:?} no longer accepts a list"
        )));
    } else if !old.list && new.is_list && may_contain_comma(&old.item_type) {
        changes.push(Uncertain(format!(
            "the argument {name:?} is now a list, so a comma splits its value"
        )));
    }
    // An optional argument treats empty text as unset, but a list such as `[]` is set and empty.
    let accepted_empty = old.list || new.required && accepts_any_text(&old.item_type);
    if new.non_empty && !old.non_empty && accepted_empty {
        changes.push(Breaking(format!(
            "the argument {name:?} no longer accepts an empty value"
        )));
    }
    if let Some(limit) = new.max_len
        && get_max_length(old).is_none_or(|old_limit| limit < old_limit)
    {
        changes.push(Breaking(format!(
            "the argument {name:?} is now limited to {limit} characters"
        )));
    }
    changes
}

fn compare_types(old: &ArgumentRecord, new: &Argument) -> Option<Change> {
    use TypeRecord::{Boolean, Choice, Float32, Integer, Number, Parsed};

    let new_type = TypeRecord::from(new);
    if old.item_type == new_type || accepts_any_text(&new_type) {
        return None;
    }
    let format_message = || {
        format!(
            "the type of the argument {:?} changed from {} to {}",
            old.name,
            format_type(&old.item_type),
            format_type(&new_type)
        )
    };
    let is_wider = match (&old.item_type, &new_type) {
        (old_type, _) if accepts_any_text(old_type) => false,
        // The values that a `FromStr` type accepts are unknown, and it may only have been renamed.
        (_, Parsed(_)) => return Some(Uncertain(format_message())),
        (Boolean | Choice { .. }, _) => return compare_listed_values(old, new),
        (
            Integer { min, max },
            Integer {
                min: new_min,
                max: new_max,
            },
        ) => new_min.0 <= min.0 && max.0 <= new_max.0,
        (Integer { .. }, Number | Float32) | (Float32, Number) => true,
        _ => false,
    };
    (!is_wider).then(|| Breaking(format_message()))
}

/// Parses each value and alias of a boolean or a choice as `new`, so that a renamed choice passes
/// if its old name remains as an alias.
fn compare_listed_values(old: &ArgumentRecord, new: &Argument) -> Option<Change> {
    let new_values = HashSet::<_>::from_iter(new.kind.list_values());
    let parse_value = |text: &str| {
        if new_values.contains(text) {
            return Some(text.to_owned());
        }
        let raw = RawArgument::new("", text);
        Some(new.parse_items(&raw).ok()?.concat())
    };
    let inputs = list_inputs(&old.item_type)?;
    let mut lost_inputs = Vec::new();
    for (input, value) in inputs {
        let selected = parse_value(input);
        // An alias must also select the same choice as the value that it belonged to.
        let is_redirected = matches!(new.kind, Kind::Choice(..))
            && parse_value(value).is_some_and(|expected| Some(expected) != selected);
        if selected.is_none() || is_redirected {
            lost_inputs.push(input);
        }
    }
    (!lost_inputs.is_empty()).then(|| {
        Breaking(format!(
            "the argument {:?} no longer accepts these values, or gives them another meaning: {}",
            old.name,
            format_list(lost_inputs.into_iter())
        ))
    })
}

/// Returns each input of a boolean or a choice with the value that it selects.
fn list_inputs(item_type: &TypeRecord) -> Option<Vec<(&str, &str)>> {
    match item_type {
        TypeRecord::Boolean => {
            let pair_words = |words: [&'static str; 3]| words.map(|word| (word, words[0]));
            Some(BOOLEAN_WORDS.into_iter().flat_map(pair_words).collect())
        }
        TypeRecord::Choice { values, aliases } => {
            let inputs = values.iter().map(|value| (value, value)).chain(aliases);
            Some(inputs.map(|(input, value)| (&**input, &**value)).collect())
        }
        _ => None,
    }
}

/// Returns the length in characters of the longest value that `record` accepts, if it is bounded.
/// Surrounding whitespace and leading zeros are not counted.
fn get_max_length(record: &ArgumentRecord) -> Option<usize> {
    let type_limit = match &record.item_type {
        _ if record.list => None,
        TypeRecord::Integer { min, max } => {
            Some(min.0.to_string().len().max(max.0.to_string().len()))
        }
        item_type => list_inputs(item_type)
            .and_then(|inputs| inputs.iter().map(|(input, _)| input.chars().count()).max()),
    };
    type_limit.into_iter().chain(record.max_length).min()
}

fn accepts_any_text(item_type: &TypeRecord) -> bool {
    match item_type {
        TypeRecord::Parsed(type_name) => matches!(&**type_name, "PathBuf" | "OsString"),
        _ => *item_type == TypeRecord::Text,
    }
}

fn may_contain_comma(item_type: &TypeRecord) -> bool {
    match item_type {
        TypeRecord::Text | TypeRecord::Parsed(_) => true,
        TypeRecord::Choice { values, .. } => values.iter().any(|value| value.contains(',')),
        _ => false,
    }
}

fn format_type(item_type: &TypeRecord) -> String {
    match item_type {
        TypeRecord::Text => "text".into(),
        TypeRecord::Boolean => "boolean".into(),
        TypeRecord::Integer { min, max } => format!("integer ({} to {})", min.0, max.0),
        TypeRecord::Number => "number".into(),
        TypeRecord::Float32 => "f32".into(),
        TypeRecord::Choice { .. } => "choice".into(),
        TypeRecord::Parsed(type_name) => type_name.clone(),
    }
}
