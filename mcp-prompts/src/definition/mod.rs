//! Prompts and resources: the metadata that is listed, and the function that produces the result.

mod builder;
mod info;
mod path_guard;
mod prompt;
mod resource;
mod uri_template;
mod values;

use std::collections::HashMap;

pub use builder::PromptBuilder;
pub use info::Info;
pub use prompt::Prompt;
pub(crate) use prompt::PromptDefinition;
pub use resource::Resource;
pub(crate) use resource::ResourceDefinition;
pub use values::Values;

use crate::argument::{Argument, ArgumentError, ComputedDefaults, RawArgument};
use crate::error::{Cause, Error, Result};
use crate::handler::{
    Context, ExecutionMode, HandlerFn, HandlerOutput, LatencyMonitor, Receiver, Requirements,
    States, compute_defaults, describe_signature, invoke_function, validate_arguments,
};

/// The error message for a name that [`is_valid_name`] rejects. It follows the quoted name.
pub(crate) const NAME_RULE: &str =
    "is not a valid name: use 1 to 128 of A-Z, a-z, 0-9, `_`, `.` and `-`";

/// Returns whether `name` may name a prompt or a resource. The macro crate repeats this rule.
pub(crate) fn is_valid_name(name: &str) -> bool {
    let is_valid_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    (1..=128).contains(&name.len()) && name.bytes().all(is_valid_byte)
}

/// A function whose result is a `T`, with its metadata. The type is not exported, but generated
/// code passes one to `Resource::from_fn`.
pub struct Definition<T> {
    pub(crate) info: Info,
    pub(crate) execution_mode: ExecutionMode,
    function: HandlerFn<T>,
    receiver: Option<Receiver>,
    /// Whether the function takes a `Context`, so that its result may depend on the caller.
    pub(crate) reads_context: bool,
    /// What the handler and each completer need from a server.
    requirements: Vec<Requirements>,
    pub(crate) handler_latency: LatencyMonitor,
    /// Shared by the completers of all arguments.
    pub(crate) completer_latency: LatencyMonitor,
    pub(crate) default_latency: LatencyMonitor,
}

impl<T> Clone for Definition<T> {
    fn clone(&self) -> Self {
        let receiver = self.receiver.clone();
        Self {
            reads_context: self.reads_context,
            requirements: self.requirements.clone(),
            ..Self::new(
                self.info.clone(),
                self.execution_mode,
                self.function,
                receiver,
            )
        }
    }
}

impl<T> Definition<T> {
    fn new(
        info: Info,
        execution_mode: ExecutionMode,
        function: HandlerFn<T>,
        receiver: Option<Receiver>,
    ) -> Self {
        Self {
            info,
            execution_mode,
            function,
            receiver,
            reads_context: false,
            requirements: Vec::new(),
            handler_latency: LatencyMonitor::default(),
            completer_latency: LatencyMonitor::default(),
            default_latency: LatencyMonitor::default(),
        }
    }

    /// Completes `info` from the function's signature. Call it only once, since it removes the
    /// injected parameters from `info`.
    fn read_signature(&mut self) {
        let function = self.function;
        let receiver = self.receiver.as_ref();
        let requirements = describe_signature(&mut self.info.arguments, receiver, &|parameters| {
            drop(function(parameters));
        });
        self.reads_context = requirements.reads_context;
        self.requirements = vec![requirements];

        let mut arguments = self.info.arguments.iter();
        let has_blocking_defaults = self.execution_mode == ExecutionMode::Blocking
            && arguments.any(|argument| argument.has_computed_default);
        for argument in &mut self.info.arguments {
            let Some(completer) = argument.completer else {
                continue;
            };
            let requirements = describe_signature(&mut Vec::new(), receiver, &|parameters| {
                drop(completer(parameters));
            });
            argument.completer_reads_context = requirements.reads_context;
            argument.completer_waits =
                requirements.is_async || requirements.reads_context && has_blocking_defaults;
            self.requirements.push(requirements);
        }
    }

    /// Returns the errors that prevent a server with these `states` from serving the definition.
    fn find_setup_errors(&self, states: &States) -> Vec<String> {
        let mut errors = self.info.find_setup_errors();
        for requirements in &self.requirements {
            errors.extend(check_requirements(requirements, states));
        }
        errors.dedup();
        errors
    }

    /// Evaluates the computed defaults of the unset arguments, without calling the user's function.
    pub(crate) fn compute_defaults<'a>(&'a self, context: Context<'a>) -> ComputedDefaults {
        compute_defaults(&self.info.arguments, context, self.function)
    }

    /// Returns whether `supplied` leaves a computed default in effect. It must then be evaluated
    /// before middleware or a completer reads the arguments.
    pub(crate) fn needs_computed_defaults(&self, supplied: &[RawArgument<'_>]) -> bool {
        let needs_default = |argument: &Argument| {
            let find_value = || supplied.iter().find(|raw| raw.name == argument.name);
            argument.has_computed_default
                && find_value().is_none_or(|raw| argument.is_unset_by(raw))
        };
        self.info.arguments.iter().any(needs_default)
    }

    /// Returns the declared arguments in canonical form and with their defaults, for middleware
    /// and completers.
    pub(crate) fn canonicalize_arguments<'a>(
        &'a self,
        supplied: &'a [RawArgument<'a>],
    ) -> Vec<RawArgument<'a>> {
        let by_name = HashMap::<_, _>::from_iter(supplied.iter().map(|raw| (&*raw.name, raw)));
        let canonicalize = |argument: &'a Argument| {
            argument.canonicalize_value(by_name.get(&*argument.name).copied())
        };
        let arguments = self.info.arguments.iter();
        arguments.filter_map(canonicalize).collect()
    }

    /// Parses the arguments and, if they are valid, calls the function.
    pub(crate) fn start_handler<'a>(
        &'a self,
        context: Context<'a>,
    ) -> Result<HandlerOutput<'a, T>> {
        self.start_function(&self.info.arguments, context, self.function)
    }

    /// Calls `function`, such as a completer, with this definition's receiver.
    pub(crate) fn start_function<'a, U>(
        &'a self,
        arguments: &'a [Argument],
        context: Context<'a>,
        function: HandlerFn<U>,
    ) -> Result<HandlerOutput<'a, U>> {
        invoke_function(arguments, self.receiver.as_ref(), context, function)
            .map_err(|errors| Error::new(Cause::Arguments(errors)))
    }

    /// Returns the validation errors of the arguments, without calling the user's function.
    pub fn validate_arguments<'a>(&'a self, context: Context<'a>) -> Vec<ArgumentError> {
        let receiver = self.receiver.as_ref();
        validate_arguments(&self.info.arguments, receiver, context, self.function)
    }
}

/// Returns a message for each state type that `states` lacks, followed by the other setup errors.
fn check_requirements(requirements: &Requirements, states: &States) -> Vec<String> {
    let state_types = requirements.state_types.iter();
    let missing_types = state_types.filter(|(type_id, _)| !states.contains_type(*type_id));
    let messages = missing_types.map(|(_, name)| {
        format!("`State<{name}>` is missing; pass an unwrapped value of that type to `.state(..)`")
    });
    messages
        .chain(requirements.problems.iter().cloned())
        .collect()
}
