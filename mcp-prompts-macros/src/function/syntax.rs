//! Parses the annotated function, and prepares it to be emitted again.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, FnArg, Signature, Type, Visibility, parse_quote};

/// A function whose body is not parsed, so that rustc itself reports syntax errors in it.
pub(super) struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    body: TokenTree,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: input.parse()?,
        })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            visibility,
            signature,
            body,
        } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature #body));
    }
}

/// Removes `#[arg]` attributes and doc comments from the parameters, where rustc rejects them.
pub(crate) fn strip_helper_attributes(attributes: &mut Vec<Attribute>, signature: &mut Signature) {
    let mut takes_by_value = false;
    for input in &mut signature.inputs {
        let parameter_attributes = match input {
            FnArg::Receiver(receiver) => &mut receiver.attrs,
            FnArg::Typed(parameter) => {
                takes_by_value |= !matches!(*parameter.ty, Type::Reference(_));
                &mut parameter.attrs
            }
        };
        parameter_attributes.retain(|attribute| {
            !attribute.path().is_ident("arg") && !attribute.path().is_ident("doc")
        });
    }
    // `State` and parsed arguments are always passed by value, so the author cannot fix this lint.
    if takes_by_value && signature.asyncness.is_none() {
        attributes.push(parse_quote!(#[allow(clippy::needless_pass_by_value)]));
    }
}
