//! Applies the `#[arg(..)]` options that involve the Rust type of a parameter.

use std::fmt::Display;
use std::iter;
use std::marker::PhantomData;

use super::Parameters;
use super::extract::{Optional, Parameter, Required};
use super::item_probe::{ItemBoxer, ItemFormatter, ItemProbe};
use super::parameters::{Extracted, Mode};
use super::signature::ExpressionDefault;
use crate::argument::{ArgumentError, ComputedDefault};

/// Implemented by the markers of parameters that are arguments.
#[diagnostic::on_unimplemented(
    message = "`#[arg]` cannot be used on an injected parameter",
    label = "remove this attribute: `State` and `Context` are not arguments"
)]
pub trait ArgumentMarker {}
#[diagnostic::do_not_recommend]
impl<M> ArgumentMarker for Required<M> {}
#[diagnostic::do_not_recommend]
impl<M> ArgumentMarker for Optional<M> {}

/// Implemented by the marker of a parameter of type `T`, to select what its validator receives.
pub trait ValidatorInput<T> {
    /// `T` without its `Option`.
    type Value;

    fn get_value(parameter: &T) -> Option<&Self::Value>;
}

impl<M, T> ValidatorInput<T> for Required<M> {
    type Value = T;

    fn get_value(parameter: &T) -> Option<&T> {
        Some(parameter)
    }
}

impl<M, T> ValidatorInput<Option<T>> for Optional<M> {
    type Value = T;

    fn get_value(parameter: &Option<T>) -> Option<&T> {
        parameter.as_ref()
    }
}

/// A parameter that has been read, and to which options can still be applied.
#[must_use]
pub struct Slot<'p, 'a, T, M> {
    parameters: &'p mut Parameters<'a>,
    extracted: Extracted<'a, T>,
    marker: PhantomData<M>,
}

impl<'a> Parameters<'a> {
    /// Reads the next parameter, which has an `#[arg(..)]` attribute.
    pub fn read_slot<T: Parameter<'a, M>, M: ArgumentMarker>(&mut self) -> Slot<'_, 'a, T, M> {
        let extracted = T::extract_parameter(self);
        Slot::new(self, extracted)
    }
}

impl<'p, 'a, T, M> Slot<'p, 'a, T, M> {
    pub(super) fn new(parameters: &'p mut Parameters<'a>, extracted: Extracted<'a, T>) -> Self {
        Self {
            parameters,
            extracted,
            marker: PhantomData,
        }
    }

    /// Runs `validator` on a value that was parsed from text.
    pub fn apply_validator<E: Display>(
        self,
        validator: impl FnOnce(&M::Value) -> Result<(), E>,
    ) -> Self
    where
        M: ValidatorInput<T>,
    {
        if let Some(source) = self.extracted.source
            && let Some(value) = self.extracted.value.as_ref().and_then(M::get_value)
            && let Err(reason) = validator(value)
        {
            let error = ArgumentError::from_reason(String::new(), &reason);
            self.parameters.add_error(error, source);
        }
        self
    }

    /// Returns the value, or `None` if the function will not be called.
    pub fn into_value(self) -> Option<T> {
        self.extracted.value
    }
}

impl<'a, T: Parameter<'a, M>, M> Slot<'_, 'a, T, M> {
    /// Applies a default that is the same for every request, so that descriptions can show it.
    pub fn apply_constant_default(
        self,
        evaluate: impl FnOnce() -> T,
        probe: impl FnOnce(ItemProbe<T::OwnedItem>) -> Option<ItemFormatter<T::OwnedItem>>,
    ) -> Self {
        if !matches!(self.parameters.mode, Mode::Describe(_)) {
            return self.apply_computed_default(evaluate, |_| (None, None));
        }
        let items = evaluate().into_items();
        let default = match format_items(items.as_deref(), probe(ItemProbe::new())) {
            Some(texts) => ExpressionDefault::Constant(texts.join(", ")),
            None => ExpressionDefault::Computed,
        };
        self.parameters.describe_default(default);
        self
    }

    /// Applies a default that is evaluated at most once per request.
    pub fn apply_computed_default(
        mut self,
        evaluate: impl FnOnce() -> T,
        probe: impl FnOnce(ItemProbe<T::OwnedItem>) -> ItemOperations<T::OwnedItem>,
    ) -> Self {
        if self.extracted.source.is_some() {
            return self;
        }
        match self.parameters.mode {
            Mode::Describe(_) => self
                .parameters
                .describe_default(ExpressionDefault::Computed),
            Mode::ComputeDefaults(_) => self.parameters.store_default(|| {
                let (formatter, Some(boxer)) = probe(ItemProbe::new()) else {
                    return ComputedDefault::new(None, None);
                };
                let items = evaluate().into_items();
                let texts = format_items(items.as_deref(), formatter);
                ComputedDefault::new(texts, Some(boxer(items)))
            }),
            Mode::Execute(_) if self.parameters.can_execute() => {
                self.extracted.value = match self.parameters.find_stored_default() {
                    Some(default) => self.restore_default(default, evaluate),
                    None => Some(evaluate()),
                };
            }
            Mode::Execute(_) | Mode::ValidateOnly => {}
        }
        self
    }

    /// Returns the value that middleware saw, or records a validation error.
    #[cold]
    fn restore_default(
        &mut self,
        default: &'a ComputedDefault,
        evaluate: impl FnOnce() -> T,
    ) -> Option<T> {
        let texts = default.get_item_texts();
        let value = match default.take_items() {
            _ if default.is_unchecked() => None,
            Some(boxed) => {
                let items = boxed.downcast::<Option<Vec<T::OwnedItem>>>();
                let texts = texts.unwrap_or_default().iter().map(String::as_str);
                let texts = texts.chain(iter::repeat(""));
                let items = items.expect("the same parameter stored the items");
                T::from_items(items.map(|items| items.into_iter().zip(texts)))
            }
            // Evaluating here is sound only if no other value has been shown.
            None => texts.is_none().then(evaluate),
        };
        if value.is_none() {
            self.parameters.reject_unchecked_default();
        }
        value
    }
}

/// The operations that the item type `I` supports.
type ItemOperations<I> = (Option<ItemFormatter<I>>, Option<ItemBoxer<I>>);

/// Returns `None` if there is an item but no `formatter`.
fn format_items<I>(
    items: Option<&[I]>,
    formatter: Option<ItemFormatter<I>>,
) -> Option<Vec<String>> {
    let items = items.unwrap_or_default().iter();
    items.map(|item| Some(formatter?(item))).collect()
}
