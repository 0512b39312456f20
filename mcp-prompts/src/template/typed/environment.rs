//! The minijinja environment for typed data, in which reading what does not exist is an error.

use std::borrow::Cow;
use std::sync::LazyLock;

use minijinja::value::{Kwargs, Rest, StringInput, ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, ErrorKind, State, UndefinedBehavior, Value, filters};

use crate::template::engine::create_environment;

/// The value of `None`: minijinja's silent undefined value, which only an `if` expression without
/// `else` creates. It is false, has no items and converts to empty text, even in strict mode.
pub(super) static ABSENT_VALUE: LazyLock<Value> = LazyLock::new(|| {
    let environment = Environment::empty();
    let expression = environment.compile_expression("0 if false");
    let value = expression.and_then(|expression| expression.eval(()));
    value.expect("the expression is valid")
});

type Arguments = Rest<ValueOrKwargs>;
type SelectionFilter = fn(
    &mut State,
    Value,
    Cow<'_, str>,
    Option<Cow<'_, str>>,
    Arguments,
) -> Result<Vec<Value>, Error>;

static STRICT_ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = create_environment();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_test("none", |value: &Value| {
        value.is_none() || value.is_undefined()
    });
    environment.add_filter("map", map_items);
    environment.add_filter("join", join_items);
    let selection_filters: [(&str, SelectionFilter); 2] = [
        ("selectattr", filters::selectattr),
        ("rejectattr", filters::rejectattr),
    ];
    for (name, filter) in selection_filters {
        environment.add_filter(
            name,
            move |state: &mut State,
                  items: Value,
                  path: &str,
                  test: Option<&str>,
                  arguments: Arguments| {
                check_attribute_path(&items, path)?;
                filter(state, items, path.into(), test.map(Cow::from), arguments)
            },
        );
    }
    environment
});

pub(super) fn create_strict_environment() -> Environment<'static> {
    STRICT_ENVIRONMENT.clone()
}

/// Also keeps a `None` field usable, which minijinja's `map` turns into a strict undefined value.
fn map_items(state: &mut State, items: Value, arguments: Arguments) -> Result<Vec<Value>, Error> {
    let options = arguments
        .last()
        .and_then(|last| Kwargs::try_from(Value::from(last.clone())).ok());
    let path = options.and_then(|options| options.peek::<String>("attribute").ok());
    let Some(path) = path else {
        return filters::map(state, items, arguments);
    };
    check_attribute_path(&items, &path)?;
    let mut values = filters::map(state, items, arguments)?;
    for value in values.iter_mut().filter(|value| value.is_undefined()) {
        *value = ABSENT_VALUE.clone();
    }
    Ok(values)
}

fn join_items(
    state: &mut State,
    items: &Value,
    separator: Option<StringInput<'_>>,
    path: Option<&str>,
    options: Kwargs,
) -> Result<Value, Error> {
    if let Some(path) = path.or_else(|| options.peek("attribute").ok()) {
        check_attribute_path(items, path)?;
    }
    filters::join(state, items, separator, path, options)
}

/// Fails if the dotted `path` reads a field of a string, number or list in one of `items`, which
/// minijinja's filters treat as empty. Structs and maps report their unknown fields themselves.
fn check_attribute_path(items: &Value, path: &str) -> Result<(), Error> {
    for mut value in items.try_iter()? {
        for name in path.split('.') {
            value = match (name.parse(), value.kind()) {
                (_, ValueKind::Undefined) => break,
                (Ok(index), _) => value.get_item_by_index(index)?,
                (Err(_), ValueKind::Map) => value.get_attr(name)?,
                (Err(_), kind) => {
                    let message = format!("a {kind} has no field {name:?}");
                    return Err(Error::new(ErrorKind::UndefinedError, message));
                }
            };
        }
    }
    Ok(())
}
