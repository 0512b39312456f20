//! Applies the edits of one escaping pass to a draft.
//!
//! Edits are not stored, because a value can need one for each of its bytes. A pass runs once to
//! measure its output and, only if it reported an edit, again to write into a buffer of the exact
//! size. Peak memory is therefore the input plus the output.

use super::draft::{Draft, ValueKind, ValueSpan};

/// An escaping pass. It must report its edits in ascending order of offset.
pub(super) type Pass = fn(Draft<'_>, &mut Rewriter<'_>);

/// Runs `pass` on `text` and updates `values` to their offsets in the result.
pub(super) fn apply_pass(text: &mut String, values: &mut Vec<ValueSpan>, pass: Pass) {
    let draft = Draft { text, values };
    let mut dry_run = Rewriter {
        added_len: None,
        output: None,
    };
    pass(draft, &mut dry_run);
    let Some(added_len) = dry_run.added_len else {
        return;
    };

    let output = Output {
        source: text,
        text: String::with_capacity(text.len() + added_len),
        copied_len: 0,
        values: values.clone(),
        shifted_count: 0,
        inserted_values: Vec::new(),
    };
    let mut rewriter = Rewriter {
        added_len: None,
        output: Some(output),
    };
    pass(draft, &mut rewriter);
    if let Some(output) = rewriter.output {
        (*text, *values) = output.into_parts();
    }
}

/// Receives the edits of a pass.
pub(super) struct Rewriter<'a> {
    /// The number of bytes that the edits add, or `None` before the first edit.
    added_len: Option<usize>,
    /// `None` during the measuring run.
    output: Option<Output<'a>>,
}

impl Rewriter<'_> {
    pub fn insert_text(&mut self, offset: usize, text: &str) {
        self.insert_repeated(offset, text, 1);
    }

    pub fn insert_repeated(&mut self, offset: usize, text: &str, count: usize) {
        if count > 0 && !text.is_empty() {
            self.splice_text(offset, 0, text, count);
        }
    }

    /// Inserts `text` as a value, so that later passes escape it and do not parse it.
    pub fn insert_value(&mut self, offset: usize, text: &str) {
        self.insert_text(offset, text);
        if let Some(output) = &mut self.output {
            let end = output.text.len();
            let start = end - text.len();
            output.inserted_values.push(ValueSpan {
                start,
                end,
                kind: ValueKind::Plain,
            });
        }
    }

    /// Replaces the ASCII character at `offset` with `text`, which must not be empty.
    pub fn replace_byte(&mut self, offset: usize, text: &str) {
        self.splice_text(offset, 1, text, 1);
    }

    fn splice_text(&mut self, offset: usize, removed_len: usize, text: &str, count: usize) {
        *self.added_len.get_or_insert(0) += text.len() * count - removed_len;
        if let Some(output) = &mut self.output {
            output.copy_until(offset);
            output.text.extend(std::iter::repeat_n(text, count));
            output.copied_len += removed_len;
        }
    }
}

struct Output<'a> {
    source: &'a str,
    text: String,
    /// The length of the prefix of `source` that has been copied or replaced.
    copied_len: usize,
    values: Vec<ValueSpan>,
    /// The number of value boundaries (two per value) that already refer to `text`.
    shifted_count: usize,
    inserted_values: Vec<ValueSpan>,
}

impl Output<'_> {
    /// Copies `source` up to `offset` and shifts the value boundaries up to and including it.
    fn copy_until(&mut self, offset: usize) {
        let shift = self.text.len() - self.copied_len;
        while let Some(value) = self.values.get_mut(self.shifted_count / 2) {
            let is_start = self.shifted_count.is_multiple_of(2);
            let boundary = if is_start {
                &mut value.start
            } else {
                &mut value.end
            };
            if *boundary > offset {
                break;
            }
            *boundary += shift;
            self.shifted_count += 1;
        }
        self.text.push_str(&self.source[self.copied_len..offset]);
        self.copied_len = offset;
    }

    fn into_parts(mut self) -> (String, Vec<ValueSpan>) {
        self.copy_until(self.source.len());
        if !self.inserted_values.is_empty() {
            self.values.append(&mut self.inserted_values);
            self.values
                .sort_unstable_by_key(|value| (value.start, value.end));
            // Text that is inserted at the start of a value is also inside that value's span.
            let mut previous_end = 0;
            for value in &mut self.values {
                value.start = value.start.max(previous_end);
                value.end = value.end.max(value.start);
                previous_end = value.end;
            }
        }
        (self.text, self.values)
    }
}

#[cfg(test)]
mod tests {
    use super::super::draft::with_draft;
    use super::*;

    /// Returns the rewritten text and the text of each value.
    fn rewrite_source(source: &str, pass: Pass) -> (String, Vec<String>) {
        with_draft(source, |draft| {
            let mut text = draft.text.to_owned();
            let mut values = draft.values.to_vec();
            apply_pass(&mut text, &mut values, pass);
            assert_eq!(text.capacity(), text.len());
            let values = values
                .iter()
                .map(|value| text[value.start..value.end].into())
                .collect();
            (text, values)
        })
    }

    #[test]
    fn value_spans_follow_replacements() {
        let (text, values) = rewrite_source("a«b»c«d»", |_, rewriter| {
            rewriter.replace_byte(1, "BB");
            rewriter.replace_byte(2, "CC");
        });
        assert_eq!(text, "aBBCCd");
        assert_eq!(values, ["BB", "d"]);
    }

    #[test]
    fn inserted_values_do_not_overlap_existing_values() {
        let (text, values) = rewrite_source("a«b»c", |_, rewriter| {
            rewriter.insert_value(1, "(");
            rewriter.insert_value(2, ")");
        });
        assert_eq!(text, "a(b)c");
        assert_eq!(values, ["(", "b", ")"]);
    }
}
