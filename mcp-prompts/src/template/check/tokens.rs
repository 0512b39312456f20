//! Splits a template into tags, and finds the boundaries of expressions among a tag's tokens.

use std::ops::Range;

use minijinja::machinery::{Span, Token, tokenize};

use super::SYNTAX;

const KEYWORDS: [&str; 7] = ["and", "or", "not", "in", "is", "if", "else"];

/// A `{{ … }}` or `{% … %}` tag, with its opening delimiter but not its closing one.
#[derive(Default)]
pub(crate) struct Tag<'a> {
    pub tokens: Vec<Token<'a>>,
    /// Indexed like `tokens`.
    pub spans: Vec<Span>,
    /// False if a syntax error or the end of the template precedes the closing delimiter.
    pub is_closed: bool,
}

/// Iterates over the tags up to the first lexical error, which the parser reports later.
pub(crate) fn iter_tags(template: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut tokens = tokenize(template, false, SYNTAX.clone())
        .map_while(Result::ok)
        .fuse();
    std::iter::from_fn(move || {
        let mut tag = Tag::default();
        for (token, span) in &mut tokens {
            match token {
                Token::TemplateData(_) => {}
                Token::VariableEnd | Token::BlockEnd => {
                    tag.is_closed = true;
                    break;
                }
                token => {
                    tag.tokens.push(token);
                    tag.spans.push(span);
                }
            }
        }
        (!tag.tokens.is_empty()).then_some(tag)
    })
}

pub(crate) fn get_string_literal<'a>(token: &'a Token<'_>) -> Option<&'a str> {
    match token {
        Token::Str(text) => Some(text),
        Token::String(text) => Some(text),
        _ => None,
    }
}

pub(crate) fn is_literal(token: &Token<'_>) -> bool {
    matches!(
        token,
        Token::Str(_) | Token::String(_) | Token::Int(_) | Token::Int128(_) | Token::Float(_)
    )
}

/// Returns 1 for an opening bracket of any kind, -1 for a closing one, and otherwise 0.
fn get_depth_change(token: &Token<'_>) -> i32 {
    match token {
        Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => 1,
        Token::ParenClose | Token::BracketClose | Token::BraceClose => -1,
        _ => 0,
    }
}

impl<'a> Tag<'a> {
    pub fn get_line(&self) -> usize {
        self.spans[0].start_line.into()
    }

    /// Returns the keyword of a `{% … %}` tag.
    pub fn get_statement(&self) -> Option<&'a str> {
        match self.tokens[..] {
            [Token::BlockStart, Token::Ident(statement), ..] => Some(statement),
            _ => None,
        }
    }

    /// Returns the name at `index` if it is a variable or function, and not a keyword, attribute,
    /// filter or test.
    pub fn get_variable(&self, index: usize) -> Option<&'a str> {
        match self.tokens[..=index] {
            [
                ..,
                Token::BlockStart | Token::Dot | Token::Pipe | Token::Ident("is"),
                _,
            ]
            | [.., Token::Ident("is"), Token::Ident("not"), _] => None,
            [.., Token::Ident(name)] if !KEYWORDS.contains(&name) => Some(name),
            _ => None,
        }
    }

    /// Returns the start of the operand that ends before the token at `end`, if it is a variable,
    /// literal or bracketed expression followed only by attributes, subscripts and calls.
    pub fn find_operand_start(&self, end: usize) -> Option<usize> {
        let last = end.checked_sub(1)?;
        match &self.tokens[..end] {
            [.., Token::Dot, _] => self.find_operand_start(last - 1),
            [.., Token::Ident(_)] => self.get_variable(last).map(|_| last),
            // Adjacent string literals are one string.
            [
                ..,
                Token::Str(_) | Token::String(_),
                Token::Str(_) | Token::String(_),
            ] => self.find_operand_start(last),
            [.., token] if is_literal(token) => Some(last),
            [.., token] if get_depth_change(token) < 0 => {
                let mut depth = 0;
                let opener = (0..end).rfind(|&index| {
                    depth += get_depth_change(&self.tokens[index]);
                    depth == 0
                })?;
                match self.tokens[..=opener] {
                    [.., Token::BraceOpen] => Some(opener),
                    // These are the arguments of a filter or test.
                    [.., Token::Pipe | Token::Ident("is"), _, Token::ParenOpen]
                    | [
                        ..,
                        Token::Ident("is"),
                        Token::Ident("not"),
                        _,
                        Token::ParenOpen,
                    ] => None,
                    _ => self.find_operand_start(opener).or(Some(opener)),
                }
            }
            _ => None,
        }
    }

    /// Splits `range` at the tokens outside brackets for which `is_separator` returns true.
    pub fn split_range(
        &self,
        range: Range<usize>,
        is_separator: impl Fn(&Token<'_>) -> bool,
    ) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        let mut start = range.start;
        let mut depth = 0;
        for index in range.clone() {
            let token = &self.tokens[index];
            depth += get_depth_change(token);
            if depth == 0 && is_separator(token) && !matches!(self.tokens[index - 1], Token::Dot) {
                parts.push(start..index);
                start = index + 1;
            }
        }
        parts.push(start..range.end);
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_operand_at_the_end_of_a_tag() {
        for (expression, expected) in [
            ("1 + a.b[c[0]].0", Some("a.b[c[0]].0")),
            ("not (a or b)", Some("(a or b)")),
            ("a in [1, 2][0]", Some("[1, 2][0]")),
            ("a is eq [1]", Some("[1]")),
            ("-range(3)", Some("range(3)")),
            ("a ~ 'b' 'c'", Some("'b' 'c'")),
            ("a | first", None),
            ("a | join(b)", None),
            ("a is not eq(b)", None),
            ("a is defined", None),
        ] {
            let source = format!("{{{{ {expression} }}}}");
            let tag = iter_tags(&source).next().unwrap();
            let start = tag.find_operand_start(tag.tokens.len());
            let operand = start
                .map(|start| &source[tag.spans[start].start_offset as usize..source.len() - 3]);
            assert_eq!(operand, expected, "{expression}");
        }
    }
}
