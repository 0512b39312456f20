//! The cursor over a function's declared arguments, and the modes in which a function can run.
//!
//! This file knows no parameter types. `extract`, `slot` and `completion::completer` build the
//! generic methods on top of it.

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::signature::{ExpressionDefault, ParameterInfo, Requirements, SignatureInfo};
use super::{Context, States};
use crate::argument::{
    Argument, ArgumentError, ComputedDefault, ComputedDefaults, ParseResult, Problem, RawArgument,
    ValueType,
};

/// Up to this number of supplied arguments, a linear search is faster than building a map.
const MAX_LINEAR_SEARCH_LENGTH: usize = 16;

/// The `self` of a method, or the closure of a prompt that is built at run time.
pub(crate) type Receiver = Arc<dyn Any + Send + Sync>;

/// The purpose of one run of a generated function. Only `Execute` reaches the user's function.
pub(super) enum Mode<'a> {
    /// Records the signature and validates literal defaults. There is no request.
    Describe(Box<SignatureInfo>),
    /// Evaluates the computed defaults of unset arguments, and parses nothing.
    ComputeDefaults(Box<ComputedDefaults>),
    /// Parses and validates the arguments, and evaluates no defaults.
    ValidateOnly,
    /// Parses and validates the arguments, and calls the function.
    Execute(Context<'a>),
}

/// Supplies a generated function with its parameters, in declaration order.
pub struct Parameters<'a> {
    pub(super) mode: Mode<'a>,
    declared: &'a [Argument],
    supplied: &'a [RawArgument<'a>],
    receiver: Option<&'a Receiver>,
    /// The index in `declared` of the next argument to read.
    next_index: usize,
    /// The number of entries of `supplied` that matched a declared argument.
    matched_count: usize,
    supplied_by_name: Option<HashMap<&'a str, &'a RawArgument<'a>>>,
    errors: Vec<ArgumentError>,
}

/// The outcome of reading one parameter.
pub struct Extracted<'a, T> {
    /// The text that was parsed. `None` if the argument is unset or violates a constraint.
    pub(super) source: Option<&'a RawArgument<'a>>,
    /// `None` if there is no valid value.
    pub(super) value: Option<T>,
}

impl<'a> Parameters<'a> {
    fn new(
        mode: Mode<'a>,
        declared: &'a [Argument],
        supplied: &'a [RawArgument<'a>],
        receiver: Option<&'a Receiver>,
    ) -> Self {
        Self {
            mode,
            declared,
            supplied,
            receiver,
            next_index: 0,
            matched_count: 0,
            supplied_by_name: None,
            errors: Vec::new(),
        }
    }

    /// Returns the `self` of a method.
    pub fn get_receiver<T: Any>(&self) -> Option<&'a T> {
        self.receiver?.downcast_ref()
    }

    /// Reports unknown and repeated arguments, and returns `Some` if the function may be called.
    pub fn finish_validation(&mut self) -> Option<()> {
        if self.matched_count != self.supplied.len() {
            self.report_unmatched_arguments();
        }
        self.can_execute().then_some(())
    }

    /// Returns whether this run calls the function, unless a later argument is invalid.
    pub(super) fn can_execute(&self) -> bool {
        matches!(self.mode, Mode::Execute(_)) && self.errors.is_empty()
    }

    #[cold]
    fn report_unmatched_arguments(&mut self) {
        if let Mode::ComputeDefaults(_) = self.mode {
            return;
        }
        let declared_names = self.declared.iter().map(|argument| &*argument.name);
        let supplied_names = self.supplied.iter().map(|raw| &*raw.name);
        for name in supplied_names.clone() {
            if declared_names.clone().all(|declared| declared != name) {
                self.errors
                    .push(Argument::create_unknown_error(name, self.declared));
            }
        }
        for name in declared_names {
            let occurrences = supplied_names.clone().filter(|supplied| *supplied == name);
            if occurrences.count() > 1 {
                self.errors
                    .push(ArgumentError::new(name, Problem::Repeated));
            }
        }
    }

    /// Returns the requirements that are being recorded, in `Describe` mode.
    pub(crate) fn get_requirements(&mut self) -> Option<&mut Requirements> {
        match &mut self.mode {
            Mode::Describe(signature) => Some(&mut signature.requirements),
            _ => None,
        }
    }

    /// Returns the context in `Execute` mode, without recording that the function reads it.
    pub(crate) fn get_context(&self) -> Option<Context<'a>> {
        match self.mode {
            Mode::Execute(context) => Some(context),
            _ => None,
        }
    }

    /// Returns the context, and records that the function reads it.
    pub(crate) fn require_context(&mut self) -> Option<Context<'a>> {
        if let Some(requirements) = self.get_requirements() {
            requirements.reads_context = true;
        }
        self.get_context()
    }

    /// Returns the server's state values, and records that the function needs one of type `T`.
    pub(crate) fn require_state<T: Any>(&mut self) -> Option<&'a States> {
        if let Some(requirements) = self.get_requirements() {
            let state_type = (TypeId::of::<T>(), type_name::<T>());
            requirements.state_types.push(state_type);
        }
        Some(&self.get_context()?.get_settings().states)
    }

    pub(crate) fn get_declared(&self) -> &'a [Argument] {
        self.declared
    }

    pub(super) fn get_next_argument(&self) -> &'a Argument {
        &self.declared[self.next_index]
    }

    /// Returns the argument that was read last.
    pub(super) fn get_current_argument(&self) -> &'a Argument {
        &self.declared[self.next_index - 1]
    }

    /// Advances past an injected parameter, which is in `declared` only in `Describe` mode.
    pub(super) fn skip_injected(&mut self) {
        if let Mode::Describe(signature) = &mut self.mode {
            signature.parameters.push(None);
            self.next_index += 1;
        }
    }

    /// Reads the next argument with `parse`, and records any validation error.
    pub(super) fn read_argument<T>(
        &mut self,
        describe_type: impl FnOnce() -> ValueType,
        parse: impl FnOnce(&'a RawArgument<'a>) -> ParseResult<T>,
    ) -> Extracted<'a, T> {
        if let Mode::Describe(signature) = &mut self.mode {
            signature.parameters.push(Some(ParameterInfo {
                value_type: describe_type(),
                default: None,
            }));
        }
        let source = self.select_next_source();
        let value =
            source.and_then(|raw| parse(raw).map_err(|error| self.add_error(*error, raw)).ok());
        Extracted { source, value }
    }

    /// Reads all arguments of a prompt that is built at run time, and returns the name and the
    /// canonical items of each one that has a value.
    pub(crate) fn read_all_arguments(&mut self) -> Vec<(&'a str, Vec<Cow<'a, str>>)> {
        let declared = self.declared;
        let read_items = |argument: &'a Argument| {
            let items = self.read_argument(
                || argument.get_value_type(),
                |raw| argument.validate_items(raw),
            );
            Some((&*argument.name, items.value?))
        };
        declared.iter().filter_map(read_items).collect()
    }

    /// Advances to the next argument, and returns the text to parse for it.
    fn select_next_source(&mut self) -> Option<&'a RawArgument<'a>> {
        let index = self.next_index;
        let argument = &self.declared[index];
        self.next_index += 1;
        let raw = match self.mode {
            Mode::Describe(_) => argument.literal_default.as_ref()?,
            Mode::ComputeDefaults(_) => return None,
            Mode::ValidateOnly | Mode::Execute(_) => {
                let supplied = self.find_supplied(index);
                self.matched_count += usize::from(supplied.is_some());
                let Some(raw) = supplied.filter(|raw| !argument.is_unset_by(raw)) else {
                    if argument.required {
                        self.errors.push(argument.create_missing_error());
                    }
                    return argument.literal_default.as_ref();
                };
                raw
            }
        };
        if let Some(error) = argument.check_constraints(raw) {
            self.add_error(error, raw);
            return None;
        }
        Some(raw)
    }

    /// Finds the supplied value of `declared[index]`. Clients usually keep the declared order, so
    /// the same index is tried first.
    #[inline]
    fn find_supplied(&mut self, index: usize) -> Option<&'a RawArgument<'a>> {
        let name = &*self.declared[index].name;
        let supplied = self.supplied;
        let has_name = |raw: &&RawArgument<'_>| raw.name == name;
        supplied.get(index).filter(has_name).or_else(|| {
            if supplied.len() <= MAX_LINEAR_SEARCH_LENGTH {
                return supplied.iter().find(has_name);
            }
            self.supplied_by_name
                .get_or_insert_with(|| supplied.iter().map(|raw| (&*raw.name, raw)).collect())
                .get(name)
                .copied()
        })
    }

    /// Records that the value `raw` of the current argument is invalid.
    #[cold]
    pub(super) fn add_error(&mut self, mut error: ArgumentError, raw: &RawArgument<'_>) {
        error.argument = self.get_current_argument().name.clone();
        self.errors.push(error.set_received(raw.get_text()));
    }

    /// Records the default of the current argument, in `Describe` mode.
    pub(super) fn describe_default(&mut self, default: ExpressionDefault) {
        if let Mode::Describe(signature) = &mut self.mode
            && let Some(Some(parameter)) = signature.parameters.last_mut()
        {
            parameter.default = Some(default);
        }
    }

    /// Stores the result of `compute` if the current argument is unset, in `ComputeDefaults` mode.
    pub(super) fn store_default(&mut self, compute: impl FnOnce() -> ComputedDefault) {
        let argument = self.get_current_argument();
        let supplied = self.find_supplied(self.next_index - 1);
        if let Mode::ComputeDefaults(defaults) = &mut self.mode
            && argument.has_computed_default
            && supplied.is_none_or(|raw| argument.is_unset_by(raw))
        {
            defaults.add_default(&argument.name, compute());
        }
    }

    /// Returns the default of the current argument, if it was computed earlier in this request.
    pub(super) fn find_stored_default(&mut self) -> Option<&'a ComputedDefault> {
        if !self.get_current_argument().has_computed_default {
            return None;
        }
        self.find_supplied(self.next_index - 1)?
            .get_computed_default()
    }

    /// Records that the current argument must be supplied, because middleware has not seen the
    /// default that the handler would receive.
    #[cold]
    pub(super) fn reject_unchecked_default(&mut self) {
        self.errors.push(ArgumentError {
            reason: Some("the server's middleware cannot check its default".into()),
            ..self.get_current_argument().create_missing_error()
        });
    }
}

/// Runs `function` without a request. Copies the types of its parameters into `arguments`, and
/// removes the injected parameters from it.
pub(crate) fn describe_signature(
    arguments: &mut Vec<Argument>,
    receiver: Option<&Receiver>,
    function: &dyn Fn(&mut Parameters<'_>),
) -> Requirements {
    let mut parameters = Parameters::new(Mode::Describe(Box::default()), arguments, &[], receiver);
    function(&mut parameters);
    let Mode::Describe(mut signature) = parameters.mode else {
        unreachable!("the mode never changes");
    };
    let errors = parameters.errors.iter();
    let problems = errors.map(|error| format!("the default of {error}"));
    signature.requirements.problems.extend(problems);
    signature.apply_to(arguments)
}

/// Evaluates the computed defaults of the arguments that the request leaves unset.
pub(crate) fn compute_defaults<'a, T>(
    declared: &'a [Argument],
    context: Context<'a>,
    function: impl FnOnce(&mut Parameters<'a>) -> Option<T>,
) -> ComputedDefaults {
    let mode = Mode::ComputeDefaults(Box::default());
    let mut parameters = Parameters::new(mode, declared, context.inner.arguments, None);
    function(&mut parameters);
    let Mode::ComputeDefaults(defaults) = parameters.mode else {
        unreachable!("the mode never changes");
    };
    *defaults
}

/// Returns the validation errors of the request's arguments, without calling the user's function.
pub(crate) fn validate_arguments<'a, T>(
    declared: &'a [Argument],
    receiver: Option<&'a Receiver>,
    context: Context<'a>,
    function: impl FnOnce(&mut Parameters<'a>) -> Option<T>,
) -> Vec<ArgumentError> {
    let supplied = context.inner.arguments;
    let mut parameters = Parameters::new(Mode::ValidateOnly, declared, supplied, receiver);
    function(&mut parameters);
    parameters.errors
}

/// Runs `function` on the request's arguments. It returns `None` only after a validation error.
pub(crate) fn invoke_function<'a, T>(
    declared: &'a [Argument],
    receiver: Option<&'a Receiver>,
    context: Context<'a>,
    function: impl FnOnce(&mut Parameters<'a>) -> Option<T>,
) -> Result<T, Vec<ArgumentError>> {
    let supplied = context.inner.arguments;
    let mut parameters = Parameters::new(Mode::Execute(context), declared, supplied, receiver);
    function(&mut parameters).ok_or(parameters.errors)
}
