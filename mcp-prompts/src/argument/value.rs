//! Parses the whole value of an argument: one item or a list of items.

use std::any::Any;
use std::marker::PhantomData;

use super::item::Item;
use super::list::split_items;
use super::{ParseResult, RawArgument, ValueType};

/// Marks the [`Value`] impl for a single item.
pub struct Scalar<M>(PhantomData<M>);
/// Marks the [`Value`] impl for `Vec`.
pub struct List<M>(PhantomData<M>);

/// The type of an argument, without its `Option`. The marker `M` lets the impl for `Vec` coexist
/// with the impl for every `FromStr` type, and rustc infers it.
pub trait Value<'a, M>: Sized {
    /// See [`Item::Owned`].
    type OwnedItem: Any;

    fn describe_type() -> ValueType;
    fn parse_value(raw: &'a RawArgument<'a>) -> ParseResult<Self>;
    fn into_items(self) -> Vec<Self::OwnedItem>;
    /// Reverses `into_items`, given each item with its text.
    fn from_items(items: impl Iterator<Item = (Self::OwnedItem, &'a str)>) -> Option<Self>;
}

impl<'a, M, T: Item<'a, M>> Value<'a, Scalar<M>> for T {
    type OwnedItem = T::Owned;

    fn describe_type() -> ValueType {
        T::describe_type()
    }

    fn parse_value(raw: &'a RawArgument<'a>) -> ParseResult<Self> {
        T::parse_item(raw.get_text())
    }

    fn into_items(self) -> Vec<T::Owned> {
        vec![self.into_owned()]
    }

    fn from_items(mut items: impl Iterator<Item = (T::Owned, &'a str)>) -> Option<Self> {
        items.next().map(|(item, text)| T::from_owned(item, text))
    }
}

impl<'a, M, T: Item<'a, M>> Value<'a, List<M>> for Vec<T> {
    type OwnedItem = T::Owned;

    fn describe_type() -> ValueType {
        ValueType {
            is_list: true,
            ..T::describe_type()
        }
    }

    fn parse_value(raw: &'a RawArgument<'a>) -> ParseResult<Self> {
        split_items(raw)?.into_iter().map(T::parse_item).collect()
    }

    fn into_items(self) -> Vec<T::Owned> {
        self.into_iter().map(T::into_owned).collect()
    }

    fn from_items(items: impl Iterator<Item = (T::Owned, &'a str)>) -> Option<Self> {
        Some(Vec::from_iter(
            items.map(|(item, text)| T::from_owned(item, text)),
        ))
    }
}
