//! What a run of a generated function without a request reveals about its signature.

use std::any::TypeId;

use crate::argument::{Argument, ValueType};

/// What a function needs besides its arguments.
#[derive(Clone, Default)]
pub(crate) struct Requirements {
    /// The id and the name of the `T` of each `State<T>` parameter.
    pub state_types: Vec<(TypeId, &'static str)>,
    pub reads_context: bool,
    /// Set only for completers; a handler declares its `ExecutionMode`.
    pub is_async: bool,
    /// Setup errors that the compiler cannot detect, such as a default that does not parse.
    pub problems: Vec<String>,
}

/// A default that is a Rust expression.
pub(super) enum ExpressionDefault {
    /// A constant, with the text that descriptions show.
    Constant(String),
    /// An expression that may differ between requests, or a constant without a text form.
    Computed,
}

/// A parameter that reads an argument.
pub(super) struct ParameterInfo {
    pub value_type: ValueType,
    pub default: Option<ExpressionDefault>,
}

#[derive(Default)]
pub(super) struct SignatureInfo {
    /// One entry per parameter, in order; `None` for an injected parameter.
    pub parameters: Vec<Option<ParameterInfo>>,
    pub requirements: Requirements,
}

impl SignatureInfo {
    /// Copies types and defaults into `arguments`, and removes the injected parameters from it.
    /// Reports duplicate names, which the macros cannot detect across `#[arg(flatten)]`.
    pub fn apply_to(mut self, arguments: &mut Vec<Argument>) -> Requirements {
        let mut parameters = self.parameters.into_iter();
        arguments.retain_mut(|argument| {
            let Some(parameter) = parameters.next().flatten() else {
                return false;
            };
            match parameter.default {
                Some(ExpressionDefault::Constant(text)) => argument.shown_default = Some(text),
                Some(ExpressionDefault::Computed) => argument.has_computed_default = true,
                None => {}
            }
            argument.set_value_type(parameter.value_type);
            true
        });
        for (index, Argument { name, .. }) in arguments.iter().enumerate() {
            if arguments[..index].iter().any(|other| other.name == *name) {
                let message = format!("two arguments are named {name:?}");
                self.requirements.problems.push(message);
            }
        }
        self.requirements
    }
}
