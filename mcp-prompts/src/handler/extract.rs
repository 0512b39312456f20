//! The types that a parameter of a generated function can have.

use std::any::Any;
use std::marker::PhantomData;

use super::parameters::Extracted;
use super::{Context, Parameters, State, States};
use crate::argument::{Value, ValueType};

/// Marks the [`Parameter`] impl for an argument that is not an `Option`.
pub struct Required<M>(PhantomData<M>);
/// Marks the [`Parameter`] impl for an argument that is an `Option`.
pub struct Optional<M>(PhantomData<M>);
/// Marks the [`Parameter`] impls for `State` and `Context`.
pub struct Injected;

/// The type of a parameter of a generated function. rustc infers the marker `M`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a supported parameter type",
    label = "neither an argument type nor an injected type",
    note = "an argument is `&str`, a type that derives `Choice`, a `FromStr` type whose error is `Display`, or a `Vec` or `Option` of one",
    note = "for a value that the server holds, use `State<T>` and pass the value to `.state(..)`"
)]
pub trait Parameter<'a, M>: Sized {
    /// The type without `Option` and `Vec`, in the form in which a computed default is stored.
    type OwnedItem: Any;

    fn extract_parameter(parameters: &mut Parameters<'a>) -> Extracted<'a, Self>;

    /// Describes the type of the argument. It is not called for an injected type.
    fn describe_parameter() -> ValueType {
        ValueType::default()
    }

    /// Splits a default into its items, or returns `None` for `Option::None`. An injected type
    /// has no default.
    fn into_items(self) -> Option<Vec<Self::OwnedItem>> {
        None
    }

    /// Reverses `into_items`, given each item with its text.
    fn from_items(_: Option<impl Iterator<Item = (Self::OwnedItem, &'a str)>>) -> Option<Self> {
        None
    }
}

impl<'a> Parameters<'a> {
    /// Returns the next parameter, or `None` if the function will not be called.
    pub fn take_value<T: Parameter<'a, M>, M>(&mut self) -> Option<T> {
        T::extract_parameter(self).value
    }

    fn inject_value<T>(&mut self, value: Option<T>) -> Extracted<'a, T> {
        self.skip_injected();
        Extracted {
            source: None,
            value,
        }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, M, T: Value<'a, M>> Parameter<'a, Required<M>> for T {
    type OwnedItem = T::OwnedItem;

    fn extract_parameter(parameters: &mut Parameters<'a>) -> Extracted<'a, Self> {
        parameters.read_argument(T::describe_type, T::parse_value)
    }

    fn describe_parameter() -> ValueType {
        T::describe_type()
    }

    fn into_items(self) -> Option<Vec<T::OwnedItem>> {
        Some(Value::into_items(self))
    }

    fn from_items(items: Option<impl Iterator<Item = (T::OwnedItem, &'a str)>>) -> Option<Self> {
        Value::from_items(items?)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, M, T: Value<'a, M>> Parameter<'a, Optional<M>> for Option<T> {
    type OwnedItem = T::OwnedItem;

    fn describe_parameter() -> ValueType {
        ValueType {
            is_optional: true,
            ..T::describe_type()
        }
    }

    fn extract_parameter(parameters: &mut Parameters<'a>) -> Extracted<'a, Self> {
        let describe_type = <Self as Parameter<'a, Optional<M>>>::describe_parameter;
        let Extracted { source, value } = parameters.read_argument(describe_type, T::parse_value);
        Extracted {
            source,
            value: Some(value),
        }
    }

    fn into_items(self) -> Option<Vec<T::OwnedItem>> {
        self.map(Value::into_items)
    }

    fn from_items(items: Option<impl Iterator<Item = (T::OwnedItem, &'a str)>>) -> Option<Self> {
        Some(items.and_then(Value::from_items))
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: Send + Sync + 'static> Parameter<'a, Injected> for State<T> {
    type OwnedItem = ();

    fn extract_parameter(parameters: &mut Parameters<'a>) -> Extracted<'a, Self> {
        let state = parameters.require_state::<T>().and_then(States::get);
        parameters.inject_value(state)
    }
}

#[diagnostic::do_not_recommend]
impl<'a> Parameter<'a, Injected> for Context<'a> {
    type OwnedItem = ();

    fn extract_parameter(parameters: &mut Parameters<'a>) -> Extracted<'a, Self> {
        let context = parameters.require_context();
        parameters.inject_value(context)
    }
}
