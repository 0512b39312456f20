//! Creates compile errors with exact spans.

use std::fmt::Display;

use darling::Error;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

pub(crate) fn create_error_at(span: Span, message: impl Display) -> Error {
    syn::Error::new(span, message).into()
}

/// Creates an error that covers all of `tokens`.
pub(crate) fn create_error_on(tokens: impl ToTokens, message: impl Display) -> Error {
    syn::Error::new_spanned(tokens, message).into()
}

/// Emits an `item` that an attribute macro cannot parse, followed by the error. Keeping the item
/// prevents further errors where it is used.
pub(crate) fn reject_item(
    item: &TokenStream,
    requirement: &str,
    cause: &syn::Error,
) -> TokenStream {
    let error = create_error_at(cause.span(), format!("{requirement}: {cause}")).write_errors();
    quote!(#item #error)
}

/// Returns the body of a function that is generated despite an error, so that code which uses the
/// function does not fail too.
pub(crate) fn create_placeholder_body() -> TokenStream {
    quote!(::core::unreachable!())
}
