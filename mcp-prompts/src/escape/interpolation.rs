//! The values of `text!` placeholders: any `Display` type, an `Option`, or a list.
//!
//! One trait cannot cover both every `Display` type and `Option`, because the two implementations
//! would overlap. Method resolution selects instead: generated code calls `to_text_value` on an
//! [`Operand`], and if the type is not `Display`, reaches [`OptionalListOperand`] and then
//! [`FallbackOperand`] through `Deref`.

use std::collections::{BTreeSet, VecDeque};
use std::fmt::{self, Display};
use std::ops::Deref;

/// The value of one placeholder.
#[derive(Clone, Copy)]
pub enum TextValue<'a> {
    Single(&'a dyn Display),
    List(&'a dyn List),
    /// `None` or an empty list.
    Absent,
}

impl Display for TextValue<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Single(value) => value.fmt(formatter),
            Self::List(list) => list.format_items(formatter),
            Self::Absent => Ok(()),
        }
    }
}

pub struct Operand<'a, T>(OptionalListOperand<'a, T>);

impl<'a, T> Operand<'a, T> {
    pub(super) fn new(value: &'a T) -> Self {
        Self(OptionalListOperand(FallbackOperand(value)))
    }
}

impl<'a, T: Display> Operand<'a, T> {
    pub fn to_text_value(&self) -> TextValue<'a> {
        TextValue::Single(self.0.0.0)
    }
}

impl<'a, T> Deref for Operand<'a, T> {
    type Target = OptionalListOperand<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub struct OptionalListOperand<'a, T>(FallbackOperand<'a, T>);

impl<'a, L: OptionOrList> OptionalListOperand<'a, Option<L>> {
    pub fn to_text_value(&self) -> TextValue<'a> {
        let list = self.0.0.as_ref();
        list.map_or(TextValue::Absent, L::convert_value)
    }
}

impl<'a, T> Deref for OptionalListOperand<'a, T> {
    type Target = FallbackOperand<'a, T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub struct FallbackOperand<'a, T>(&'a T);

impl<'a, T> FallbackOperand<'a, T> {
    pub fn to_text_value(&self) -> TextValue<'a>
    where
        T: OptionOrList,
    {
        T::convert_value(self.0)
    }
}

#[diagnostic::on_unimplemented(
    message = "`text!` cannot print `{Self}`",
    label = "not `Display`, or an `Option` or list of a `Display` type",
    note = "implement `Display`, or write `{{name:?}}` or `{{name:json}}`"
)]
pub trait OptionOrList {
    fn convert_value(this: &Self) -> TextValue<'_>;
}

#[diagnostic::do_not_recommend]
impl<T: Display> OptionOrList for Option<T> {
    fn convert_value(this: &Self) -> TextValue<'_> {
        this.as_ref()
            .map_or(TextValue::Absent, |value| TextValue::Single(value))
    }
}

#[diagnostic::do_not_recommend]
impl<T: OptionOrList> OptionOrList for &T {
    fn convert_value(this: &Self) -> TextValue<'_> {
        T::convert_value(this)
    }
}

pub trait List {
    /// Writes the items, separated by commas.
    fn format_items(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result;
}

macro_rules! impl_list {
    ($($list:ty $(where const $len:ident)?),*) => {$(
        impl<T: Display $(, const $len: usize)?> List for $list {
            fn format_items(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                for (index, item) in self.iter().enumerate() {
                    formatter.write_str(if index == 0 { "" } else { ", " })?;
                    item.fmt(formatter)?;
                }
                Ok(())
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Display $(, const $len: usize)?> OptionOrList for $list {
            fn convert_value(this: &Self) -> TextValue<'_> {
                if this.is_empty() { TextValue::Absent } else { TextValue::List(this) }
            }
        }
    )*};
}

impl_list!(&[T], [T; N] where const N, Vec<T>, VecDeque<T>, BTreeSet<T>);
