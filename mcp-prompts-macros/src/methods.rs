//! `#[prompts]`.

use darling::{Error, Result};
use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, ImplItem, ImplItemFn, ItemImpl, Meta, Path, Token, parse_quote};

use crate::diagnostics::{create_error_on, reject_item};
use crate::function::{Definition, DefinitionKind, get_receiver_variable, strip_helper_attributes};
use crate::options::{CrateOption, filter_attributes, get_default_crate_path, parse_options};

/// `#[prompt(options)]` or `#[cfg_attr(condition, prompt(options))]` on a method.
struct PromptAttribute {
    options: TokenStream,
    condition: Option<Meta>,
}

pub(crate) fn expand_impl_block(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut block = match syn::parse2::<ItemImpl>(item.clone()) {
        Ok(block) => block,
        Err(error) => return reject_item(&item, "`#[prompts]` requires an `impl` block", &error),
    };
    let mut errors = Error::accumulator();
    let options = errors.handle(parse_options::<CrateOption>(options));
    let crate_path = options.map_or_else(get_default_crate_path, |options| options.crate_path);
    let mut prompts = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && let Some(attribute) = take_prompt_attribute(&mut method.attrs)
        {
            prompts.extend(errors.handle(expand_method(method, attribute, &crate_path)));
        }
    }
    if let Some((trait_path, _)) = &block.trait_ {
        let message = "`#[prompts]` cannot be used on a trait impl; use an inherent impl";
        errors.push(create_error_on(trait_path, message));
    }
    let errors = errors.finish().err().map(Error::write_errors);
    if errors.is_some() {
        prompts.clear();
        let allow_unused = parse_quote!(#[allow(dead_code, unused_variables)]);
        block.attrs.push(allow_unused);
    }

    let receiver = get_receiver_variable();
    let self_type = &block.self_ty;
    let (impl_generics, _, where_clause) = block.generics.split_for_impl();
    let cfg_attributes = filter_attributes(&block.attrs, "cfg");
    quote! {
        #block

        #(#cfg_attributes)*
        impl #impl_generics #self_type #where_clause {
            /// Returns the `#[prompt]` methods of this value, to add to a server.
            pub fn prompts(
                #receiver: impl ::core::convert::Into<::std::sync::Arc<Self>>
            ) -> ::std::vec::Vec<#crate_path::Prompt>
            where
                Self: ::core::marker::Send + ::core::marker::Sync + 'static,
            {
                #[allow(unused_variables)]
                let #receiver: ::std::sync::Arc<Self> = #receiver.into();
                ::std::vec::Vec::from([#(#prompts),*])
            }
        }
        #errors
    }
}

/// Returns the array element that builds the method's prompt, under the method's `cfg` conditions.
fn expand_method(
    method: &mut ImplItemFn,
    attribute: PromptAttribute,
    crate_path: &Path,
) -> Result<TokenStream> {
    let definition = Definition::new(
        DefinitionKind::Prompt,
        attribute.options,
        &method.attrs,
        &method.sig,
        Some(crate_path),
    );
    strip_helper_attributes(&mut method.attrs, &mut method.sig);
    let prompt = definition?.expand_builder();
    let cfg_attributes = filter_attributes(&method.attrs, "cfg");
    let condition = attribute.condition.iter();
    Ok(quote!(#(#cfg_attributes)* #(#[cfg(#condition)])* #prompt))
}

/// Removes and returns the first `#[prompt]` attribute.
fn take_prompt_attribute(attributes: &mut Vec<Attribute>) -> Option<PromptAttribute> {
    let (index, parsed) = attributes
        .iter()
        .enumerate()
        .find_map(|(index, attribute)| Some((index, parse_prompt_attribute(attribute)?)))?;
    attributes.remove(index);
    Some(parsed)
}

/// rustc does not evaluate `cfg_attr` on the items inside the input of an attribute macro.
fn parse_prompt_attribute(attribute: &Attribute) -> Option<PromptAttribute> {
    let (meta, condition) = if attribute.path().is_ident("cfg_attr") {
        let parts = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        let [condition, meta] = Vec::from_iter(parts.ok()?).try_into().ok()?;
        (meta, Some(condition))
    } else {
        (attribute.meta.clone(), None)
    };
    if meta.path().segments.last()?.ident != "prompt" {
        return None;
    }
    let options = match meta {
        Meta::List(list) => list.tokens,
        _ => TokenStream::new(),
    };
    Some(PromptAttribute { options, condition })
}
