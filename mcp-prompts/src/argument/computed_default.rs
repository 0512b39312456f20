//! Defaults that are Rust expressions, such as `#[arg(default = get_environment())]`.
//!
//! Middleware and completers run before the handler, and must see the value that the handler will
//! receive. Dispatch therefore evaluates these defaults first and merges them into the request's
//! arguments. The handler receives the stored value, not a parse of its text, because `Display`
//! and `FromStr` need not be inverses.

use std::any::Any;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::RawArgument;
use crate::sync::lock_mutex;

/// The type-erased items of a parameter: an `Option<Vec<I>>`, where `I` is the item type.
pub(crate) type BoxedItems = Box<dyn Any + Send>;

/// The default of one argument in one request.
#[derive(Debug)]
pub(crate) struct ComputedDefault {
    /// The text of each item. `None` if the default is opaque: its type has no text form, or is
    /// not `Send` and so cannot be evaluated ahead of the handler.
    item_texts: Option<Vec<String>>,
    /// `None` if the default was not evaluated, or once the handler has taken it.
    items: Mutex<Option<BoxedItems>>,
    was_read: AtomicBool,
}

impl ComputedDefault {
    pub fn new(item_texts: Option<Vec<String>>, items: Option<BoxedItems>) -> Self {
        Self {
            item_texts,
            items: Mutex::new(items),
            was_read: AtomicBool::new(false),
        }
    }

    pub fn get_item_texts(&self) -> Option<&[String]> {
        self.item_texts.as_deref()
    }

    pub fn take_items(&self) -> Option<BoxedItems> {
        lock_mutex(&self.items).take()
    }

    /// Records that `Context::argument` reported this argument as unset.
    pub(super) fn record_read(&self) {
        self.was_read.store(true, Ordering::Relaxed);
    }

    /// Returns whether middleware asked for this default and could not see it. The handler must
    /// then not run, because a guard may have admitted a value that it would have refused.
    pub fn is_unchecked(&self) -> bool {
        self.item_texts.is_none() && self.was_read.load(Ordering::Relaxed)
    }
}

/// The defaults of all arguments that a request leaves unset.
#[derive(Default)]
pub struct ComputedDefaults(Vec<RawArgument<'static>>);

impl ComputedDefaults {
    pub(crate) fn add_default(&mut self, name: &str, default: ComputedDefault) {
        self.0.push(RawArgument::from_default(name, default));
    }

    /// Returns `supplied` with the defaults added. A default replaces at most one entry, so a
    /// repeated name is still reported.
    pub(crate) fn merge_with<'a>(self, supplied: &'a [RawArgument<'a>]) -> Vec<RawArgument<'a>> {
        let mut merged = Vec::from_iter(supplied.iter().map(RawArgument::clone_borrowed));
        for default in self.0 {
            match merged.iter_mut().find(|entry| entry.name == default.name) {
                Some(entry) => *entry = default,
                None => merged.push(default),
            }
        }
        merged
    }
}
