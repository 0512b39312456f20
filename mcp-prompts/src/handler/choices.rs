//! `#[arg(choices = ..)]`, which restricts an existing `FromStr + Display` type to listed values.

use std::fmt::Display;
use std::str::FromStr;

use super::Parameters;
use super::extract::Parameter;
use super::slot::{ArgumentMarker, Slot};
use crate::argument::{ArgumentError, RawArgument, ValueType};

/// Formats the value of `choices = ..` for `Argument::choices`.
pub fn format_choices(choices: impl IntoIterator<Item: Display>) -> Vec<String> {
    Vec::from_iter(choices.into_iter().map(|choice| choice.to_string()))
}

/// Returns the `Display` form of the value that `text` parses to.
fn normalize_choice<I: FromStr + Display>(text: &str) -> Option<String> {
    Some(text.parse::<I>().ok()?.to_string())
}

impl<'a> Parameters<'a> {
    /// Reads the next parameter, whose declaration has choices. The value is parsed from the
    /// selected choice, which is the text that middleware sees, and never from the client's text.
    pub fn read_choice_slot<T, M>(&mut self) -> Slot<'_, 'a, T, M>
    where
        T: Parameter<'a, M, OwnedItem: FromStr + Display>,
        M: ArgumentMarker,
    {
        let argument = self.get_next_argument();
        let normalize = normalize_choice::<T::OwnedItem>;
        if let Some(requirements) = self.get_requirements() {
            for choice in argument.kind.list_values() {
                if normalize(choice).as_deref() != Some(choice) {
                    requirements.problems.push(format!(
                        "argument {:?}: the choice {choice:?} does not parse back to itself",
                        argument.name
                    ));
                }
            }
        }
        let describe_type = || ValueType {
            kind: argument.kind.clone(),
            choice_normalizer: Some(normalize),
            ..T::describe_parameter()
        };
        let is_list = || T::describe_parameter().is_list;
        let parse = |raw: &'a RawArgument<'a>| {
            let choices = argument.select_choices(raw, is_list(), Some(normalize))?;
            let parse_choice = |choice: &'a str| Some((choice.parse().ok()?, choice));
            let items: Option<Vec<_>> = choices.into_iter().map(parse_choice).collect();
            items
                .and_then(|items| T::from_items(Some(items.into_iter())))
                .ok_or_else(Box::<ArgumentError>::default)
        };
        let mut extracted = self.read_argument(describe_type, parse);
        if extracted.value.is_none() {
            // An unset `Option` is `None`; any other type has no value.
            extracted.value = T::from_items(None::<std::iter::Empty<_>>);
        }
        Slot::new(self, extracted)
    }
}
