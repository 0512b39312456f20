//! A YAML tree with line numbers.
//!
//! Scalars are kept as text, so `default: 1.10` and `choices: [no]` are not converted.

use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MAX_DEPTH: usize = 8;

pub(crate) struct Node {
    pub line: usize,
    pub value: Value,
    /// Whether the node is a scalar without quotes or a tag, which may be a number or a boolean.
    pub is_plain: bool,
}

pub(crate) enum Value {
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Returns the items of a list. Null has no items, and any other value is its own only item.
    pub fn as_items(&self) -> &[Self] {
        match &self.value {
            Value::Null => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub line: usize,
    pub message: String,
}

impl SyntaxError {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
        }
    }
}

/// Parses `text`, which starts on `first_line`. Returns `None` unless it has exactly one document.
pub(crate) fn parse_document(text: &str, first_line: usize) -> Result<Option<Node>, SyntaxError> {
    let mut parser = Parser::new_from_str(text);
    let mut read_event = || match parser.next_token() {
        Ok((event, marker)) => Ok((event, first_line + marker.line() - 1)),
        Err(error) => Err(SyntaxError::new(
            first_line + error.marker().line() - 1,
            error.info(),
        )),
    };
    let mut documents = parse_nodes(&mut read_event, 0)?;
    Ok(documents.pop().filter(|_| documents.is_empty()))
}

/// Parses `entry`, a single `key: value` pair that starts on `first_line`, and returns the value.
pub(super) fn parse_entry_value(entry: &str, first_line: usize) -> Result<Node, SyntaxError> {
    match parse_document(entry, first_line)?.map(|root| root.value) {
        Some(Value::Map(mut pairs)) if pairs.len() == 1 => Ok(pairs.remove(0).1),
        _ => Err(SyntaxError::new(
            first_line,
            "expected `key: value`, with a space after the colon",
        )),
    }
}

/// Parses nodes up to the end of the current collection or of the input.
fn parse_nodes(
    read_event: &mut impl FnMut() -> Result<(Event, usize), SyntaxError>,
    depth: usize,
) -> Result<Vec<Node>, SyntaxError> {
    let mut nodes = Vec::new();
    loop {
        let (event, line) = read_event()?;
        let is_plain = matches!(event, Event::Scalar(_, TScalarStyle::Plain, _, None));
        let value = match event {
            Event::StreamEnd | Event::SequenceEnd | Event::MappingEnd => return Ok(nodes),
            Event::Nothing | Event::StreamStart | Event::DocumentStart | Event::DocumentEnd => {
                continue;
            }
            Event::Alias(_) => return Err(SyntaxError::new(line, "aliases are not supported")),
            Event::Scalar(text, TScalarStyle::Plain, ..) if matches!(&*text, "" | "~" | "null") => {
                Value::Null
            }
            Event::Scalar(text, ..) => Value::Text(text),
            _ if depth == MAX_DEPTH => {
                let message = format!("nesting exceeds the limit of {MAX_DEPTH} levels");
                return Err(SyntaxError::new(line, message));
            }
            Event::SequenceStart(..) => Value::List(parse_nodes(read_event, depth + 1)?),
            Event::MappingStart(..) => {
                let mut children = parse_nodes(read_event, depth + 1)?.into_iter();
                Value::Map(std::iter::from_fn(|| children.next().zip(children.next())).collect())
            }
        };
        nodes.push(Node {
            line,
            value,
            is_plain,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scalars_keep_their_text_and_line() {
        let node = parse_entry_value("key:\n- 1.10\n- no\n- ~\n- '~'\n", 10).unwrap();
        let items = node
            .as_items()
            .iter()
            .map(|item| (item.line, item.as_text()));
        assert_eq!(
            Vec::from_iter(items),
            [
                (11, Some("1.10")),
                (12, Some("no")),
                (13, None),
                (14, Some("~"))
            ]
        );
    }

    #[test]
    fn unsupported_input_is_an_error() {
        for (entry, expected) in [
            ("key: [&a x, *a]", "aliases"),
            ("key:value", "space after the colon"),
            ("key: [[[[[[[[x]]]]]]]]", "limit of 8 levels"),
        ] {
            let error = parse_entry_value(entry, 3).err().unwrap();
            assert_eq!(error.line, 3);
            assert!(error.message.contains(expected), "{error:?}");
        }
    }
}
