//! Parses `format!`'s placeholder syntax.

/// A template split at its placeholders. There is one more literal than there are placeholders.
pub(super) struct Template<'a> {
    pub literals: Vec<String>,
    pub placeholders: Vec<Placeholder<'a>>,
}

pub(super) struct Placeholder<'a> {
    /// The placeholder and its line number, for errors: a span cannot point into a literal.
    pub description: String,
    pub value: Reference<'a>,
    pub format: Format<'a>,
}

/// The text after the `:` of a placeholder.
#[derive(Debug, PartialEq)]
pub(super) enum Format<'a> {
    /// There is no `:`.
    Default,
    /// `:json` or `:#json`.
    Json { is_pretty: bool },
    /// A format specification of `std::fmt`.
    Spec(Vec<SpecPart<'a>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reference<'a> {
    Index(usize),
    Name(&'a str),
}

#[derive(Debug, PartialEq)]
pub(super) enum SpecPart<'a> {
    Verbatim(&'a str),
    /// A width or precision that an argument supplies.
    Count(Reference<'a>),
}

const FORMAT_TRAITS: [&str; 11] = ["", "?", "x?", "X?", "x", "X", "o", "b", "e", "E", "p"];

pub(super) fn parse_template(source: &str) -> Result<Template<'_>, String> {
    let mut parser = Parser {
        remaining: source,
        next_index: 0,
    };
    let mut literals = Vec::new();
    let mut placeholders = Vec::new();
    let mut literal = String::new();
    loop {
        literal.push_str(parser.take_while(|c| c != '{' && c != '}'));
        if parser.remaining.is_empty() {
            literals.push(literal);
            return Ok(Template {
                literals,
                placeholders,
            });
        }
        if parser.consume_prefix("{{") {
            literal.push('{');
            continue;
        }
        if parser.consume_prefix("}}") {
            literal.push('}');
            continue;
        }

        let from_brace = parser.remaining;
        let line = source[..source.len() - from_brace.len()]
            .matches('\n')
            .count()
            + 1;
        if !parser.consume_prefix("{") {
            return Err(format!(
                "unmatched `}}` on line {line} of the template: write `}}}}` for a literal brace"
            ));
        }
        let description = format!(
            "`{}` on line {line} of the template",
            extract_placeholder(from_brace)
        );
        let (value, format) = parser
            .parse_placeholder()
            .map_err(|suggestion| format!("invalid placeholder {description}: {suggestion}"))?;
        literals.push(std::mem::take(&mut literal));
        placeholders.push(Placeholder {
            description,
            value,
            format,
        });
    }
}

fn extract_placeholder(from_brace: &str) -> &str {
    let line = from_brace.lines().next().unwrap_or_default();
    line.find('}').map_or(line, |end| &line[..=end])
}

struct Parser<'a> {
    remaining: &'a str,
    /// The argument that the next `{}` or `.*` takes.
    next_index: usize,
}

impl<'a> Parser<'a> {
    /// Parses from after the `{` through the `}`. An error is a suggestion for the user.
    fn parse_placeholder(&mut self) -> Result<(Reference<'a>, Format<'a>), &'static str> {
        let value = self.parse_reference();
        if matches!(value, Some(Reference::Name("r"))) && self.remaining.starts_with('#') {
            return Err("remove the `r#`");
        }
        if value.is_some() && self.remaining.starts_with(['.', '(', '[']) {
            return Err(
                "pass the expression as an argument, as in `text!(\"{name}\", name = user.name)`",
            );
        }
        self.take_while(char::is_whitespace);
        let format = if self.consume_prefix(":") {
            self.parse_format()?
        } else {
            Format::Default
        };
        self.take_while(char::is_whitespace);
        if !self.consume_prefix("}") {
            return Err("write `{name}` for a value, or `{{` and `}}` for literal braces");
        }
        // `.*` takes its argument before the value does.
        Ok((value.unwrap_or_else(|| self.take_next_argument()), format))
    }

    fn parse_format(&mut self) -> Result<Format<'a>, &'static str> {
        for (suffix, is_pretty) in [("json", false), ("#json", true)] {
            // In `{x:json$}`, `json` is the name of a width.
            if let Some(tail) = self.remaining.strip_prefix(suffix)
                && tail.trim_start().starts_with('}')
            {
                self.remaining = tail;
                return Ok(Format::Json { is_pretty });
            }
        }
        self.parse_spec().map(Format::Spec)
    }

    fn parse_spec(&mut self) -> Result<Vec<SpecPart<'a>>, &'static str> {
        let start = self.remaining;
        let is_alignment = |c| matches!(c, '<' | '^' | '>');
        let mut after_fill = start.chars();
        after_fill.next();
        self.remaining = after_fill
            .as_str()
            .strip_prefix(is_alignment)
            .or_else(|| start.strip_prefix(is_alignment))
            .unwrap_or(start);
        if !self.consume_prefix("+") {
            self.consume_prefix("-");
        }
        self.consume_prefix("#");
        if !self.remaining.starts_with("0$") {
            self.consume_prefix("0");
        }

        let mut parts = vec![
            SpecPart::Verbatim(&start[..start.len() - self.remaining.len()]),
            self.parse_count(),
        ];
        if self.consume_prefix(".") {
            parts.push(SpecPart::Verbatim("."));
            parts.push(if self.consume_prefix("*") {
                SpecPart::Count(self.take_next_argument())
            } else {
                self.parse_count()
            });
        }
        let format_trait = self.take_while(|c| c.is_alphanumeric() || c == '?');
        if !FORMAT_TRAITS.contains(&format_trait) {
            return Err(
                "end the format with `?`, `x`, `X`, `o`, `b`, `e`, `E`, `p`, `json` or nothing",
            );
        }
        parts.push(SpecPart::Verbatim(format_trait));
        Ok(parts)
    }

    fn parse_count(&mut self) -> SpecPart<'a> {
        let start = self.remaining;
        match self.parse_reference() {
            Some(reference) if self.consume_prefix("$") => SpecPart::Count(reference),
            _ => {
                self.remaining = start;
                SpecPart::Verbatim(self.take_while(|c| c.is_ascii_digit()))
            }
        }
    }

    fn parse_reference(&mut self) -> Option<Reference<'a>> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        if !digits.is_empty() {
            // A number too large to parse is reported like any other index without an argument.
            return Some(Reference::Index(digits.parse().unwrap_or(usize::MAX)));
        }
        let start = self.remaining;
        let name = self.take_while(|c| {
            c.is_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace())
        });
        if name.is_empty() || name == "_" {
            self.remaining = start;
            return None;
        }
        Some(Reference::Name(name))
    }

    fn take_next_argument(&mut self) -> Reference<'a> {
        self.next_index += 1;
        Reference::Index(self.next_index - 1)
    }

    fn consume_prefix(&mut self, prefix: &str) -> bool {
        self.remaining
            .strip_prefix(prefix)
            .map(|remaining| self.remaining = remaining)
            .is_some()
    }

    fn take_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let (taken, remaining) = self.remaining.split_at(
            self.remaining
                .find(|c| !predicate(c))
                .unwrap_or(self.remaining.len()),
        );
        self.remaining = remaining;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_literals_and_numbers_implicit_arguments() {
        let template = parse_template("{{a{}}}{name}{:.*}").unwrap();
        assert_eq!(template.literals, ["{a", "}", "", ""]);
        let values = template
            .placeholders
            .iter()
            .map(|placeholder| placeholder.value);
        let expected = [
            Reference::Index(0),
            Reference::Name("name"),
            Reference::Index(2),
        ];
        assert_eq!(Vec::from_iter(values), expected);
    }

    #[test]
    fn json_is_a_format_unless_it_names_a_width() {
        let placeholders = parse_template("{:json}{a:#json }{a:json$}")
            .unwrap()
            .placeholders;
        assert_eq!(placeholders[0].format, Format::Json { is_pretty: false });
        assert_eq!(placeholders[1].format, Format::Json { is_pretty: true });
        let width = SpecPart::Count(Reference::Name("json"));
        assert!(matches!(&placeholders[2].format, Format::Spec(parts) if parts.contains(&width)));
    }

    #[test]
    fn errors_name_the_line_and_a_correction() {
        for (source, expected) in [
            ("a\n}", "unmatched `}` on line 2"),
            ("{a.b}", "pass the expression as an argument"),
            ("{a:yaml}", "`json` or nothing"),
            ("{r#type}", "remove the `r#`"),
        ] {
            let message = parse_template(source).err().unwrap();
            assert!(message.contains(expected), "{message}");
        }
    }
}
