//! Removes the lines of a `text!` template that have only absent values, such as `None`.

use super::interpolation::TextValue;
use super::text::Text;

enum Segment<'a> {
    Literal(&'a str),
    Value(TextValue<'a>),
}

/// One line of the template, without its line break.
#[derive(Default)]
struct Line<'a> {
    segments: Vec<Segment<'a>>,
    /// Whether the line has anything but whitespace and absent values.
    has_content: bool,
    has_absent_value: bool,
}

/// Appends `literals` interleaved with `values`. A removed line leaves neither two adjacent blank
/// lines nor a blank line at the start or end.
#[cold]
pub(super) fn write_without_absent_lines(
    text: &mut Text,
    literals: &[&str],
    values: &[TextValue<'_>],
) {
    let mut lines = split_lines(literals, values);
    lines[0].has_content |= !text.is_at_line_start();

    let mut kept_lines = Vec::<Line<'_>>::new();
    let mut follows_removed_line = false;
    for line in lines {
        let is_removed = line.has_absent_value && !line.has_content;
        let is_extra_blank = follows_removed_line
            && !line.has_content
            && kept_lines
                .last()
                .is_none_or(|previous| !previous.has_content);
        follows_removed_line = is_removed;
        if !is_removed && !is_extra_blank {
            kept_lines.push(line);
        }
    }
    if follows_removed_line {
        kept_lines.pop_if(|line| !line.has_content);
    }

    for (index, line) in kept_lines.iter().enumerate() {
        text.template(if index == 0 { "" } else { "\n" });
        for segment in &line.segments {
            match segment {
                Segment::Literal(literal) => text.template(literal),
                Segment::Value(value) => text.value(value),
            };
        }
    }
}

/// Returns at least one line.
fn split_lines<'a>(literals: &[&'a str], values: &[TextValue<'a>]) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut line = Line::default();
    for (literal_index, literal) in literals.iter().enumerate() {
        for (part_index, part) in literal.split('\n').enumerate() {
            if part_index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            line.has_content |= !part.trim().is_empty();
            line.segments.push(Segment::Literal(part));
        }
        if let Some(&value) = values.get(literal_index) {
            let is_absent = matches!(value, TextValue::Absent);
            line.has_absent_value |= is_absent;
            line.has_content |= !is_absent;
            line.segments.push(Segment::Value(value));
        }
    }
    lines.push(line);
    lines
}
