//! Detects what the item type of a default supports, without requiring any trait of it.
//!
//! Generated code calls `get_formatter` and `get_boxer` on an [`ItemProbe`] of a concrete type.
//! Method lookup follows the `Deref` chain `ItemProbe`, `PathProbe`, `IterableProbe`,
//! `FallbackProbe`, and stops at the first impl whose bounds hold.

use std::fmt::Display;
use std::marker::PhantomData;
use std::ops::Deref;
use std::path::Path;

use crate::argument::BoxedItems;

/// Converts an item to the text that a user would type for it.
pub(super) type ItemFormatter<I> = fn(&I) -> String;
/// Erases the type of a default's items, so that the request can carry them between threads.
pub(super) type ItemBoxer<I> = fn(Option<Vec<I>>) -> BoxedItems;

pub struct ItemProbe<I>(PathProbe<I>);
pub struct PathProbe<I>(IterableProbe<I>);
pub struct IterableProbe<I>(FallbackProbe<I>);
pub struct FallbackProbe<I>(PhantomData<I>);

impl<I> ItemProbe<I> {
    pub(super) fn new() -> Self {
        Self(PathProbe(IterableProbe(FallbackProbe(PhantomData))))
    }
}

impl<I: Send + 'static> ItemProbe<I> {
    pub fn get_boxer(&self) -> Option<ItemBoxer<I>> {
        Some(|items| Box::new(items))
    }
}

impl<I: Display> ItemProbe<I> {
    pub fn get_formatter(&self) -> Option<ItemFormatter<I>> {
        Some(I::to_string)
    }
}

impl<I: AsRef<Path>> PathProbe<I> {
    pub fn get_formatter(&self) -> Option<ItemFormatter<I>> {
        Some(|path| path.as_ref().display().to_string())
    }
}

impl<I> IterableProbe<I>
where
    for<'v> &'v I: IntoIterator<Item: Display>,
{
    pub fn get_formatter(&self) -> Option<ItemFormatter<I>> {
        Some(|collection| {
            Vec::from_iter(collection.into_iter().map(|element| element.to_string())).join(", ")
        })
    }
}

impl<I> FallbackProbe<I> {
    pub fn get_formatter(&self) -> Option<ItemFormatter<I>> {
        None
    }

    pub fn get_boxer(&self) -> Option<ItemBoxer<I>> {
        None
    }
}

macro_rules! impl_deref {
    ($($probe:ident => $next:ident),*) => {$(
        impl<I> Deref for $probe<I> {
            type Target = $next<I>;

            fn deref(&self) -> &$next<I> {
                &self.0
            }
        }
    )*};
}
impl_deref!(ItemProbe => PathProbe, PathProbe => IterableProbe, IterableProbe => FallbackProbe);
