//! The declaration of an argument. `validation` checks supplied values against it.

use std::fmt;
use std::sync::Arc;

use super::choice::ChoiceNormalizer;
use super::number::Precision;
use super::{Kind, RawArgument, ValueType};
use crate::completion::Completion;
use crate::handler::{HandlerFn, Receiver};
use crate::message_format::format_list;

/// Checks one item of an argument that is declared at run time.
type Validator = Arc<dyn Fn(&str) -> Result<(), String> + Send + Sync>;

/// One argument of a prompt. [`Server::list`](crate::Server::list) reports these, and a prompt
/// that is built at run time declares its arguments with them.
///
/// ```
/// use mcp_prompts::Argument;
///
/// let tone = Argument::new("tone")
///     .description("How to sound.")
///     .choices(["formal", "casual"])
///     .default("formal");
/// assert!(!tone.required);
/// assert_eq!(
///     tone.full_description().unwrap(),
///     "How to sound. One of: formal, casual. Default: formal."
/// );
/// ```
#[derive(Clone)]
#[must_use]
pub struct Argument {
    /// The name that requests use.
    pub name: String,
    /// The display name.
    pub title: Option<String>,
    /// The author's description. Clients receive [`full_description`](Self::full_description).
    pub description: Option<String>,
    /// Whether a request must supply the argument.
    pub required: bool,
    pub(crate) kind: Kind,
    pub(super) precision: Precision,
    pub(super) choice_normalizer: Option<ChoiceNormalizer>,
    pub(super) validators: Vec<Validator>,
    pub(crate) is_list: bool,
    /// Whether a prompt file binds the argument by position, although it is optional.
    pub(crate) is_positional: bool,
    /// Whether a prompt file computes with the value, so that a marker cannot stand for it.
    pub(crate) is_inspected: bool,
    /// Whether a prompt file splits the value into words, so that its quotes are significant.
    pub(crate) is_split_into_words: bool,
    pub(crate) non_empty: bool,
    pub(crate) max_len: Option<usize>,
    /// A default that is text. It is parsed like a supplied value.
    pub(crate) literal_default: Option<RawArgument<'static>>,
    /// The default as a user would type it: the literal, or the text of a Rust constant.
    pub(crate) shown_default: Option<String>,
    /// Whether the default is a Rust expression that `shown_default` does not represent.
    pub(crate) has_computed_default: bool,
    /// The value that `check` and `try_every_prompt` send.
    pub(crate) example: Option<String>,
    pub(crate) suggestions: Vec<String>,
    pub(crate) completer: Option<HandlerFn<Completion>>,
    /// The closure that `completer` calls, for an argument that is declared at run time.
    pub(crate) completer_closure: Option<Receiver>,
    pub(crate) filters_completions: bool,
    /// Whether completing this argument may have to wait for a future or the blocking pool.
    pub(crate) completer_waits: bool,
    pub(crate) completer_reads_context: bool,
    /// A conflict between builder calls, which `ServerBuilder::build` reports.
    pub(crate) setup_error: Option<String>,
}

impl Argument {
    /// Creates a required text argument.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            title: None,
            description: None,
            required: true,
            kind: Kind::Text,
            precision: Precision::Decimal,
            choice_normalizer: None,
            validators: Vec::new(),
            is_list: false,
            is_positional: false,
            is_inspected: false,
            is_split_into_words: false,
            non_empty: false,
            max_len: None,
            literal_default: None,
            shown_default: None,
            has_computed_default: false,
            example: None,
            suggestions: Vec::new(),
            completer: None,
            completer_closure: None,
            filters_completions: true,
            completer_waits: false,
            completer_reads_context: false,
            setup_error: None,
        }
    }

    /// Sets the display name.
    pub fn title(mut self, title: &str) -> Self {
        self.title = Some(title.into());
        self
    }

    /// Sets the description.
    pub fn description(mut self, description: &str) -> Self {
        self.description = Some(description.into());
        self
    }

    /// Makes the argument optional. It is unset if it is absent, `null` or `""`.
    pub fn optional(mut self) -> Self {
        self.required = false;
        self
    }

    /// Makes the argument optional, and parses `text` as its value when it is unset.
    pub fn default(mut self, text: &str) -> Self {
        self.literal_default = Some(RawArgument::new("", text.to_owned()));
        self.shown_default = Some(text.into());
        self.optional()
    }

    /// Restricts the argument to `choices`. Matching ignores case, and treats `-`, `_` and space
    /// as equal.
    ///
    /// Calls accumulate. A value that an earlier call already added is a setup error, so an
    /// attempt to narrow the set cannot go unnoticed.
    #[doc(alias = "possible_values")]
    pub fn choices(mut self, choices: impl IntoIterator<Item: Into<String>>) -> Self {
        let added = Vec::from_iter(choices.into_iter().map(Into::into));
        if let Kind::Choice(existing, _) = &mut self.kind {
            if let Some(duplicate) = added.iter().find(|choice| existing.contains(choice)) {
                self.setup_error = Some(format!("`choices` adds {duplicate:?} a second time"));
            }
            existing.extend(added);
        } else {
            self.kind = Kind::Choice(added, &[]);
        }
        self
    }

    /// Accepts an integer in the range of `i64`.
    pub fn integer(self) -> Self {
        self.set_kind(Kind::from_type::<i64>())
    }

    /// Accepts any finite number.
    pub fn number(self) -> Self {
        self.set_kind(Kind::Number)
    }

    /// Accepts `true`, `yes`, `1`, `false`, `no` and `0`, in any case.
    pub fn boolean(self) -> Self {
        self.set_kind(Kind::Boolean)
    }

    /// Choices take precedence in either call order, since replacing them would admit other values.
    fn set_kind(mut self, kind: Kind) -> Self {
        if !matches!(self.kind, Kind::Choice(..)) {
            self.kind = kind;
        }
        self
    }

    /// Accepts several values, separated by commas or as a JSON array.
    pub fn list(mut self) -> Self {
        self.is_list = true;
        self
    }

    /// Rejects empty text and an empty list.
    pub fn non_empty(mut self) -> Self {
        self.non_empty = true;
        self
    }

    /// Rejects text that is longer than `characters`. Of several calls, the lowest limit applies.
    #[doc(alias = "max_length")]
    pub fn max_len(mut self, characters: usize) -> Self {
        self.max_len = Some(self.max_len.map_or(characters, |max| max.min(characters)));
        self
    }

    /// Sets the value that the `check` command and
    /// [`try_every_prompt`](crate::TestClient::try_every_prompt) send, as a user would type it.
    /// Clients do not see it, and `build` does not validate it, so it may name a test fixture.
    ///
    /// ```
    /// let ticket = mcp_prompts::Argument::new("ticket").integer().set_example(4711);
    /// assert_eq!(ticket.get_example(), Some("4711"));
    /// ```
    #[doc(alias = "example")]
    pub fn set_example(mut self, value: impl fmt::Display) -> Self {
        self.example = Some(value.to_string());
        self
    }

    /// Adds `values` to the completion candidates. Other values remain valid.
    pub fn suggestions(mut self, values: impl IntoIterator<Item: Into<String>>) -> Self {
        self.suggestions.extend(values.into_iter().map(Into::into));
        self
    }

    /// Sends the completion candidates in their order, without matching them against the partial
    /// value. Use it for a completer that does its own search.
    pub fn disable_completion_filter(mut self) -> Self {
        self.filters_completions = false;
        self
    }

    /// Adds a check of the value in canonical form, or of each item of a list. The client sees
    /// the error. A default is checked by [`build`](crate::ServerBuilder::build).
    ///
    /// ```
    /// let slug = mcp_prompts::Argument::new("slug")
    ///     .add_validator(|text| if text.is_ascii() { Ok(()) } else { Err("must be ASCII") });
    /// ```
    pub fn add_validator<E: fmt::Display>(
        mut self,
        validator: impl Fn(&str) -> Result<(), E> + Send + Sync + 'static,
    ) -> Self {
        let validator = move |text: &str| validator(text).map_err(|error| error.to_string());
        self.validators.push(Arc::new(validator));
        self
    }

    #[doc(hidden)]
    pub fn set_completer(mut self, completer: HandlerFn<Completion>) -> Self {
        self.completer = Some(completer);
        self
    }

    /// Returns the description that clients receive: the author's, followed by a sentence on the
    /// valid values and a sentence on the default.
    pub fn full_description(&self) -> Option<String> {
        let default = self.shown_default.as_ref().filter(|text| !text.is_empty());
        let default = default.map(|text| format!("Default: {text}."));
        let sentences = self.describe_values().into_iter().chain(default);
        sentences.fold(self.description.clone(), |description, sentence| {
            Some(match description {
                Some(text) if text.ends_with(['.', '!', '?', ':', '。']) => {
                    format!("{text} {sentence}")
                }
                Some(text) if !text.is_empty() => format!("{text}. {sentence}"),
                _ => sentence,
            })
        })
    }

    fn describe_values(&self) -> Option<String> {
        match &self.kind {
            Kind::Choice(choices, _) => {
                let choices = format_list(choices.iter().map(String::as_str));
                Some(if self.is_list {
                    format!("Comma-separated, any of: {choices}.")
                } else {
                    format!("One of: {choices}.")
                })
            }
            _ if self.is_list => Some("Comma-separated.".into()),
            Kind::Boolean => Some("True or false.".into()),
            _ => None,
        }
    }

    /// Returns whether the parameter's items are `f32`.
    #[cfg(feature = "cli")]
    pub(crate) fn has_single_precision(&self) -> bool {
        matches!(self.precision, Precision::Single)
    }

    /// Returns the type that the builder calls declared.
    pub(crate) fn get_value_type(&self) -> ValueType {
        ValueType {
            kind: self.kind.clone(),
            precision: self.precision,
            choice_normalizer: self.choice_normalizer,
            is_list: self.is_list,
            is_optional: !self.required,
        }
    }

    /// Applies the type of the parameter that reads this argument.
    pub(crate) fn set_value_type(&mut self, value_type: ValueType) {
        self.kind = value_type.kind;
        self.precision = value_type.precision;
        self.choice_normalizer = value_type.choice_normalizer;
        self.is_list = value_type.is_list;
        self.required &= !value_type.is_optional;
        if matches!(self.kind, Kind::Choice(..) | Kind::Boolean)
            && let Some(items) = self.get_default_items()
        {
            self.shown_default = Some(items.join(", "));
        }
    }
}

impl fmt::Debug for Argument {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Argument")
            .field("name", &self.name)
            .field("required", &self.required)
            .finish_non_exhaustive()
    }
}
