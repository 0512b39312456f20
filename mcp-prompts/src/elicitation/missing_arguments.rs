//! Elicits the required arguments that a request lacks.

use super::request::Elicitation;
use crate::argument::{Problem, RawArgument};
use crate::definition::PromptDefinition;
use crate::error::Result;
use crate::handler::Context;

/// Returns all arguments, including the elicited ones. Returns `None` if nothing is missing, if the
/// request has another validation error, or if the client cannot or will not fill in the form.
pub(crate) async fn elicit_missing_arguments(
    prompt: &PromptDefinition,
    context: Context<'_>,
) -> Result<Option<Vec<RawArgument<'static>>>> {
    if !context.can_ask() {
        return Ok(None);
    }
    let errors = prompt.validate_arguments(context);
    if errors.is_empty() || errors.iter().any(|error| error.problem != Problem::Missing) {
        return Ok(None);
    }
    let info = &prompt.info;
    let is_missing = |name: &str| errors.iter().any(|error| error.argument == name);
    let missing = info
        .arguments
        .iter()
        .filter(|argument| is_missing(&argument.name));
    let fields = Vec::from_iter(missing.cloned());
    let message = format!(
        "{} needs some more details.",
        info.title.as_ref().unwrap_or(&info.name)
    );
    let merge_values = |elicited: Vec<RawArgument<'_>>| {
        let received = context
            .inner
            .arguments
            .iter()
            .filter(|argument| !is_missing(&argument.name));
        let mut arguments = Vec::from_iter(received.cloned().map(RawArgument::into_owned));
        arguments.extend(elicited.into_iter().map(RawArgument::into_owned));
        let errors =
            prompt.validate_arguments(context.inner.with_arguments(&arguments).as_context());
        if errors.is_empty() {
            Ok(arguments)
        } else {
            Err(errors)
        }
    };
    context
        .elicit_input(
            "missing_arguments",
            &message,
            Elicitation::Form(&fields),
            merge_values,
        )
        .await
}
