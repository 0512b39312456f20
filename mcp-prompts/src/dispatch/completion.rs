//! `completion/complete`.

use std::sync::Arc;

use super::execution::{UserFunction, apply_computed_defaults, run_function};
use super::resources::{create_not_found_error, list_visible_resources};
use super::{Dispatcher, require_parameter, require_task};
use crate::argument::Argument;
use crate::completion::{Completion, Ranking};
use crate::definition::Definition;
use crate::error::{Cause, Error, Result};
use crate::handler::{Context, ExecutionMode, HandlerOutput, LatencyMonitor};
use crate::protocol::CompleteParams;

/// The completer of the argument at this index.
#[derive(Clone, Copy)]
struct Completer(usize);

impl<D> UserFunction<D> for Completer {
    type Output = Completion;

    fn get_declared_mode(self, definition: &Definition<D>) -> ExecutionMode {
        if definition.info.arguments[self.0].completer_waits {
            ExecutionMode::Async
        } else {
            ExecutionMode::Inline
        }
    }

    fn get_monitor(self, definition: &Definition<D>) -> &LatencyMonitor {
        &definition.completer_latency
    }

    fn start_call<'a>(
        self,
        definition: &'a Definition<D>,
        context: Context<'a>,
    ) -> Result<HandlerOutput<'a, Completion>> {
        let argument = &definition.info.arguments[self.0];
        let completer = argument.completer.ok_or("the argument has no completer")?;
        definition.start_function(std::slice::from_ref(argument), context, completer)
    }
}

impl Dispatcher<'_> {
    pub(super) async fn complete_argument(
        &self,
        params: &CompleteParams<'_>,
    ) -> Result<Completion> {
        let context = self.get_context();
        let argument_name = params.argument.name.as_deref();
        if let (None, Some(uri)) = (&params.reference.name, &params.reference.uri) {
            let resource =
                list_visible_resources(context).find(|resource| resource.get_uri() == uri);
            let resource = resource.ok_or_else(|| create_not_found_error(uri))?;
            return Box::pin(suggest_values(&resource.definition, argument_name, context)).await;
        }
        let prompt = self.resolve_prompt()?;
        if let (Some(profile), Some(name)) = (self.select_profile(), argument_name)
            && profile.is_added_argument(&prompt.info, name)
        {
            return Ok(Completion::default());
        }
        let resolved = self.request_context.with_prompt(prompt);
        suggest_values(prompt, argument_name, resolved.as_context()).await
    }
}

async fn suggest_values<D: 'static>(
    definition: &Arc<Definition<D>>,
    argument_name: Option<&str>,
    context: Context<'_>,
) -> Result<Completion> {
    let name = require_parameter(argument_name, "argument.name")?;
    let arguments = &definition.info.arguments;
    let Some(index) = arguments.iter().position(|argument| argument.name == name) else {
        return Err(Error::new(Cause::Arguments(vec![
            Argument::create_unknown_error(name, arguments),
        ])));
    };
    let argument = &arguments[index];
    if argument.completer.is_none() {
        let suggestions = argument.suggestions.iter().map(String::as_str);
        let ranking = Ranking::new(argument, context.get_partial_value());
        return Ok(ranking.rank_candidates(suggestions.chain(argument.kind.list_values())));
    }
    if Completer(index).get_mode(definition) != ExecutionMode::Inline {
        require_task(context).await;
    }
    let with_defaults;
    let other_arguments = if argument.completer_reads_context {
        with_defaults = apply_computed_defaults(definition, context).await?;
        definition
            .canonicalize_arguments(with_defaults.as_deref().unwrap_or(context.inner.arguments))
    } else {
        Vec::new()
    };
    let completer_context = context.inner.with_arguments(&other_arguments);
    run_function(Completer(index), definition, completer_context.as_context()).await
}
