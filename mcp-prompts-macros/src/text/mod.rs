//! `text!` and `write_text!`: splits a template at its placeholders. The runtime crate escapes the
//! values.

mod dedent;
mod expand;
mod input;
mod template;

use proc_macro2::TokenStream;

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    syn::parse2(input)
        .and_then(|input| expand::expand_input(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
}
