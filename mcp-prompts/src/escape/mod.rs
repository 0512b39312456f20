//! Keeps untrusted values inside their context: the code fence, code span, JSON string, element or
//! attribute that encloses them in a template.
//!
//! The template and its values are first concatenated unchanged into a [`draft`]. Each escaping
//! pass then parses only the template's bytes, so a value can neither hide nor forge a delimiter,
//! and reports its edits to a [`rewriter`]. Most drafts need no edit and are never copied.

mod absent_lines;
mod code_span;
mod container;
mod draft;
mod element;
mod fence;
mod fence_line;
mod fence_parser;
mod interpolation;
mod json;
mod rewriter;
mod tag;
mod text;
mod text_macro;
mod unclosed_fence;

pub use text::Text;
pub use text_macro::render_text;
