//! A builder for escaped text.

use std::fmt::{self, Display, Write};

use serde::Serialize;

use super::code_span::escape_code_spans;
use super::draft::{Draft, ValueKind, ValueSpan};
use super::element::escape_elements;
use super::fence::escape_fences;
use super::fence_line::{MIN_FENCE_LEN, measure_run};
use super::json::escape_json_strings;
use super::rewriter::apply_pass;

/// Builds text with the escaping of [`text!`](crate::text), for loops and for templates that are
/// known only at run time.
///
/// Escaping happens in [`finish`](Self::finish), so a code fence or an element can span any number
/// of calls. [`write_text!`](crate::write_text) appends with the syntax of `text!`.
///
/// ```
/// use mcp_prompts::Text;
///
/// let mut text = Text::new();
/// text.template("<notes>");
/// for note in ["first", "</notes>second"] {
///     text.template("<note>").value(note).template("</note>");
/// }
/// text.template("</notes>");
/// assert_eq!(text.finish(), "<notes><note>first</note><note>&lt;/notes>second</note></notes>");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Text {
    draft: String,
    values: Vec<ValueSpan>,
}

impl Text {
    /// Creates an empty builder.
    #[must_use]
    pub const fn new() -> Self {
        Self::with_buffer(String::new())
    }

    /// Appends trusted text, whose delimiters determine how values are escaped. Braces and
    /// indentation are kept.
    #[doc(alias = "push_literal")]
    pub fn template(&mut self, template: &str) -> &mut Self {
        self.draft.push_str(template);
        self
    }

    /// Appends an untrusted value, which is escaped for the context that encloses it.
    ///
    /// # Panics
    ///
    /// If the value's `Display` implementation returns an error, as `format!` does.
    #[doc(alias = "push_value")]
    pub fn value(&mut self, value: impl Display) -> &mut Self {
        self.push_value(format_args!("{value}"), ValueKind::Plain, 0);
        self
    }

    /// Appends an untrusted value serialized as JSON, like `{value:json}` in
    /// [`text!`](crate::text).
    ///
    /// ```
    /// let text = mcp_prompts::Text::new().template("Tags: ").push_json(&["a\"b"]).finish();
    /// assert_eq!(text, r#"Tags: ["a\"b"]"#);
    /// ```
    ///
    /// # Panics
    ///
    /// If `value` cannot be serialized as JSON, such as a map whose keys are tuples.
    pub fn push_json(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        self.value(Self::__format_json(value, false))
    }

    /// Returns the number of bytes appended so far. Escaping never reduces it.
    ///
    /// ```
    /// assert_eq!(mcp_prompts::Text::new().template("n = ").value(42).len(), 6);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.draft.len()
    }

    /// Returns whether no bytes have been appended.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.draft.is_empty()
    }

    /// Returns the text with every value escaped, and leaves `self` empty.
    ///
    /// ```
    /// let mut text = mcp_prompts::Text::new();
    /// text.template("~~~\n").value("~~~").template("\n~~~");
    /// assert_eq!(text.finish(), "~~~~\n~~~\n~~~~");
    /// ```
    #[must_use]
    pub fn finish(&mut self) -> String {
        self.escape_values();
        std::mem::take(self).draft
    }

    pub(super) fn is_at_line_start(&self) -> bool {
        self.draft.is_empty() || self.draft.ends_with('\n')
    }

    pub(super) const fn with_buffer(draft: String) -> Self {
        Self {
            draft,
            values: Vec::new(),
        }
    }

    pub(super) fn push_value(
        &mut self,
        value: fmt::Arguments<'_>,
        kind: ValueKind,
        remaining_len: usize,
    ) {
        let start = self.draft.len();
        append_formatted(&mut self.draft, value, remaining_len);
        self.values.push(ValueSpan {
            start,
            end: self.draft.len(),
            kind,
        });
    }

    /// Runs the passes from the innermost syntax to the outermost, so that each pass also escapes
    /// the output of the earlier ones.
    fn escape_values(&mut self) {
        let Self { draft, values } = self;
        if values.is_empty() {
            return;
        }
        let syntax = TemplateSyntax::new(Draft {
            text: draft,
            values,
        });
        if syntax.has_tag {
            apply_pass(draft, values, escape_elements);
        }
        if syntax.has_fence && syntax.has_quote {
            apply_pass(draft, values, escape_json_strings);
        }
        if syntax.has_code_span {
            apply_pass(draft, values, escape_code_spans);
        }
        if syntax.has_fence {
            apply_pass(draft, values, escape_fences);
        }
    }
}

#[cfg(feature = "files")]
impl Text {
    /// Appends a value whose lines the template has already indented. In a list item or block
    /// quote, only the lines that lack the container's prefix get it.
    pub(crate) fn push_indented_value(&mut self, value: &str) -> &mut Self {
        self.push_value(format_args!("{value}"), ValueKind::Indented, 0);
        self
    }

    /// Appends a line at which [`finish_segments`](Self::finish_segments) splits the text.
    pub(crate) fn push_separator(&mut self) {
        self.template("\n");
        self.push_value(format_args!("\0"), ValueKind::Separator, 0);
        self.template("\n");
    }

    /// Like [`finish`](Self::finish), but splits the escaped text at the separators. Calls
    /// `emit_segment` once more than there are separators.
    pub(crate) fn finish_segments(&mut self, mut emit_segment: impl FnMut(String)) {
        self.escape_values();
        let Self { mut draft, values } = std::mem::take(self);
        let mut start = 0;
        for separator in values
            .iter()
            .filter(|value| value.kind == ValueKind::Separator)
        {
            emit_segment(draft[start..separator.end - "\n\0".len()].to_owned());
            start = separator.end + "\n".len();
        }
        draft.drain(..start);
        emit_segment(draft);
    }
}

/// The delimiters that may occur in a template. A pass is skipped if its delimiters do not.
#[derive(Default)]
struct TemplateSyntax {
    has_tag: bool,
    has_quote: bool,
    has_code_span: bool,
    has_fence: bool,
}

impl TemplateSyntax {
    fn new(draft: Draft<'_>) -> Self {
        let mut syntax = Self::default();
        let mut cursor = draft.create_cursor(0);
        loop {
            let literal = cursor.peek_literal();
            syntax.scan_literal(literal, cursor.offset == 0);
            cursor.offset += literal.len();
            if !cursor.consume_value() {
                return syntax;
            }
        }
    }

    fn scan_literal(&mut self, literal: &str, is_text_start: bool) {
        let bytes = literal.as_bytes();
        let mut start = 0;
        while let Some(index) = memchr::memchr3(b'<', b'`', b'~', &bytes[start..]) {
            start += index;
            let marker = bytes[start];
            let run_len = measure_run(&literal[start..], marker);
            let is_fence = marker != b'<' && run_len >= MIN_FENCE_LEN;
            let is_line_start = bytes[..start]
                .last()
                .map_or(is_text_start, |&byte| byte == b'\n');
            self.has_tag |= marker == b'<';
            self.has_fence |= is_fence;
            self.has_code_span |= marker == b'`' && !(is_fence && is_line_start);
            start += run_len;
        }
        // Only a quote after the start of a fence can delimit a JSON string.
        self.has_quote |= self.has_fence && memchr::memchr(b'"', bytes).is_some();
    }
}

/// Extra capacity, so that short values cause no reallocation.
pub(super) const SPARE_CAPACITY: usize = 256;

/// Appends `value` to `buffer`. A reallocation also reserves `remaining_len` bytes for the rest of
/// the template, so that a large value is copied only once.
pub(super) fn append_formatted(
    buffer: &mut String,
    value: fmt::Arguments<'_>,
    remaining_len: usize,
) {
    struct Appender<'a> {
        buffer: &'a mut String,
        remaining_len: usize,
    }

    impl Write for Appender<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let required_len = text.len() + self.remaining_len;
            if required_len > self.buffer.capacity() - self.buffer.len() {
                self.buffer.reserve(required_len + SPARE_CAPACITY);
            }
            self.buffer.push_str(text);
            Ok(())
        }
    }

    fmt::write(
        &mut Appender {
            buffer,
            remaining_len,
        },
        value,
    )
    .expect("a formatting trait implementation returned an error");
}
