//! Validates a function's signature, as far as that is possible without resolving its types.

use darling::{Error, Result};
use syn::{FnArg, GenericParam, Pat, PatType, Receiver, ReceiverKind, Safety, Signature, Type};

use crate::argument::{Argument, check_unique_names};
use crate::diagnostics::create_error_on;
use crate::options::filter_attributes;

/// Returns one [`Argument`] per parameter other than `self`.
pub(super) fn parse_signature(signature: &Signature) -> Result<Vec<Argument>> {
    let mut errors = Error::accumulator();
    errors.handle(check_qualifiers(signature));
    let mut arguments = Vec::new();
    for input in &signature.inputs {
        match input {
            FnArg::Receiver(receiver) => {
                errors.handle(check_receiver(receiver));
            }
            FnArg::Typed(parameter) => arguments.extend(errors.handle(parse_parameter(parameter))),
        }
    }
    errors.handle(check_unique_names(&arguments));
    errors.finish_with(arguments)
}

fn check_qualifiers(signature: &Signature) -> Result<()> {
    let mut generics = signature.generics.params.iter();
    if let Some(generic) = generics.find(|generic| !matches!(generic, GenericParam::Lifetime(_))) {
        let message = "this function cannot be generic; use a concrete type, \
            or call a generic function from it";
        return Err(create_error_on(generic, message));
    }
    if let Safety::Unsafe(keyword) = signature.safety {
        let message = "any client can call this function; remove `unsafe`";
        return Err(create_error_on(keyword, message));
    }
    Ok(())
}

fn check_receiver(receiver: &Receiver) -> Result<()> {
    let is_shared_reference = match &receiver.kind {
        ReceiverKind::Typed(_, ty) => {
            matches!(&**ty, Type::Reference(reference) if reference.mutability.is_none())
        }
        kind => matches!(kind, ReceiverKind::Reference(_, _, None)),
    };
    if is_shared_reference {
        return Ok(());
    }
    let message = "requests run concurrently, so take `&self` and keep mutable state in a `Mutex`";
    Err(create_error_on(receiver, message))
}

fn parse_parameter(parameter: &PatType) -> Result<Argument> {
    if let Some(attribute) = filter_attributes(&parameter.attrs, "cfg").next() {
        let message = "a parameter cannot be conditional; put `#[cfg]` on the function";
        return Err(create_error_on(attribute, message));
    }
    match &*parameter.pat {
        Pat::Ident(binding) if binding.subpat.is_none() => {
            Argument::new(&binding.ident, &parameter.ty, &parameter.attrs)
        }
        pattern => Err(create_error_on(
            pattern,
            "a parameter must be an identifier, as in `db: State<Db>`; destructure it in the body",
        )),
    }
}
