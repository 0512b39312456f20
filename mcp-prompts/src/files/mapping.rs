//! Typed access to a YAML mapping with a fixed set of keys.

use super::declaration::format_unknown_name_error;
use super::source_text::SourceText;
use super::yaml::{Node, Value};
use crate::server::source::Diagnostic;

/// A mapping whose keys are all known and unique.
pub(super) struct Mapping<'a> {
    pairs: &'a [(Node, Node)],
    first_line: usize,
    source: &'a SourceText,
}

impl<'a> Mapping<'a> {
    pub fn new(
        node: &'a Node,
        known_keys: &[&str],
        source: &'a SourceText,
    ) -> Result<Self, Diagnostic> {
        let Value::Map(pairs) = &node.value else {
            let message = format!("expected a mapping with keys such as `{}:`", known_keys[0]);
            return Err(source.create_error(node.line, message));
        };
        for (index, (key, _)) in pairs.iter().enumerate() {
            let name = key.as_text().unwrap_or_default();
            if !known_keys.contains(&name) {
                return Err(source
                    .create_error(key.line, format_unknown_name_error("key", name, known_keys)));
            }
            if find_pair(&pairs[..index], name).is_some() {
                let message = format!("duplicate key {name:?}; is a `-` missing before it?");
                return Err(source.create_error(key.line, message));
            }
        }
        Ok(Self {
            pairs,
            first_line: node.line,
            source,
        })
    }

    /// Returns the value of `key`, unless it is absent or null.
    pub fn get_node(&self, key: &str) -> Option<&'a Node> {
        find_pair(self.pairs, key)
            .map(|(_, node)| node)
            .filter(|node| !matches!(node.value, Value::Null))
    }

    /// Returns the line of `key`, or the first line of the mapping if `key` is absent.
    pub fn get_line(&self, key: &str) -> usize {
        find_pair(self.pairs, key).map_or(self.first_line, |(key, _)| key.line)
    }

    pub fn create_error(&self, key: &str, message: impl Into<String>) -> Diagnostic {
        self.source.create_error(self.get_line(key), message)
    }

    pub fn get_text(&self, key: &str) -> Result<Option<&'a str>, Diagnostic> {
        self.get_node(key)
            .map(|node| self.require_text(key, node))
            .transpose()
    }

    pub fn get_text_list(&self, key: &str) -> Result<Vec<&'a str>, Diagnostic> {
        self.get_node(key)
            .map_or(&[][..], Node::as_items)
            .iter()
            .map(|node| self.require_text(key, node))
            .collect()
    }

    /// Returns the element of `keywords` that equals the value of `key`, ignoring ASCII case.
    pub fn get_keyword(
        &self,
        key: &str,
        keywords: &[&'static str],
    ) -> Result<Option<&'static str>, Diagnostic> {
        let Some(text) = self.get_text(key)? else {
            return Ok(None);
        };
        keywords
            .iter()
            .find(|keyword| keyword.eq_ignore_ascii_case(text))
            .map(|keyword| Some(*keyword))
            .ok_or_else(|| {
                self.create_error(key, format_unknown_name_error("value", text, keywords))
            })
    }

    fn require_text(&self, key: &str, node: &'a Node) -> Result<&'a str, Diagnostic> {
        node.as_text().ok_or_else(|| {
            self.create_error(key, format!("{key:?} must be a string; put it in quotes"))
        })
    }
}

fn find_pair<'a>(pairs: &'a [(Node, Node)], key: &str) -> Option<&'a (Node, Node)> {
    pairs
        .iter()
        .find(|(candidate, _)| candidate.as_text() == Some(key))
}
