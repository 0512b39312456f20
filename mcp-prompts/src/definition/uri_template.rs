//! The subset of RFC 6570 URI templates that can be matched unambiguously: `{name}` and `{+name}`.

use percent_encoding::percent_decode_str;

use crate::argument::RawArgument;

#[derive(Debug, Default)]
pub(crate) struct UriTemplate {
    /// The literal text before the first variable.
    prefix: String,
    variables: Vec<Variable>,
}

#[derive(Debug)]
struct Variable {
    name: String,
    /// Whether it is written `{+name}`, so that its value may contain `/`, `?` and `#`.
    is_path: bool,
    /// The literal text up to the next variable or the end of the template.
    suffix: String,
}

impl UriTemplate {
    /// Parses `template`, or returns the message of a setup error.
    pub(super) fn parse_template(template: &str) -> Result<Self, String> {
        let format_error = |reason: &str| format!("the URI template {template:?} {reason}");
        let mut parts = template.split('{');
        let prefix = parts.next().unwrap_or_default();
        if !prefix.contains(':') || prefix.contains('}') || template.contains(char::is_whitespace) {
            return Err(format_error(
                "must start with a scheme such as `docs://`, and must not contain whitespace",
            ));
        }
        let mut variables = Vec::<Variable>::new();
        for part in parts {
            let variable = parse_variable(part).map_err(format_error)?;
            if variables.last().is_some_and(|last| last.suffix.is_empty()) {
                return Err(format_error("needs literal text between its variables"));
            }
            if variables.iter().any(|other| other.name == variable.name) {
                return Err(format_error(&format!("repeats {{{}}}", variable.name)));
            }
            variables.push(variable);
        }
        Ok(Self {
            prefix: prefix.into(),
            variables,
        })
    }

    pub(super) fn list_variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name)
    }

    /// Returns whether the template has no variables.
    pub fn is_fixed(&self) -> bool {
        self.variables.is_empty()
    }

    /// Returns the key that orders templates which match the same URI: a fixed URI is greatest,
    /// followed by the template with the most literal text.
    pub fn get_specificity(&self) -> (bool, usize) {
        let suffix_lengths = self.variables.iter().map(|variable| variable.suffix.len());
        let literal_length = self.prefix.len() + suffix_lengths.sum::<usize>();
        (self.is_fixed(), literal_length)
    }

    /// Returns the percent-decoded value of each variable, if `uri` matches. A variable ends at
    /// the first occurrence of its suffix, except that the last suffix must end the URI.
    pub(super) fn match_uri<'a>(&'a self, uri: &'a str) -> Option<Vec<RawArgument<'a>>> {
        let mut remainder = uri.strip_prefix(&self.prefix)?;
        let mut values = Vec::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let encoded;
            (encoded, remainder) = if index + 1 == self.variables.len() {
                (remainder.strip_suffix(&variable.suffix)?, "")
            } else {
                remainder.split_once(&variable.suffix)?
            };
            if encoded.is_empty() || !variable.is_path && encoded.contains(['/', '?', '#']) {
                return None;
            }
            let value = percent_decode_str(encoded).decode_utf8().ok()?;
            values.push(RawArgument::new(&*variable.name, value));
        }
        remainder.is_empty().then_some(values)
    }
}

/// Parses the text between one `{` and the next, such as `+path}.md`.
fn parse_variable(text: &str) -> Result<Variable, &'static str> {
    let (expression, suffix) = text.split_once('}').ok_or("has an unclosed `{`")?;
    let name = expression.strip_prefix('+').unwrap_or(expression);
    let is_valid_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    if name.is_empty() || !name.bytes().all(is_valid_byte) || suffix.contains('}') {
        return Err("may only have variables of the forms `{name}` and `{+name}`");
    }
    Ok(Variable {
        name: name.into(),
        is_path: expression.starts_with('+'),
        suffix: suffix.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the matched values, joined by `|`.
    fn match_values(template: &str, uri: &str) -> Option<String> {
        let template = UriTemplate::parse_template(template).unwrap();
        let values = template.match_uri(uri)?;
        Some(Vec::from_iter(values.iter().map(RawArgument::get_text)).join("|"))
    }

    #[test]
    fn invalid_templates_report_the_cause() {
        for (template, expected) in [
            ("{scheme}://a", "must start with a scheme"),
            ("a://b c", "whitespace"),
            ("a://{b", "unclosed"),
            ("a://{}", "forms"),
            ("a://{?query}", "forms"),
            ("a://{b}}", "forms"),
            ("a://{b}{c}", "between its variables"),
            ("a://{b}/{+b}", "repeats {b}"),
        ] {
            let message = UriTemplate::parse_template(template).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }

    #[test]
    fn variables_end_at_their_suffix_and_are_decoded() {
        for (template, uri, expected) in [
            ("a://b", "a://b", Some("")),
            ("a://b", "a://bc", None),
            ("a://{b}-{c}", "a://1-2-3", Some("1|2-3")),
            ("a://{b}.md", "a://1.md.md", Some("1.md")),
            ("a://{+b}", "a://1/2?3", Some("1/2?3")),
            ("a://{b}", "a://%C3%A9%2F", Some("é/")),
            ("a://{b}", "a://1/2", None),
            ("a://{b}", "a://1#2", None),
            ("a://{b}", "a://%FF", None),
            ("a://{b}", "a://", None),
        ] {
            assert_eq!(match_values(template, uri).as_deref(), expected, "{uri}");
        }
    }

    #[test]
    fn fixed_uri_outranks_templates_with_more_literal_text() {
        let keys = ["a://{+b}", "a://long/{b}", "a://b"].map(|template| {
            UriTemplate::parse_template(template)
                .unwrap()
                .get_specificity()
        });
        assert!(keys[0] < keys[1] && keys[1] < keys[2]);
    }
}
