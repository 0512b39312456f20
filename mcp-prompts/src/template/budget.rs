//! Limits the work of a render, and stops a render whose request was cancelled.
//!
//! minijinja charges one step (its "fuel") for each instruction and for every 64 bytes that it
//! creates or passes to a filter. It does not charge for reading a string in a slice, an index, a
//! comparison or a test, so this module does. Operators cannot be overridden;
//! [`instrument`](super::instrument) passes their operands through the functions defined here.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::pin::Pin;
use std::sync::Mutex;
use std::task::{Context, Waker};

use minijinja::value::{Kwargs, Object, StringInput, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value, filters, tests as builtin_tests};

pub(super) const MAX_STEPS: u64 = 1_000_000;
/// minijinja's limit for `range`.
pub(super) const MAX_RANGE_LEN: usize = 100_000;
/// A render that needs more steps, or has larger arguments, moves to the blocking pool.
const MAX_INLINE_STEPS: u64 = 10_000;
pub(crate) const MAX_INLINE_ARGUMENT_BYTES: usize = 256 << 10;

/// minijinja's rate for text that it creates.
pub(super) const CREATED_BYTES_PER_STEP: u64 = 64;
const SCANNED_BYTES_PER_STEP: u64 = 1 << 10;
/// A subscript of ASCII text checks whole words and decodes no characters.
const ASCII_BYTES_PER_STEP: u64 = 16 << 10;
/// Visiting an item of a list or map costs half a step, as it does in minijinja's filters.
const SCANNED_BYTES_PER_ITEM: u64 = SCANNED_BYTES_PER_STEP / 2;

/// These functions return their operand in a list, because minijinja would charge for a returned
/// string as if it were new.
pub(super) const SUBSCRIPT_FUNCTION: &str = "__mcp_subscript";
pub(super) const COMPARE_FUNCTION: &str = "__mcp_compare";
const CANCELLATION_VARIABLE: &str = "__mcp_cancellation";
/// Identifies the error of a render that was cancelled.
pub(super) const CANCELLATION_DETAIL: &str = "the request was cancelled";

type BinaryTest = fn(&Value, &Value) -> bool;
type ListFilter = fn(&State, Value, Kwargs) -> Result<Value, Error>;

/// Sets the step limit for async workers, and replaces the filters and tests that undercharge.
pub(super) fn configure_environment(environment: &mut Environment<'static>) {
    environment.set_fuel(Some(MAX_INLINE_STEPS));
    environment.add_function(SUBSCRIPT_FUNCTION, |state: &State, operand: Value| {
        let text = operand.as_str().unwrap_or_default();
        let rate = if text.is_ascii() {
            ASCII_BYTES_PER_STEP
        } else {
            SCANNED_BYTES_PER_STEP
        };
        charge_steps(state, text.len() as u64 / rate).map(|()| vec![operand])
    });
    environment.add_function(COMPARE_FUNCTION, |state: &State, operand: Value| {
        charge_scan(state, &[&operand]).map(|()| vec![operand])
    });
    replace_filters(environment);
    replace_tests(environment);
}

fn replace_filters(environment: &mut Environment<'static>) {
    environment.add_filter("trim", trim_text);
    environment.add_filter(
        "groupby",
        |state: &State, items: Value, attribute: Option<&str>, options: Kwargs| {
            charge_scan(state, &[&items])?;
            filters::groupby(items, attribute, options)
        },
    );
    let list_filters: [(&str, ListFilter); 4] = [
        ("sort", filters::sort),
        ("unique", filters::unique),
        ("min", filters::min),
        ("max", filters::max),
    ];
    for (name, filter) in list_filters {
        environment.add_filter(name, move |state: &State, items: Value, options: Kwargs| {
            charge_scan(state, &[&items])?;
            filter(state, items, options)
        });
    }
}

fn replace_tests(environment: &mut Environment<'static>) {
    let comparisons: [(&[&str], BinaryTest); 7] = [
        (&["eq", "equalto", "=="], builtin_tests::is_eq),
        (&["ne", "!="], builtin_tests::is_ne),
        (&["lt", "lessthan", "<"], builtin_tests::is_lt),
        (&["le", "<="], builtin_tests::is_le),
        (&["gt", "greaterthan", ">"], builtin_tests::is_gt),
        (&["ge", ">="], builtin_tests::is_ge),
        (&["sameas"], builtin_tests::is_sameas),
    ];
    for (names, test) in comparisons {
        for &name in names {
            environment.add_test(name, move |state: &State, left: &Value, right: &Value| {
                charge_scan(state, &[left, right]).map(|()| test(left, right))
            });
        }
    }
    environment.add_test("in", |state: &State, item: &Value, container: &Value| {
        charge_scan(state, &[item])?;
        builtin_tests::is_in(state, item, container)
    });
    for (name, is_prefix) in [("startingwith", true), ("endingwith", false)] {
        environment.add_test(name, move |state: &State, text: &Value, affix: &Value| {
            let text = convert_to_text(state, text)?;
            let affix = convert_to_text(state, affix)?;
            charge_steps(
                state,
                text.len().min(affix.len()) as u64 / SCANNED_BYTES_PER_STEP,
            )?;
            let test = if is_prefix {
                builtin_tests::is_startingwith
            } else {
                builtin_tests::is_endingwith
            };
            Ok::<_, Error>(test(text, affix))
        });
    }
    for (name, is_lower) in [("lower", true), ("upper", false)] {
        environment.add_test(name, move |state: &State, text: &Value| {
            // These look up each character's case, so they cost as much as a filter.
            let text_len = text.as_str().map_or(0, str::len) as u64;
            charge_steps(state, text_len / CREATED_BYTES_PER_STEP)?;
            Ok::<_, Error>(if is_lower {
                builtin_tests::is_lower(text)
            } else {
                builtin_tests::is_upper(text)
            })
        });
    }
}

/// Unlike `to_string`, minijinja's `string` filter stops when the steps are exhausted.
fn convert_to_text<'a>(state: &State, value: &'a Value) -> Result<Cow<'a, str>, Error> {
    match value.as_str() {
        Some(text) => Ok(text.into()),
        None => {
            let text = filters::string(state, value)?.to_string();
            charge_steps(state, text.len() as u64 / CREATED_BYTES_PER_STEP)?;
            Ok(text.into())
        }
    }
}

/// Replaces minijinja's `trim`, which takes O(`text.len()` × `characters.len()`) time.
fn trim_text(
    state: &State,
    text: StringInput<'_>,
    characters: Option<Cow<'_, str>>,
) -> Result<Value, Error> {
    let trimmed = match characters {
        Some(characters) => {
            charge_steps(state, characters.len() as u64 / CREATED_BYTES_PER_STEP)?;
            let mut character_set = BTreeSet::new();
            character_set.extend(characters.chars());
            text.as_str().trim_matches(|c| character_set.contains(&c))
        }
        None => text.as_str().trim(),
    };
    Ok(text.preserve_safety(trimmed.to_owned()))
}

/// Charges for reading the smallest of `operands`, since a comparison stops at its end.
fn charge_scan(state: &State, operands: &[&Value]) -> Result<(), Error> {
    let remaining_steps = state
        .fuel_levels()
        .map_or(MAX_STEPS, |(_, remaining)| remaining);
    let max_size = (remaining_steps + 1) * SCANNED_BYTES_PER_STEP;
    // Measuring a collection takes time, so the sizes of the other operands bound it first.
    let scalars = operands.iter().filter(|value| !is_collection(value));
    let collections = operands.iter().filter(|value| is_collection(value));
    let size = scalars
        .chain(collections)
        .fold(max_size, |limit, operand| measure_value(operand, limit));
    charge_steps(state, size / SCANNED_BYTES_PER_STEP)
}

fn is_collection(value: &Value) -> bool {
    matches!(
        value.kind(),
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map
    )
}

/// Returns the size in bytes of `value` and its items, or `limit` if that is smaller.
fn measure_value(value: &Value, limit: u64) -> u64 {
    if !is_collection(value) {
        return limit.min(value.as_str().map_or(0, str::len) as u64);
    }
    let is_map = value.kind() == ValueKind::Map;
    let mut size = 0;
    for item in value.try_iter().into_iter().flatten() {
        size += SCANNED_BYTES_PER_ITEM;
        if size >= limit {
            return limit;
        }
        size += measure_value(&item, limit - size);
        if is_map && let Ok(entry) = value.get_item(&item) {
            size += measure_value(&entry, limit - size);
        }
    }
    size
}

/// Consumes `step_count` steps. Fails if they exceed the limit or the request was cancelled.
pub(super) fn charge_steps(state: &State, step_count: u64) -> Result<(), Error> {
    state.consume_fuel(step_count)?;
    let is_long_render = state
        .fuel_levels()
        .is_some_and(|(consumed, _)| consumed > MAX_INLINE_STEPS);
    if is_long_render
        && let Some(variable) = state.lookup(CANCELLATION_VARIABLE)
        && variable
            .downcast_object_ref()
            .is_some_and(Cancellation::is_cancelled)
    {
        return Err(Error::new(ErrorKind::InvalidOperation, CANCELLATION_DETAIL));
    }
    Ok(())
}

/// Raises the step limit to `MAX_STEPS`, and makes a render fail once `cancelled` is ready.
pub(super) fn allow_blocking(
    environment: &mut Environment<'static>,
    cancelled: impl Future<Output = ()> + Send + 'static,
) {
    environment.set_fuel(Some(MAX_STEPS));
    let cancellation = Cancellation(Mutex::new(Some(Box::pin(cancelled))));
    environment.add_global(CANCELLATION_VARIABLE, Value::from_object(cancellation));
}

/// Holds the request's cancellation future until it completes. minijinja values cannot borrow the
/// request's `Context`.
struct Cancellation(Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>);

impl Cancellation {
    fn is_cancelled(&self) -> bool {
        let Ok(mut future) = self.0.lock() else {
            return true;
        };
        let mut context = Context::from_waker(Waker::noop());
        future.take_if(|future| future.as_mut().poll(&mut context).is_ready());
        future.is_none()
    }
}

impl fmt::Debug for Cancellation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Cancellation")
            .finish_non_exhaustive()
    }
}

impl Object for Cancellation {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measure_value_includes_nested_items_up_to_the_limit() {
        let map = Value::from_pairs([("key", Value::from(vec!["ab", "c"]))]);
        assert_eq!(
            measure_value(&map, u64::MAX),
            3 * SCANNED_BYTES_PER_ITEM + 6
        );
        let exponential = (0..60).fold(Value::from("a"), |item, _| vec![item.clone(), item].into());
        assert_eq!(measure_value(&exponential, 100_000), 100_000);
    }

    #[test]
    fn cancellation_stops_a_long_render() {
        let source = "{% for i in range(20000) %}{% if i is eq(i) %}{% endif %}{% endfor %}";
        let mut environment = Environment::new();
        configure_environment(&mut environment);
        allow_blocking(&mut environment, std::future::pending());
        assert!(environment.render_str(source, ()).is_ok());
        allow_blocking(&mut environment, std::future::ready(()));
        let error = environment.render_str(source, ()).unwrap_err();
        assert_eq!(error.detail(), Some("the request was cancelled"));
    }
}
