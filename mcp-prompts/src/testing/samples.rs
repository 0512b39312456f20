//! Finds valid sample arguments for a prompt, for `try_every_prompt` and for the `check` command.

use crate::argument::{Argument, Kind};
use crate::definition::Info;
use crate::protocol::RpcError;

/// Values in common formats, for an argument whose parser or validator rejects the typical values.
const COMMON_FORMATS: &[&str] = &[
    "1",
    "https://example.com/a/1",
    "127.0.0.1",
    "127.0.0.1:80",
    "2025-01-31",
    "2025-01-31T12:00:00Z",
    "1.0.0",
    "a",
];
const MAX_CHOICE_COUNT: usize = 10;

/// The requests that the search needs. A `TestClient` sends them as its caller, and a `Server` as an
/// anonymous caller.
pub(crate) trait PromptCaller {
    /// Returns the error of `prompts/get`, if it fails.
    async fn find_error(&self, prompt_name: &str, arguments: &[(&str, &str)]) -> Option<RpcError>;

    /// Returns the completions of an empty value of `argument_name`.
    async fn list_completions(
        &self,
        prompt_name: &str,
        argument_name: &str,
        filled: &[(&str, &str)],
    ) -> Vec<String>;
}

/// Implements [`PromptCaller`] for a type that has the methods `get` and `complete`.
macro_rules! implement_prompt_caller {
    ($caller:ty) => {
        impl PromptCaller for $caller {
            async fn find_error(&self, name: &str, arguments: &[(&str, &str)]) -> Option<RpcError> {
                self.get(name, arguments).await.err()
            }

            async fn list_completions(
                &self,
                prompt_name: &str,
                argument_name: &str,
                filled: &[(&str, &str)],
            ) -> Vec<String> {
                let completion = self.complete(prompt_name, argument_name, "", filled).await;
                completion.unwrap_or_default().values
            }
        }
    };
}
implement_prompt_caller!(super::TestClient);
implement_prompt_caller!(crate::server::Server);

/// The names and values of arguments.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct SampleArguments(Vec<(String, String)>);

impl SampleArguments {
    /// Returns the values of `#[arg(example = ..)]`.
    pub fn from_examples(info: &Info) -> Self {
        let copy_example =
            |argument: &Argument| Some((argument.name.clone(), argument.example.clone()?));
        Self(info.arguments.iter().filter_map(copy_example).collect())
    }

    /// Returns the examples, and finds a value that the prompt accepts for each other required
    /// argument, and for each other optional one if `includes_optional` is set. If the prompt
    /// accepts no candidate, the first candidate is used.
    pub async fn find_values(
        caller: &impl PromptCaller,
        info: &Info,
        includes_optional: bool,
    ) -> Self {
        let examples = Self::from_examples(info);
        let mut samples = examples.clone();
        for argument in &info.arguments {
            if argument.example.is_some() || !argument.required && !includes_optional {
                continue;
            }
            let name = &argument.name;
            let mut candidates = caller
                .list_completions(&info.name, name, &samples.as_pairs())
                .await;
            candidates.truncate(1);
            candidates.extend(list_typical_values(argument));
            candidates.extend(COMMON_FORMATS.iter().map(ToString::to_string));
            let mut value = &candidates[0];
            for candidate in &candidates {
                let arguments = examples.replace_value(name, candidate.clone());
                let error = caller.find_error(&info.name, &arguments.as_pairs()).await;
                if !error.is_some_and(|error| rejects_argument(&error, name)) {
                    value = candidate;
                    break;
                }
            }
            samples.0.push((name.clone(), value.clone()));
        }
        samples
    }

    /// Returns a copy in which the argument `name` has `value`.
    pub fn replace_value(&self, name: &str, value: String) -> Self {
        let mut copy = self.clone();
        match copy.0.iter_mut().find(|(existing, _)| existing == name) {
            Some(entry) => entry.1 = value,
            None => copy.0.push((name.into(), value)),
        }
        copy
    }

    /// Returns a copy without the optional arguments of `info`, except those with an example.
    #[cfg(feature = "cli")]
    pub fn select_minimal(&self, info: &Info) -> Self {
        let mut copy = self.clone();
        copy.0.retain(|(name, _)| {
            info.arguments.iter().any(|argument| {
                argument.name == *name && (argument.required || argument.example.is_some())
            })
        });
        copy
    }

    pub fn as_pairs(&self) -> Vec<(&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (&**name, &**value))
            .collect()
    }
}

/// Returns at least one ordinary value of the argument's type.
pub(crate) fn list_typical_values(argument: &Argument) -> Vec<String> {
    let choices = Vec::from_iter(
        argument
            .kind
            .list_values()
            .take(MAX_CHOICE_COUNT)
            .map(String::from),
    );
    match argument.kind {
        _ if !choices.is_empty() => choices,
        Kind::Text => vec!["sample".into(), "another sample".into()],
        _ => vec!["1".into(), "2".into(), "100".into()],
    }
}

pub(crate) fn is_internal_error(error: &RpcError) -> bool {
    error.code == RpcError::INTERNAL
}

/// Returns whether `error` is a validation error of an argument that has an example.
pub(crate) fn rejects_example(error: &RpcError, info: &Info) -> bool {
    let mut arguments = info.arguments.iter();
    arguments.any(|argument| argument.example.is_some() && rejects_argument(error, &argument.name))
}

fn rejects_argument(error: &RpcError, argument_name: &str) -> bool {
    let validation_errors = error
        .data
        .as_ref()
        .and_then(|data| data["faults"].as_array());
    validation_errors.is_some_and(|errors| errors.iter().any(|it| it["argument"] == argument_name))
}
