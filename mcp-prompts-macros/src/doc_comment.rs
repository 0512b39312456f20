//! Derives descriptions from doc comments.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Expr, ExprLit, Lit, Path};

use crate::options::{filter_attributes, strip_groups};

/// Returns an expression for the first paragraph of the doc comment, if there is one.
pub(crate) fn expand_description(
    attributes: &[Attribute],
    crate_path: &Path,
) -> Option<TokenStream> {
    let values = filter_attributes(attributes, "doc")
        .filter_map(|attribute| attribute.meta.require_name_value().ok())
        .map(|pair| strip_groups(&pair.value));
    let values = Vec::from_iter(values);
    let texts: Option<Vec<_>> = values.iter().copied().map(get_string_literal).collect();
    let Some(texts) = texts else {
        // The text of `#[doc = concat!(..)]` is not known while this macro runs.
        let text = quote!(::core::concat!(#(#values, "\n"),*));
        return Some(quote!(&#crate_path::__private::extract_first_paragraph(#text)));
    };
    let paragraph = extract_first_paragraph(&texts);
    (!paragraph.is_empty()).then(|| paragraph.into_token_stream())
}

fn get_string_literal(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit {
            lit: Lit::Str(literal),
            ..
        }) => Some(literal.value()),
        _ => None,
    }
}

/// Joins the lines of the first paragraph, given the text of each `doc` attribute. This repeats
/// the runtime's function of the same name, and also removes the `*` margin of a block comment.
pub(crate) fn extract_first_paragraph(texts: &[String]) -> String {
    let lines = texts.iter().flat_map(|text| {
        let is_block_comment = text.contains('\n');
        text.split('\n')
            .map(move |line| match line.trim().strip_prefix('*') {
                Some(content) if is_block_comment => content.trim(),
                _ => line.trim(),
            })
    });
    let paragraph = lines
        .skip_while(|line| line.is_empty())
        .take_while(|line| !line.is_empty());
    Vec::from_iter(paragraph).join(" ")
}
