//! Classifies the expression of `#[arg(default = ..)]`.

use quote::quote;
use syn::{Expr, ExprLit, ExprUnary, Lit, UnOp};

use crate::options::strip_groups;

pub(crate) enum DefaultValue<'a> {
    /// A literal, as the text that a user would type. The runtime parses it like any other input.
    Literal(String),
    /// A Rust value that is the same for every request, so that descriptions can show it.
    Constant(&'a Expr),
    /// A Rust value that may differ between requests.
    Computed(&'a Expr),
}

impl<'a> DefaultValue<'a> {
    pub fn new(expr: &'a Expr) -> Self {
        match format_literal(expr) {
            Some(text) => Self::Literal(text),
            None if is_constant(expr) => Self::Constant(expr),
            None => Self::Computed(expr),
        }
    }
}

/// Returns the text that a user would type for `expr`, if it is a literal.
pub(crate) fn format_literal(expr: &Expr) -> Option<String> {
    match strip_groups(expr) {
        Expr::Lit(ExprLit { lit, .. }) => match lit {
            Lit::Str(text) => Some(text.value()),
            Lit::Char(character) => Some(character.value().into()),
            Lit::Int(number) => Some(number.base10_digits().into()),
            Lit::Float(number) => Some(number.base10_digits().into()),
            Lit::Bool(boolean) => Some(boolean.value.to_string()),
            _ => None,
        },
        Expr::Unary(ExprUnary {
            op: UnOp::Neg(_),
            expr,
            ..
        }) => Some(format!("-{}", format_literal(expr)?)),
        _ => None,
    }
}

/// Returns whether `expr` certainly has the same value for every request.
fn is_constant(expr: &Expr) -> bool {
    match strip_groups(expr) {
        Expr::Path(_) | Expr::Lit(_) => true,
        Expr::Unary(unary) => is_constant(&unary.expr),
        Expr::Paren(paren) => is_constant(&paren.expr),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Array(array) => array.elems.iter().all(is_constant),
        Expr::Call(call) => {
            matches!(&*call.func, Expr::Path(function) if function.path.is_ident("Some"))
                && call.args.iter().all(is_constant)
        }
        Expr::Macro(call) if call.mac.path.is_ident("vec") => {
            let elements = &call.mac.tokens;
            syn::parse2(quote!([#elements])).is_ok_and(|array| is_constant(&array))
        }
        _ => false,
    }
}
