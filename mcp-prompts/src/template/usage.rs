//! Finds the variables whose values a template inspects.
//!
//! Some hosts insert the user's input after the server has responded, so the template is rendered
//! with a marker in place of the value. That gives the right text only if the template prints the
//! value or tests its presence. A comparison or a length would describe the marker.

use std::collections::HashSet;
use std::ops::Range;

use minijinja::machinery::Token;

use super::check::tokens::{Tag, is_literal, iter_tags};

/// Adds to `names` each variable that `template` does more with than print or test for presence.
pub(super) fn collect_inspected_variables(template: &str, names: &mut HashSet<String>) {
    for tag in iter_tags(template) {
        match tag.get_statement() {
            None => collect_from_expression(&tag, 1, names),
            Some("if" | "elif") => collect_from_expression(&tag, 2, names),
            Some(_) => collect_variables(&tag, 2..tag.tokens.len(), names),
        }
    }
}

fn collect_from_expression(tag: &Tag<'_>, start: usize, names: &mut HashSet<String>) {
    let is_keyword =
        |token: &Token<'_>| matches!(token, Token::Ident("and" | "or" | "if" | "else"));
    for operand in tag.split_range(start..tag.tokens.len(), is_keyword) {
        let terms = tag.split_range(operand.clone(), |token| matches!(token, Token::Tilde));
        if !terms.into_iter().all(|term| is_pass_through(tag, term)) {
            collect_variables(tag, operand, names);
        }
    }
}

/// Returns whether `term` is a literal, a presence test, or a variable whose filters keep its text.
fn is_pass_through(tag: &Tag<'_>, term: Range<usize>) -> bool {
    use Token::{Ident, ParenClose, ParenOpen};

    let stages = tag.split_range(term, |token| matches!(token, Token::Pipe));
    let mut stages = stages.into_iter().map(|stage| &tag.tokens[stage]);
    let is_plain_value = match stages.next().unwrap_or_default() {
        [Ident(_)]
        | [Ident("not"), Ident(_)]
        | [Ident(_), Ident("is"), Ident("defined")]
        | [Ident(_), Ident("is"), Ident("not"), Ident("defined")] => true,
        tokens => tokens.iter().all(is_literal),
    };
    is_plain_value
        && stages.all(|filter| {
            matches!(
                filter,
                [Ident("trim" | "indent" | "safe" | "string" | "tojson")]
                    | [Ident("default" | "d" | "indent"), ParenOpen, _, ParenClose]
            )
        })
}

fn collect_variables(tag: &Tag<'_>, range: Range<usize>, names: &mut HashSet<String>) {
    names.extend(range.filter_map(|index| tag.get_variable(index).map(String::from)));
}
