//! `#[prompt]` and `#[resource]`. After an error they still emit the function and its const, so
//! that one mistake causes one error.

mod definition;
mod signature;
mod syntax;

use darling::{FromMeta, Result};
pub(crate) use definition::{Definition, get_receiver_variable};
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, Path};
use syntax::Function;
pub(crate) use syntax::strip_helper_attributes;

use crate::diagnostics::{create_error_on, create_placeholder_body, reject_item};
use crate::options::{get_default_crate_path, parse_options};

#[derive(Clone, Copy)]
pub(crate) enum DefinitionKind {
    Prompt,
    Resource,
}

pub(crate) fn expand_function(
    kind: DefinitionKind,
    options: TokenStream,
    item: TokenStream,
) -> TokenStream {
    let (attribute_name, type_name) = match kind {
        DefinitionKind::Prompt => ("prompt", quote!(Prompt)),
        DefinitionKind::Resource => ("resource", quote!(Resource)),
    };
    let mut function = match syn::parse2::<Function>(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            let requirement = format!("`#[{attribute_name}]` requires a function");
            return reject_item(&item, &requirement, &error);
        }
    };
    let definition = parse_definition(kind, options.clone(), &function);
    strip_helper_attributes(&mut function.attributes, &mut function.signature);
    let crate_path = match &definition {
        Ok(definition) => definition.crate_path.clone(),
        Err(_) => recover_crate_path(options),
    };
    let builder = definition
        .as_ref()
        .map_or_else(|_| create_placeholder_body(), Definition::expand_builder);
    let errors = definition.err().map(darling::Error::write_errors);
    let allow_unused = errors
        .is_some()
        .then(|| quote!(#[allow(dead_code, unused_variables)]));

    let visibility = &function.visibility;
    let name = &function.signature.ident;
    let const_name = Ident::new(&name.unraw().to_string().to_uppercase(), name.span());
    let doc = format!(" The {attribute_name} defined by `{name}`.");
    let const_type = quote!(#crate_path::#type_name);
    quote! {
        #allow_unused
        #function

        #[doc = #doc]
        #allow_unused
        #visibility const #const_name: #const_type = #const_type::from_fn(|| { #builder });
        #errors
    }
}

fn parse_definition(
    kind: DefinitionKind,
    options: TokenStream,
    function: &Function,
) -> Result<Definition> {
    let signature = &function.signature;
    let Some(receiver) = signature.receiver() else {
        return Definition::new(kind, options, &function.attributes, signature, None);
    };
    let message = match kind {
        DefinitionKind::Prompt => "to use `self`, put `#[prompts]` on the `impl` block",
        DefinitionKind::Resource => "a resource cannot take `self`; take `State<T>` instead",
    };
    Err(create_error_on(receiver, message))
}

/// Parses only the `crate` option, since the other options may be invalid.
fn recover_crate_path(options: TokenStream) -> Path {
    #[derive(FromMeta)]
    #[darling(allow_unknown_fields)]
    struct PartialOptions {
        #[darling(rename = "crate")]
        crate_path: Path,
    }
    parse_options::<PartialOptions>(options)
        .map_or_else(|_| get_default_crate_path(), |options| options.crate_path)
}
