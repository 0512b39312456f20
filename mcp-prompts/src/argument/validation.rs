//! Checks a supplied value against its declaration, without the Rust type of a parameter.

use std::borrow::Cow;

use super::choice::ChoiceNormalizer;
use super::item::{canonicalize_item, select_choice};
use super::list::split_items;
use super::number::format_value;
use super::{Argument, ArgumentError, Kind, ParseResult, Problem, RawArgument};
use crate::message_format::{find_closest_match, format_list, truncate_text};

impl Argument {
    /// Validates `raw` against the declared type, and returns its items in canonical form.
    pub(crate) fn parse_items<'a>(
        &'a self,
        raw: &'a RawArgument<'a>,
    ) -> ParseResult<Vec<Cow<'a, str>>> {
        if self.choice_normalizer.is_some() {
            let choices = self.select_choices(raw, self.is_list, self.choice_normalizer)?;
            return Ok(choices.into_iter().map(Into::into).collect());
        }
        let canonicalize = |text| canonicalize_item(&self.kind, text);
        if self.is_list {
            split_items(raw)?.into_iter().map(canonicalize).collect()
        } else {
            Ok(vec![canonicalize(raw.get_text())?])
        }
    }

    /// Like `parse_items`, and also runs the validators.
    pub(crate) fn validate_items<'a>(
        &'a self,
        raw: &'a RawArgument<'a>,
    ) -> ParseResult<Vec<Cow<'a, str>>> {
        let items = self.parse_items(raw)?;
        for validator in &self.validators {
            for item in &items {
                validator(item).map_err(|reason| {
                    ArgumentError::from_reason(String::new(), &reason).set_received(item)
                })?;
            }
        }
        Ok(items)
    }

    /// Returns the choices that `raw` selects. The caller passes `is_list` and `normalizer`,
    /// because a default is checked before the parameter's type has been copied to `self`.
    pub(crate) fn select_choices<'a>(
        &'a self,
        raw: &'a RawArgument<'a>,
        is_list: bool,
        normalizer: Option<ChoiceNormalizer>,
    ) -> ParseResult<Vec<&'a str>> {
        let select = |text| select_choice(&self.kind, text, normalizer);
        if is_list {
            split_items(raw)?.into_iter().map(select).collect()
        } else {
            Ok(vec![select(raw.get_text())?])
        }
    }

    /// Returns whether a Rust constant is the default of `#[arg(choices = ..)]` but not a choice.
    /// A literal default is validated like a supplied value instead.
    pub(crate) fn has_unlisted_default(&self) -> bool {
        self.choice_normalizer.is_some()
            && self.literal_default.is_none()
            && self.get_default().is_some_and(|text| !text.is_empty())
            && self.get_default_items().is_none()
    }

    /// Returns the items of `shown_default` in canonical form, if it exists and is valid.
    pub(crate) fn get_default_items(&self) -> Option<Vec<String>> {
        let default = RawArgument::new("", self.shown_default.as_deref()?);
        let items = self.parse_items(&default).ok()?;
        Some(items.into_iter().map(Into::into).collect())
    }

    /// Returns the argument as middleware and completers see it: the value that the handler will
    /// read, in canonical form. An invalid value is returned as it was sent.
    pub(crate) fn canonicalize_value<'a>(
        &'a self,
        supplied: Option<&'a RawArgument<'a>>,
    ) -> Option<RawArgument<'a>> {
        let text = match supplied {
            Some(raw) if let Some(default) = raw.get_computed_default() => {
                let Some(texts) = default.get_item_texts() else {
                    // The clone shares the default, which records an attempt to read it.
                    return Some(raw.clone_borrowed());
                };
                self.join_items(texts.iter().map(Into::into).collect())
            }
            Some(raw) if !self.is_unset_by(raw) => match self.parse_items(raw) {
                Ok(items) => self.join_items(items),
                Err(_) => raw.get_text().into(),
            },
            _ => match self.get_default_items() {
                Some(items) => self.join_items(items.into_iter().map(Into::into).collect()),
                // A Rust constant need not be valid input, as with `f64::INFINITY`.
                None => self.shown_default.as_deref()?.into(),
            },
        };
        Some(RawArgument::new(&*self.name, text))
    }

    fn join_items<'a>(&self, mut items: Vec<Cow<'a, str>>) -> Cow<'a, str> {
        if self.kind == Kind::Number {
            for item in &mut items {
                *item = format_value(item, self.precision).into();
            }
        }
        match items.len() {
            1 => items.swap_remove(0),
            _ => items.join(",").into(),
        }
    }

    /// Returns whether supplying `raw` is equivalent to omitting the argument.
    pub(crate) fn is_unset_by(&self, raw: &RawArgument<'_>) -> bool {
        let Some(text) = raw.text.as_deref() else {
            return true;
        };
        if self.required {
            false
        } else if self.kind == Kind::Text && !self.is_list {
            text.is_empty()
        } else {
            text.trim().is_empty()
        }
    }

    /// Checks the constraints that apply before parsing, and returns the first violation.
    pub(crate) fn check_constraints(&self, raw: &RawArgument<'_>) -> Option<ArgumentError> {
        let text = raw.get_text();
        let has_no_items = || split_items(raw).is_ok_and(|items| items.is_empty());
        let expected = if raw.structured && !self.is_list {
            format!("{}, not a JSON array or object", self.describe_expected())
        } else if self.non_empty && self.is_list && has_no_items() {
            "at least one item".into()
        } else if self.non_empty && text.is_empty() {
            "at least one character".into()
        } else {
            let is_exceeded = |max: &usize| text.len() > *max && text.chars().nth(*max).is_some();
            format!("at most {} characters", self.max_len.filter(is_exceeded)?)
        };
        Some(ArgumentError::from_expected(expected))
    }

    /// Describes the valid values, for the `expected` field of a validation error.
    pub(crate) fn describe_expected(&self) -> String {
        let item = self.kind.describe_expected();
        if self.is_list {
            format!("a comma-separated list, each item {item}")
        } else {
            item
        }
    }

    /// Creates the error for a request that omits this argument.
    pub(crate) fn create_missing_error(&self) -> ArgumentError {
        ArgumentError::create_missing(&self.name, self.describe_expected())
    }

    /// Creates the error for a request with an argument `name` that is not in `declared`.
    pub(crate) fn create_unknown_error(name: &str, declared: &[Self]) -> ArgumentError {
        let names = declared.iter().map(|argument| &*argument.name);
        let expected = match declared {
            [] => "none".into(),
            _ => format!("one of {}", format_list(names.clone())),
        };
        ArgumentError {
            expected: Some(expected),
            suggestion: find_closest_match(name, names).map(Into::into),
            ..ArgumentError::new(&truncate_text(name), Problem::Unknown)
        }
    }
}
