//! `#[derive(Arguments)]` and `#[derive(Form)]`, which read a struct's fields as arguments.

use darling::{Error, Result};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DataStruct, DeriveInput, Fields, Ident, Path};

use crate::argument::{Argument, check_unique_names, get_parameters_variable};
use crate::diagnostics::{create_error_on, create_placeholder_body};
use crate::options::{CrateOption, get_default_crate_path, parse_attributes};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StructKind {
    /// Part of another argument list, whose reader finishes the validation.
    Arguments,
    /// A complete argument list.
    Form,
}

/// A named field and the argument that it reads.
struct Field<'a> {
    ident: &'a Ident,
    argument: Argument,
}

pub(crate) fn expand_struct(kind: StructKind, input: &DeriveInput) -> TokenStream {
    let (attribute_name, trait_name) = match kind {
        StructKind::Arguments => ("arguments", quote!(Arguments)),
        StructKind::Form => ("form", quote!(Form)),
    };
    let (declare_function, read_function) = match kind {
        StructKind::Arguments => (quote!(declare_arguments), quote!(read_arguments)),
        StructKind::Form => (quote!(fields), quote!(read)),
    };
    let mut errors = Error::accumulator();
    let options = errors.handle(parse_attributes::<CrateOption>(
        &input.attrs,
        attribute_name,
    ));
    let crate_path = options.map_or_else(get_default_crate_path, |options| options.crate_path);
    let fields = errors.handle(parse_fields(kind, input));
    let errors = errors.finish().err().map(Error::write_errors);

    let declare_body = match &fields {
        Some(fields) => expand_declarations(fields, &crate_path),
        None => create_placeholder_body(),
    };
    let read_body = match &fields {
        Some(fields) => expand_reader(kind, fields, &crate_path),
        None => create_placeholder_body(),
    };
    let name = &input.ident;
    let parameters = get_parameters_variable();
    let (impl_generics, type_generics, where_clause) = input.generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #crate_path::#trait_name for #name #type_generics #where_clause {
            fn #declare_function() -> ::std::vec::Vec<#crate_path::Argument> {
                #declare_body
            }

            fn #read_function(
                #parameters: &mut #crate_path::__private::Parameters<'_>
            ) -> ::core::option::Option<Self> {
                #read_body
            }
        }
        #errors
    }
}

fn parse_fields(kind: StructKind, input: &DeriveInput) -> Result<Vec<Field<'_>>> {
    let Data::Struct(DataStruct {
        fields: Fields::Named(fields),
        ..
    }) = &input.data
    else {
        let message = "this derive requires a struct with named fields";
        return Err(create_error_on(&input.ident, message));
    };
    if !input.generics.params.is_empty() {
        let message = "the struct cannot be generic or borrow; use owned types such as `String`";
        return Err(create_error_on(&input.generics, message));
    }
    let mut errors = Error::accumulator();
    let fields = Vec::from_iter(fields.named.iter().filter_map(|field| {
        let ident = field.ident.as_ref()?;
        let argument = errors.handle(Argument::new(ident, &field.ty, &field.attrs))?;
        Some(Field { ident, argument })
    }));
    let arguments = fields.iter().map(|field| &field.argument);
    errors.handle(check_unique_names(arguments.clone()));
    if kind == StructKind::Form {
        for example in arguments.clone().filter_map(Argument::get_example) {
            let message = "`example` has no effect in a form; remove it, or use `default`";
            errors.push(create_error_on(example, message));
        }
        for completer in arguments.filter_map(Argument::get_completer) {
            let message = "forms do not support completion; remove `complete`, or use a `Choice`";
            errors.push(create_error_on(completer, message));
        }
    }
    errors.finish_with(fields)
}

fn expand_declarations(fields: &[Field<'_>], crate_path: &Path) -> TokenStream {
    let arguments = fields.iter().map(|field| &field.argument);
    if !arguments.clone().any(Argument::is_flattened) {
        let declarations = arguments.map(|argument| argument.expand_declaration(crate_path));
        return quote!(::std::vec::Vec::from([#(#declarations),*]));
    }
    let groups = arguments.map(|argument| {
        let declaration = argument.expand_declaration(crate_path);
        if argument.is_flattened() {
            declaration
        } else {
            quote!(::std::vec::Vec::from([#declaration]))
        }
    });
    quote!([#(#groups),*].concat())
}

fn expand_reader(kind: StructKind, fields: &[Field<'_>], crate_path: &Path) -> TokenStream {
    let parameters = get_parameters_variable();
    let arguments = fields.iter().map(|field| &field.argument);
    let extractions = arguments.map(|argument| argument.expand_extraction(crate_path));
    let finish = (kind == StructKind::Form).then(|| quote!(#parameters.finish_validation()?;));
    let idents = fields.iter().map(|field| field.ident);
    let variables = fields.iter().map(|field| &field.argument.variable);
    quote! {
        #(#extractions)*
        #finish
        ::core::option::Option::Some(Self { #(#idents: #variables?),* })
    }
}
