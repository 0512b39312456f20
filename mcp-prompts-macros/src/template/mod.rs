//! `#[derive(Template)]`: checks a struct's template, and embeds its files.

// A symbolic link to the runtime's checks. Only the runtime renders, so some items are unused here.
#[allow(dead_code)]
#[cfg_attr(
    unresolved_links,
    path = "../../../mcp-prompts/src/template/check/mod.rs"
)]
mod check;
mod loader;

use darling::{Error, FromMeta, Result};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, LitStr, Path, Type};

use self::check::source::normalize_path;
use self::check::typed::TemplateDeclaration;
use self::loader::check_template;
use crate::argument::create_variable;
use crate::diagnostics::{create_error_on, create_placeholder_body};
use crate::options::{filter_attributes, get_default_crate_path, parse_attributes};

#[derive(FromMeta)]
struct TemplateOptions {
    path: LitStr,
    include_directory: Option<LitStr>,
    #[darling(rename = "crate", default = get_default_crate_path)]
    crate_path: Path,
}

struct Field<'a> {
    ident: &'a Ident,
    ty: &'a Type,
}

/// After an error the impl is still emitted, so that one mistake causes one error.
pub(crate) fn expand_template(input: &DeriveInput) -> TokenStream {
    let mut errors = Error::accumulator();
    let options = errors.handle(parse_template_options(input));
    let fields = errors.handle(parse_fields(input));
    let source = match (&options, &fields) {
        (Some(options), Some(fields)) => errors.handle(expand_source(options, fields)),
        _ => None,
    };
    let source = source.unwrap_or_else(create_placeholder_body);
    let errors = errors.finish().err().map(Error::write_errors);

    let crate_path = options.map_or_else(get_default_crate_path, |options| options.crate_path);
    let fields = fields.unwrap_or_default();
    let collector = create_variable(if fields.is_empty() {
        "_fields"
    } else {
        "fields"
    });
    // The span locates the error for a type that is not `Serialize`.
    let statements = fields.iter().map(|Field { ident, ty }| {
        quote_spanned!(ty.span()=> #collector.add_field::<#ty>)
            .into_iter()
            .chain(quote!((&self.#ident);))
            .collect::<TokenStream>()
    });
    let name = &input.ident;
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #crate_path::Template for #name #type_generics #where_clause {
            fn get_source() -> &'static #crate_path::__private::TemplateSource {
                #source
            }

            fn serialize_fields(&self, #collector: &mut #crate_path::__private::TemplateFields<'_>) {
                #(#statements)*
            }
        }
        #errors
    }
}

fn parse_template_options(input: &DeriveInput) -> Result<TemplateOptions> {
    if filter_attributes(&input.attrs, "template").next().is_none() {
        let message = r#"add the template's path, as in `#[template(path = "prompts/review.md")]`"#;
        return Err(create_error_on(&input.ident, message));
    }
    parse_attributes(&input.attrs, "template")
}

fn parse_fields(input: &DeriveInput) -> Result<Vec<Field<'_>>> {
    let Data::Struct(DataStruct {
        fields: fields @ (Fields::Named(_) | Fields::Unit),
        ..
    }) = &input.data
    else {
        let message = "`Template` requires a struct with named fields, which are its variables";
        return Err(create_error_on(&input.ident, message));
    };
    let mut attributes = fields
        .iter()
        .flat_map(|field| filter_attributes(&field.attrs, "template"));
    if let Some(attribute) = attributes.next() {
        let message = "a field has no options; put `#[template(..)]` on the struct";
        return Err(create_error_on(attribute, message));
    }
    let fields = fields.iter().filter_map(|field| {
        Some(Field {
            ident: field.ident.as_ref()?,
            ty: &field.ty,
        })
    });
    Ok(fields.collect())
}

/// Returns the body of `get_source`. Its `include_bytes!` calls also make cargo rebuild the crate
/// when one of the files changes.
fn expand_source(options: &TemplateOptions, fields: &[Field<'_>]) -> Result<TokenStream> {
    let path = parse_path(&options.path)?;
    let include_directory = match &options.include_directory {
        Some(directory) => parse_path(directory)?,
        None => path.rsplit_once('/').unwrap_or_default().0.to_owned(),
    };
    let field_names = Vec::from_iter(fields.iter().map(|field| field.ident.unraw().to_string()));
    let declaration = TemplateDeclaration {
        path: &path,
        include_directory: &include_directory,
        field_names: &Vec::from_iter(field_names.iter().map(String::as_str)),
    };
    let file_paths =
        check_template(declaration).map_err(|message| create_error_on(&options.path, message))?;
    let files = file_paths.iter().map(|path| {
        let suffix = format!("/{path}");
        let absolute_path = quote!(::core::concat!(::core::env!("CARGO_MANIFEST_DIR"), #suffix));
        quote!((#path, ::core::include_bytes!(#absolute_path)))
    });
    let crate_path = &options.crate_path;
    Ok(quote! {
        use #crate_path::__private::{TemplateDeclaration, TemplateSource};
        static SOURCE: TemplateSource = TemplateSource::new(
            TemplateDeclaration {
                path: #path,
                include_directory: #include_directory,
                field_names: &[#(#field_names),*],
            },
            &[#(#files),*],
        );
        &SOURCE
    })
}

fn parse_path(literal: &LitStr) -> Result<String> {
    normalize_path(&literal.value(), "the directory of Cargo.toml")
        .map_err(|message| create_error_on(literal, message))
}
