//! The escaping pass for XML-like elements and their attributes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Range;

use super::draft::Draft;
use super::rewriter::Rewriter;
use super::tag::{AttributePart, Tag, TagKind, parse_tag_name, parse_tags};

/// Prevents values from ending an element, a tag or an attribute.
pub(super) fn escape_elements(draft: Draft<'_>, rewriter: &mut Rewriter<'_>) {
    let tags = parse_tags(draft);
    if tags.is_empty() {
        return;
    }
    let elements = Elements::new(&tags);
    let mut escaper = Escaper {
        draft,
        rewriter,
        injected_tags: iter_injected_closing_tags(draft, &tags, &elements).peekable(),
    };
    for (tag, &is_paired) in tags.iter().zip(&elements.is_paired) {
        // An unpaired tag without quotes may be source code, such as `Iterator<Item={t}>`.
        let is_markup = is_paired || tag.kind == TagKind::SelfClosing;
        for part in &tag.attribute_parts {
            match part {
                AttributePart::QuotedValue { quote, range } => {
                    escaper.escape_quotes(range.clone(), *quote);
                }
                AttributePart::UnquotedValue(range) if is_markup => {
                    escaper.quote_attribute(range.clone());
                }
                AttributePart::Name(range) if is_markup => {
                    escaper.escape_angle_brackets(range.clone());
                }
                AttributePart::UnquotedValue(_) | AttributePart::Name(_) => {}
            }
        }
    }
    escaper.escape_closing_tags_before(draft.text.len());
}

/// The template's paired tags. `Vec<T>` and `<br>` have no closing tag, so they are not elements.
struct Elements<'a> {
    by_name: BTreeMap<Cow<'a, str>, SameNameTags>,
    /// The union of the ranges of all elements.
    all_ranges: RangeSet,
    /// Indexed like the list of tags.
    is_paired: Vec<bool>,
}

/// The tags of one name, identified by their indices.
#[derive(Default)]
struct SameNameTags {
    unclosed_static_tags: Vec<usize>,
    /// A separate stack, so that `<{email}>` cannot pair with the enclosing element's closing tag.
    unclosed_dynamic_tags: Vec<usize>,
    last_closed_tag: Option<usize>,
    ranges: RangeSet,
}

impl<'a> Elements<'a> {
    fn new(tags: &[Tag<'a>]) -> Self {
        let mut by_name = BTreeMap::<_, SameNameTags>::new();
        let mut all_ranges = RangeSet::default();
        let mut is_paired = vec![false; tags.len()];
        for (index, tag) in tags.iter().enumerate() {
            let same_name = by_name.entry(to_lowercase(tag.name)).or_default();
            let unclosed_tags = if tag.has_dynamic_name {
                &mut same_name.unclosed_dynamic_tags
            } else {
                &mut same_name.unclosed_static_tags
            };
            match tag.kind {
                TagKind::Opening => unclosed_tags.push(index),
                TagKind::Closing => {
                    // If an element has two closing tags, the first may be prose that quotes it.
                    let reopened_tag = same_name.last_closed_tag.filter(|_| !tag.has_dynamic_name);
                    same_name.last_closed_tag = unclosed_tags.pop().or(reopened_tag);
                    if let Some(opening_index) = same_name.last_closed_tag {
                        let range = tags[opening_index].start..tag.start;
                        same_name.ranges.insert_range(range.clone());
                        all_ranges.insert_range(range);
                        is_paired[opening_index] = true;
                        is_paired[index] = true;
                    }
                }
                TagKind::SelfClosing => {}
            }
        }
        Self {
            by_name,
            all_ranges,
            is_paired,
        }
    }

    fn is_inside_element(&self, name: &str, offset: usize) -> bool {
        self.by_name
            .get(&*to_lowercase(name))
            .is_some_and(|same_name| same_name.ranges.contains_offset(offset))
    }
}

/// Sorted, disjoint ranges.
#[derive(Default)]
struct RangeSet(Vec<Range<usize>>);

impl RangeSet {
    /// Adds `range`, which must end after all earlier ranges.
    fn insert_range(&mut self, mut range: Range<usize>) {
        while let Some(overlapping) = self.0.pop_if(|last| last.end > range.start) {
            range.start = range.start.min(overlapping.start);
        }
        self.0.push(range);
    }

    fn contains_offset(&self, offset: usize) -> bool {
        self.0
            .get(self.0.partition_point(|range| range.end <= offset))
            .is_some_and(|range| range.start <= offset)
    }
}

fn to_lowercase(name: &str) -> Cow<'_, str> {
    if name
        .bytes()
        .any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii())
    {
        Cow::Owned(name.to_lowercase())
    } else {
        Cow::Borrowed(name)
    }
}

/// Iterates over the offsets of the closing tags that values form for an enclosing element.
///
/// Searches the whole draft, because one tag can span several values and the template.
fn iter_injected_closing_tags(
    draft: Draft<'_>,
    tags: &[Tag<'_>],
    elements: &Elements<'_>,
) -> impl Iterator<Item = usize> {
    let candidates = elements.all_ranges.0.iter().flat_map(move |range| {
        memchr::memchr_iter(b'<', draft.text[range.clone()].as_bytes())
            .map(|index| range.start + index)
    });
    candidates.filter(move |&offset| {
        let Some(after_slash) = draft.text[offset + 1..].trim_start().strip_prefix('/') else {
            return false;
        };
        let from_name = after_slash.trim_start();
        let name = parse_tag_name(from_name);
        let name_end = draft.text.len() - from_name.len() + name.len();
        let is_template_tag = || {
            tags.binary_search_by_key(&offset, |tag| tag.start)
                .is_ok_and(|index| elements.is_paired[index])
        };
        elements.is_inside_element(name, offset)
            && draft.has_value_in(offset + 1..name_end)
            && !is_template_tag()
    })
}

/// Merges the edits of attributes with those of closing tags, in ascending order of offset.
struct Escaper<'a, 'r, I: Iterator<Item = usize>> {
    draft: Draft<'a>,
    rewriter: &'a mut Rewriter<'r>,
    injected_tags: Peekable<I>,
}

impl<I: Iterator<Item = usize>> Escaper<'_, '_, I> {
    fn escape_closing_tags_before(&mut self, end: usize) {
        while let Some(offset) = self.injected_tags.next_if(|&offset| offset < end) {
            self.rewriter.replace_byte(offset, "&lt;");
        }
    }

    fn replace_byte(&mut self, offset: usize, entity: &str) {
        self.escape_closing_tags_before(offset);
        self.injected_tags.next_if_eq(&offset);
        self.rewriter.replace_byte(offset, entity);
    }

    fn insert_quote(&mut self, offset: usize) {
        self.escape_closing_tags_before(offset);
        // As a value, the quote is escaped if the tag is inside a JSON string.
        self.rewriter.insert_value(offset, "\"");
    }

    fn escape_quotes(&mut self, range: Range<usize>, quote: u8) {
        let entity = if quote == b'"' { "&quot;" } else { "&#39;" };
        for value in self.draft.iter_values(range) {
            for index in memchr::memchr_iter(quote, self.draft.get_value_text(value).as_bytes()) {
                self.replace_byte(value.start + index, entity);
            }
        }
    }

    /// Adds quotes to the unquoted attribute value at `range` if it would otherwise end early.
    fn quote_attribute(&mut self, range: Range<usize>) {
        let draft = self.draft;
        let attribute = &draft.text[range.clone()];
        let is_terminator =
            |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '<' | '>' | '=' | '`');
        let mut values = draft.iter_values(range.clone());
        let needs_quotes = attribute.is_empty()
            || attribute.ends_with('/')
            || values.any(|value| draft.get_value_text(value).contains(is_terminator));
        if needs_quotes && draft.has_value_in(range.clone()) {
            self.insert_quote(range.start);
            for index in memchr::memchr_iter(b'"', attribute.as_bytes()) {
                self.replace_byte(range.start + index, "&quot;");
            }
            self.insert_quote(range.end);
        }
    }

    fn escape_angle_brackets(&mut self, range: Range<usize>) {
        for (offset, byte) in self.draft.iter_value_bytes(range) {
            match byte {
                b'<' => self.replace_byte(offset, "&lt;"),
                b'>' => self.replace_byte(offset, "&gt;"),
                _ => {}
            }
        }
    }
}
