//! `#[derive(Choice)]`.
// The code that darling generates for a `multiple` field triggers this lint.
#![allow(clippy::redundant_field_names)]

use std::collections::HashSet;
use std::iter;

use darling::{Error, FromMeta, Result};
use heck::{ToKebabCase, ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Fields, Ident, LitStr, Path};

use crate::argument::create_variable;
use crate::diagnostics::{create_error_at, create_error_on, create_placeholder_body};
use crate::options::{get_default_crate_path, parse_attributes};

#[derive(Default, FromMeta)]
enum Case {
    #[default]
    #[darling(rename = "kebab-case")]
    Kebab,
    #[darling(rename = "snake_case")]
    Snake,
    #[darling(rename = "lowercase")]
    Lower,
    #[darling(rename = "UPPERCASE")]
    Upper,
    #[darling(rename = "camelCase")]
    Camel,
    #[darling(rename = "PascalCase")]
    Pascal,
    #[darling(rename = "SCREAMING_SNAKE_CASE")]
    ScreamingSnake,
}

impl Case {
    fn convert_name(&self, variant: &str) -> String {
        match self {
            Self::Kebab => variant.to_kebab_case(),
            Self::Snake => variant.to_snake_case(),
            Self::Lower => variant.to_lowercase(),
            Self::Upper => variant.to_uppercase(),
            Self::Camel => variant.to_lower_camel_case(),
            Self::Pascal => variant.into(),
            Self::ScreamingSnake => variant.to_shouty_snake_case(),
        }
    }
}

#[derive(Default, FromMeta)]
#[darling(default)]
struct EnumOptions {
    rename_all: Case,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
}

#[derive(FromMeta)]
struct VariantOptions {
    name: Option<LitStr>,
    #[darling(multiple)]
    alias: Vec<LitStr>,
}

struct Variant<'a> {
    ident: &'a Ident,
    name: LitStr,
    aliases: Vec<LitStr>,
}

pub(crate) fn expand_choice(input: &DeriveInput) -> TokenStream {
    let mut errors = Error::accumulator();
    let options: EnumOptions = errors
        .handle(parse_attributes(&input.attrs, "choice"))
        .unwrap_or_default();
    let crate_path = options.crate_path.unwrap_or_else(get_default_crate_path);
    let variants = errors.handle(parse_variants(input, &options.rename_all));
    let errors = errors.finish().err().map(Error::write_errors);

    let text = create_variable("text");
    let formatter = create_variable("formatter");
    let from_str_body = match &variants {
        Some(variants) => expand_from_str(variants, &text, &crate_path),
        None => create_placeholder_body(),
    };
    let display_body = match &variants {
        Some(variants) => expand_display(variants, &formatter),
        None => create_placeholder_body(),
    };
    let name = &input.ident;
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    quote! {
        #crate_path::if_the_type_has_from_str_replace_derive_choice_with_arg_choices! {
            impl [#impl_generics] #name [#type_generics #where_clause] {
                type Err = #crate_path::UnknownChoice<Self>;

                fn from_str(
                    #text: &::core::primitive::str
                ) -> ::core::result::Result<Self, #crate_path::UnknownChoice<Self>> {
                    #from_str_body
                }
            }
        }

        #[automatically_derived]
        impl #impl_generics ::core::fmt::Display for #name #type_generics #where_clause {
            fn fmt(&self, #formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                #display_body
            }
        }
        #errors
    }
}

fn expand_from_str(variants: &[Variant<'_>], text: &Ident, crate_path: &Path) -> TokenStream {
    let names = variants.iter().map(|variant| &variant.name);
    let mut aliases = Vec::new();
    let mut arms = Vec::new();
    for (position, variant) in variants.iter().enumerate() {
        let index = Literal::usize_unsuffixed(position);
        let ident = variant.ident;
        aliases.extend(variant.aliases.iter().map(|alias| quote!((#alias, #index))));
        arms.push(if position + 1 == variants.len() {
            quote!(_ => Self::#ident)
        } else {
            quote!(#index => Self::#ident)
        });
    }
    let index =
        quote!(#crate_path::__private::parse_choice(#text, &[#(#names),*], &[#(#aliases),*])?);
    quote!(::core::result::Result::Ok(match #index { #(#arms,)* }))
}

fn expand_display(variants: &[Variant<'_>], formatter: &Ident) -> TokenStream {
    let idents = variants.iter().map(|variant| variant.ident);
    let names = variants.iter().map(|variant| &variant.name);
    quote!(#formatter.pad(match self { #(Self::#idents => #names,)* }))
}

fn parse_variants<'a>(input: &'a DeriveInput, case: &Case) -> Result<Vec<Variant<'a>>> {
    let data = match &input.data {
        Data::Enum(data) if !data.variants.is_empty() => data,
        _ => {
            let message = "`Choice` requires an enum with at least one variant";
            return Err(create_error_on(&input.ident, message));
        }
    };
    let mut errors = Error::accumulator();
    let results = data
        .variants
        .iter()
        .map(|variant| parse_variant(variant, case));
    let variants = Vec::from_iter(results.filter_map(|result| errors.handle(result)));
    errors.handle(check_names(&variants));
    errors.finish_with(variants)
}

fn parse_variant<'a>(variant: &'a syn::Variant, case: &Case) -> Result<Variant<'a>> {
    if !matches!(variant.fields, Fields::Unit) {
        let message = "a `Choice` variant cannot have fields; remove them, or implement `FromStr`";
        return Err(create_error_on(&variant.fields, message));
    }
    let ident = &variant.ident;
    let options: VariantOptions = parse_attributes(&variant.attrs, "choice")?;
    let default_name = case.convert_name(&ident.unraw().to_string());
    let default_name = LitStr::new(&default_name, ident.span());
    Ok(Variant {
        ident,
        name: options.name.unwrap_or(default_name),
        aliases: options.alias,
    })
}

/// Checks that a user can type every name and alias, and that each selects one variant.
fn check_names(variants: &[Variant<'_>]) -> Result<()> {
    let mut errors = Error::accumulator();
    let mut folded_names = HashSet::new();
    for variant in variants {
        for literal in iter::once(&variant.name).chain(&variant.aliases) {
            let name = literal.value();
            if name.is_empty() || name.trim() != name || name.contains(',') {
                let message =
                    "a choice cannot be empty, contain a comma, or start or end with whitespace";
                errors.push(create_error_at(literal.span(), message));
            } else if !folded_names.insert(fold_name(&name)) {
                let message = format!(
                    "duplicate choice `{name}`: matching ignores case and treats `-`, `_` and \
                     space as equal; rename one with `#[choice(name = \"..\")]`"
                );
                errors.push(create_error_at(literal.span(), message));
            }
        }
    }
    errors.finish()
}

/// Returns the key under which the runtime compares choices. This repeats its `fold_text`, which a
/// macro crate cannot call.
pub(crate) fn fold_name(name: &str) -> String {
    name.to_lowercase()
        .replace(['_', ' '], "-")
        .replace('ς', "σ")
}
