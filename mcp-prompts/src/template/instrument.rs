//! Wraps expressions of a template in calls to hidden functions, for what minijinja has no hook:
//!
//! - charging steps for the operands of subscripts and comparisons;
//! - printing a `number` argument with its original digits;
//! - marking a printed value that the template has already indented.
//!
//! No line break is inserted, so line numbers in errors are unchanged.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use minijinja::machinery::Token;

use super::budget::{COMPARE_FUNCTION, SUBSCRIPT_FUNCTION};
use super::check::tokens::{Tag, get_string_literal, is_literal, iter_tags};
use super::engine::INDENTED_FUNCTION;
use super::number::{DIGITS_FUNCTION, format_digits_variable};

/// An index into a string takes time proportional to the index, which up to this is negligible.
const MAX_FREE_INDEX: u64 = 1024;

/// Text to insert before and after a range of tokens.
struct Wrapper {
    tokens: Range<usize>,
    prefix: String,
    suffix: String,
}

impl Wrapper {
    /// Passes the tokens to `function` as its first argument; `suffix` ends the call.
    fn new(tokens: Range<usize>, function: &str, suffix: &str) -> Self {
        Self {
            tokens,
            prefix: format!(" {function}("),
            suffix: suffix.into(),
        }
    }

    fn with_digits(tokens: Range<usize>, argument: &str) -> Self {
        Self::new(
            tokens,
            DIGITS_FUNCTION,
            &format!(", {})", format_digits_variable(argument)),
        )
    }
}

/// Instruments the body and the partials of one prompt, which share their variables.
pub(super) struct Instrumenter {
    /// Maps each variable that may hold a `number` argument unchanged to that argument's name.
    number_variables: HashMap<String, String>,
    /// The variables that are assigned indented text.
    indented_variables: HashSet<String>,
}

impl Instrumenter {
    pub fn new<'a>(number_arguments: impl Iterator<Item = &'a str>) -> Self {
        Self {
            number_variables: number_arguments
                .map(|name| (name.into(), name.into()))
                .collect(),
            indented_variables: HashSet::new(),
        }
    }

    /// Returns the instrumented source, or `None` if `source` needs no change. `source` must be a
    /// valid template.
    pub fn instrument_source(&mut self, source: &str) -> Option<String> {
        let mut output = String::new();
        let mut copied_len = 0;
        for tag in iter_tags(source) {
            let mut wrappers = Vec::new();
            wrap_scanned_operands(&tag, &mut wrappers);
            self.wrap_converted_numbers(&tag, &mut wrappers);
            match tag.get_statement() {
                None => self.wrap_printed_expression(&tag, &mut wrappers),
                Some("set" | "with") => self.record_assignments(&tag),
                Some(_) => {}
            }

            // Of two wrappers around the same tokens, the later one is the outer one.
            wrappers.sort_by_key(|wrapper| wrapper.tokens.len());
            let mut insertions = Vec::new();
            for (
                index,
                Wrapper {
                    tokens,
                    prefix,
                    suffix,
                },
            ) in wrappers.iter().enumerate()
            {
                let start = tag.spans[tokens.start].start_offset as usize;
                let end = tag.spans[tokens.end - 1].end_offset as usize;
                insertions.push((start, Some(Reverse(index)), prefix));
                insertions.push((end, None, suffix));
            }
            insertions.sort_by_key(|&(offset, prefix_order, _)| (offset, prefix_order));
            for (offset, _, text) in insertions {
                output.push_str(&source[copied_len..offset]);
                output.push_str(text);
                copied_len = offset;
            }
        }
        (!output.is_empty()).then(|| output + &source[copied_len..])
    }

    /// Handles `number ~ text`, `number | string` and `number | tojson`.
    fn wrap_converted_numbers(&self, tag: &Tag<'_>, wrappers: &mut Vec<Wrapper>) {
        use Token::{Ident, ParenOpen, Pipe, Tilde};

        for index in 1..tag.tokens.len() {
            let Some((name, argument)) = self.get_number_variable(tag, index) else {
                continue;
            };
            let previous = &tag.tokens[index - 1];
            // The variable is negated, or is the argument of a test as in `is eq number`.
            if matches!(previous, Token::Minus)
                || matches!(
                    tag.tokens[..index],
                    [.., Ident("is"), _] | [.., Ident("is"), Ident("not"), _]
                )
            {
                continue;
            }
            let is_converted = match &tag.tokens[index + 1..] {
                [Pipe, Ident("tojson"), ParenOpen, ..] => false,
                [Pipe, Ident("tojson"), ..] => {
                    let digits = format_digits_variable(argument);
                    wrappers.push(Wrapper {
                        tokens: index..index + 3,
                        prefix: format!(" {DIGITS_FUNCTION}({name}, {digits}, "),
                        suffix: ")".into(),
                    });
                    false
                }
                [Pipe, Ident("string"), ..] => true,
                [Tilde, ..] => !is_arithmetic(previous),
                [
                    Pipe | Token::Dot | Token::BracketOpen | ParenOpen | Ident("is"),
                    ..,
                ] => false,
                following => {
                    matches!(previous, Tilde) && !following.first().is_some_and(is_arithmetic)
                }
            };
            if is_converted {
                wrappers.push(Wrapper::with_digits(index..index + 1, argument));
            }
        }
    }

    fn wrap_printed_expression(&self, tag: &Tag<'_>, wrappers: &mut Vec<Wrapper>) {
        let expression = 1..tag.tokens.len();
        for branch in list_branches(tag, expression.clone()) {
            for argument in self.list_unchanged_numbers(tag, branch.clone()) {
                wrappers.push(Wrapper::with_digits(branch.clone(), argument));
            }
        }
        if self.is_indented(tag, expression.clone()) {
            wrappers.push(Wrapper::new(expression, INDENTED_FUNCTION, ")"));
        }
    }

    fn record_assignments(&mut self, tag: &Tag<'_>) {
        for assignment in
            tag.split_range(2..tag.tokens.len(), |token| matches!(token, Token::Comma))
        {
            let [Token::Ident(name), Token::Assign, ..] = tag.tokens[assignment.clone()] else {
                continue;
            };
            let expression = assignment.start + 2..assignment.end;
            if self.is_indented(tag, expression.clone()) {
                self.indented_variables.insert(name.into());
            }
            let argument = list_branches(tag, expression)
                .into_iter()
                .flat_map(|branch| self.list_unchanged_numbers(tag, branch))
                .next();
            if let Some(argument) = argument.map(str::to_owned) {
                self.number_variables.entry(name.into()).or_insert(argument);
            }
        }
    }

    /// Returns the names of the variable at `index` and of the `number` argument that it holds.
    fn get_number_variable(&self, tag: &Tag<'_>, index: usize) -> Option<(&str, &str)> {
        let (name, argument) = self
            .number_variables
            .get_key_value(tag.get_variable(index)?)?;
        Some((name, argument))
    }

    /// Lists the `number` arguments that `expression` can evaluate to without computing anything.
    fn list_unchanged_numbers(&self, tag: &Tag<'_>, expression: Range<usize>) -> Vec<&str> {
        let computes_value = expression.clone().any(|index| match &tag.tokens[index..] {
            [Token::Pipe, Token::Ident("default" | "d" | "safe"), ..] => false,
            [
                Token::Pipe | Token::Tilde | Token::BracketOpen | Token::Comma,
                ..,
            ] => true,
            following => following.first().is_some_and(is_arithmetic),
        });
        if computes_value {
            return Vec::new();
        }
        let variables = expression.filter_map(|index| self.get_number_variable(tag, index));
        variables.map(|(_, argument)| argument).collect()
    }

    /// Whether `expression` uses `indent`, or adds a line prefix like `replace("\n", "\n> ")`.
    fn is_indented(&self, tag: &Tag<'_>, expression: Range<usize>) -> bool {
        expression.into_iter().any(|index| {
            let has_line_prefix = |text: &str| {
                ["\n ", "\n\t", "\n>"]
                    .iter()
                    .any(|start| text.contains(start))
            };
            let literal = get_string_literal(&tag.tokens[index]);
            matches!(
                tag.tokens[index..],
                [Token::Pipe, Token::Ident("indent"), ..]
            ) || matches!(
                tag.tokens[index..],
                [
                    Token::Ident("map"),
                    Token::ParenOpen,
                    Token::Str("indent"),
                    ..
                ]
            ) || literal.is_some_and(has_line_prefix)
                || tag
                    .get_variable(index)
                    .is_some_and(|name| self.indented_variables.contains(name))
        })
    }
}

fn is_arithmetic(token: &Token<'_>) -> bool {
    use Token::{Div, FloorDiv, Minus, Mod, Mul, Plus, Pow};
    matches!(token, Plus | Minus | Mul | Div | FloorDiv | Mod | Pow)
}

/// Lists the ranges of `a` and `b` in `a if condition else b`, or else the whole `expression`.
fn list_branches(tag: &Tag<'_>, expression: Range<usize>) -> Vec<Range<usize>> {
    let alternatives = tag.split_range(expression, |token| matches!(token, Token::Ident("else")));
    let remove_condition = |range| {
        tag.split_range(range, |token| matches!(token, Token::Ident("if")))
            .swap_remove(0)
    };
    alternatives.into_iter().map(remove_condition).collect()
}

/// Wraps each subscripted operand and the left operand of each comparison.
///
/// The result of a filter or of `~` is not wrapped: minijinja has already charged for it.
fn wrap_scanned_operands(tag: &Tag<'_>, wrappers: &mut Vec<Wrapper>) {
    use Token::{BracketClose, BracketOpen, Dot, Eq, Gt, Gte, Ident, Int, Lt, Lte, Ne};

    // The first `in` of a `for` tag follows the loop variables and is not an operator.
    let mut first_index = 1;
    if tag.get_statement() == Some("for") {
        first_index += tag
            .tokens
            .iter()
            .position(|token| matches!(token, Ident("in")))
            .unwrap_or(0);
    }
    for index in first_index..tag.tokens.len() {
        let function = match &tag.tokens[index..] {
            [BracketOpen, Int(..=MAX_FREE_INDEX), BracketClose, ..]
            | [Dot, Int(..=MAX_FREE_INDEX), ..] => continue,
            [BracketOpen, ..] | [Dot, Int(_), ..] => SUBSCRIPT_FUNCTION,
            // A comparison with a literal reads at most the length of the literal.
            [Eq | Ne | Lt | Lte | Gt | Gte | Ident("in"), right, ..]
            | [Ident("not"), Ident("in"), right, ..]
                if !is_literal(right) =>
            {
                COMPARE_FUNCTION
            }
            _ => continue,
        };
        if let Some(start) = tag.find_operand_start(index)
            && (function == SUBSCRIPT_FUNCTION || !is_literal(&tag.tokens[start]))
        {
            wrappers.push(Wrapper::new(start..index, function, ")[0]"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Instruments `source` with the `number` argument `n`, and shortens the result.
    fn instrument_source(source: &str) -> String {
        let output = Instrumenter::new(["n"].into_iter()).instrument_source(source);
        output
            .as_deref()
            .unwrap_or(source)
            .replace("__mcp_", "")
            .replace(' ', "")
    }

    #[test]
    fn wraps_operands_of_subscripts_and_comparisons() {
        for (source, expected) in [
            (
                "{{ a[i][1:] == b }}",
                "{{compare(subscript(subscript(a)[0][i])[0][1:])[0]==b}}",
            ),
            (
                "{% for a, b in c if a not in b %}",
                "{%fora,bincifcompare(a)[0]notinb%}",
            ),
            ("{% if [a][0] == 'b' %}", "{%if[a][0]=='b'%}"),
            ("{{ a | first == b }}", "{{a|first==b}}"),
        ] {
            assert_eq!(instrument_source(source), expected);
        }
    }

    #[test]
    fn wraps_numbers_only_where_they_are_printed_unchanged() {
        for (source, expected) in [
            ("{{ n if n else 1 }}", "{{digits(n,digits_n)ifnelse1}}"),
            ("{{ n ~ n * 2 }}", "{{digits(n,digits_n)~n*2}}"),
            ("{% set m = n %}{{ m }}", "{%setm=n%}{{digits(m,digits_n)}}"),
            ("{{ n | tojson }}", "{{digits(n,digits_n,n|tojson)}}"),
            (
                "{{ n | round }}{{ -n }}{{ a.n }}",
                "{{n|round}}{{-n}}{{a.n}}",
            ),
        ] {
            assert_eq!(instrument_source(source), expected);
        }
    }

    #[test]
    fn marks_indented_values() {
        let source = "{% set b = a | indent %}{{ a }}{{- b -}}";
        assert_eq!(
            instrument_source(source),
            "{%setb=a|indent%}{{a}}{{-indented(b)-}}"
        );
    }
}
