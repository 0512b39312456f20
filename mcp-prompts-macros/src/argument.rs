//! A parameter of a function or a field of a struct, with its `#[arg(..)]` options.

use darling::util::Flag;
use darling::{Error, FromMeta, Result};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, LitBool, LitStr, Path, Type};

use crate::default_value::{DefaultValue, format_literal};
use crate::diagnostics::{create_error_at, create_error_on};
use crate::doc_comment::expand_description;
use crate::options::{VerbatimExpr, check_name, filter_attributes, parse_attributes};

#[derive(FromMeta)]
struct ArgumentOptions {
    name: Option<LitStr>,
    title: Option<VerbatimExpr>,
    description: Option<VerbatimExpr>,
    default: Option<VerbatimExpr>,
    example: Option<VerbatimExpr>,
    complete: Option<VerbatimExpr>,
    validate: Option<VerbatimExpr>,
    non_empty: Flag,
    max_len: Option<VerbatimExpr>,
    choices: Option<VerbatimExpr>,
    filter: Option<LitBool>,
    flatten: Flag,
}

impl ArgumentOptions {
    fn check_combination(&self) -> Result<()> {
        let expressions = [
            &self.title,
            &self.description,
            &self.default,
            &self.example,
            &self.complete,
            &self.validate,
            &self.max_len,
            &self.choices,
        ];
        let has_other_options = self.name.is_some()
            || self.non_empty.is_present()
            || expressions.into_iter().any(Option::is_some);
        if self.flatten.is_present() && has_other_options {
            let message = "`flatten` cannot be combined with other options; put them on the fields";
            return Err(create_error_at(self.flatten.span(), message));
        }
        match &self.filter {
            Some(filter) if self.complete.is_none() => {
                Err(create_error_on(filter, "`filter` requires `complete = ..`"))
            }
            _ => Ok(()),
        }
    }
}

pub(crate) struct Argument {
    /// The variable that holds the value in generated code.
    pub variable: Ident,
    name: LitStr,
    ty: Type,
    attributes: Vec<Attribute>,
    options: ArgumentOptions,
}

/// Creates a variable of generated code. It is hygienic: the user's expressions cannot refer to
/// it, and it shadows none of the user's names.
pub(crate) fn create_variable(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

/// Returns the variable that holds the runtime's `Parameters`.
pub(crate) fn get_parameters_variable() -> Ident {
    create_variable("parameters")
}

/// Creates the variable for the parameter `ident`, avoiding the other generated variables.
fn create_value_variable(ident: &Ident) -> Ident {
    let mut variable = if ident == "parameters" || ident == "this" {
        format_ident!("{ident}_")
    } else {
        ident.clone()
    };
    variable.set_span(Span::mixed_site().located_at(ident.span()));
    variable
}

impl Argument {
    pub fn new(ident: &Ident, ty: &Type, attributes: &[Attribute]) -> Result<Self> {
        let options: ArgumentOptions = parse_attributes(attributes, "arg")?;
        options.check_combination()?;
        let name = match &options.name {
            Some(name) => {
                check_name(&name.value(), name.span())?;
                name.clone()
            }
            None => {
                // A leading underscore only marks the parameter as unused.
                let name = ident.unraw().to_string();
                LitStr::new(name.strip_prefix('_').unwrap_or(&name), ident.span())
            }
        };
        check_type(ty)?;
        Ok(Self {
            variable: create_value_variable(ident),
            name,
            ty: ty.clone(),
            attributes: attributes.into(),
            options,
        })
    }

    pub fn get_completer(&self) -> Option<&VerbatimExpr> {
        self.options.complete.as_ref()
    }

    pub fn get_example(&self) -> Option<&VerbatimExpr> {
        self.options.example.as_ref()
    }

    pub fn is_flattened(&self) -> bool {
        self.options.flatten.is_present()
    }

    fn get_default(&self) -> Option<DefaultValue<'_>> {
        Some(DefaultValue::new(&self.options.default.as_ref()?.0))
    }

    /// Returns an expression for the runtime's `Argument`, or for a `Vec` of them if it is
    /// flattened.
    pub fn expand_declaration(&self, crate_path: &Path) -> TokenStream {
        if self.is_flattened() {
            let ty = &self.ty;
            return quote!(<#ty as #crate_path::Arguments>::declare_arguments());
        }
        let options = &self.options;
        let name = self.name.value();
        let parameters = get_parameters_variable();
        let title = options.title.iter();
        let description = match &options.description {
            Some(description) => Some(description.to_token_stream()),
            None => expand_description(&self.attributes, crate_path),
        };
        let description = description.iter();
        let default = self.get_default().map(|default| match default {
            DefaultValue::Literal(text) => quote!(.default(#text)),
            DefaultValue::Constant(_) | DefaultValue::Computed(_) => quote!(.optional()),
        });
        let example = options.example.as_ref().map(expand_example);
        let non_empty = options.non_empty.is_present().then(|| quote!(.non_empty()));
        let max_len = options.max_len.iter();
        let choices = options.choices.iter();
        let completer = options.complete.iter();
        let filter = options.filter.as_ref().filter(|filter| !filter.value);
        let filter = filter.map(|_| quote!(.disable_completion_filter()));
        quote! {
            #crate_path::Argument::new(#name)
                #(.title(#title))*
                #(.description(#description))*
                #default
                #example
                #non_empty
                #(.max_len(#max_len))*
                #(.choices(#crate_path::__private::format_choices(#choices)))*
                #(.set_completer(|#parameters| #parameters.run_completer(#completer)))*
                #filter
        }
    }

    /// Returns a statement that binds `variable` to an `Option` of the value.
    pub fn expand_extraction(&self, crate_path: &Path) -> TokenStream {
        let variable = &self.variable;
        let ty = erase_lifetimes(self.ty.to_token_stream());
        let parameters = get_parameters_variable();
        if self.is_flattened() {
            let value = quote!(<#ty as #crate_path::Arguments>::read_arguments(#parameters));
            return quote!(let #variable = #value;);
        }
        let Some(attribute) = filter_attributes(&self.attributes, "arg").next() else {
            return quote!(let #variable = #parameters.take_value::<#ty, _>(););
        };
        // If the parameter is injected, the error then points at the attribute.
        let marker = quote_spanned!(attribute.path().span()=> _);
        let default = self.get_default().map(expand_default);
        let validator = self.options.validate.as_ref().map(expand_validator);
        let slot = match self.options.choices {
            Some(_) => quote!(#parameters.read_choice_slot::<#ty, #marker>()),
            None => quote!(#parameters.read_slot::<#ty, #marker>()),
        };
        quote!(let #variable = #slot #default #validator .into_value();)
    }
}

/// Reports each argument whose name an earlier one already has.
pub(crate) fn check_unique_names<'a>(
    arguments: impl IntoIterator<Item = &'a Argument>,
) -> Result<()> {
    let mut errors = Error::accumulator();
    let mut names = Vec::new();
    for argument in arguments.into_iter().filter(|entry| !entry.is_flattened()) {
        let name = argument.name.value();
        if names.contains(&name) {
            let message = format!("two arguments are named `{name}`; rename one of them");
            errors.push(create_error_at(argument.name.span(), message));
        }
        names.push(name);
    }
    errors.finish()
}

fn check_type(ty: &Type) -> Result<()> {
    match ty {
        Type::ImplTrait(_) => Err(create_error_on(
            ty,
            "a parameter cannot be `impl Trait`; use a concrete type such as `&str`",
        )),
        Type::Reference(reference)
            if let Some(lifetime) = &reference.lifetime
                && lifetime.ident == "static" =>
        {
            let message = "an argument borrows from its request; remove `'static`";
            Err(create_error_on(lifetime, message))
        }
        _ => Ok(()),
    }
}

/// The closure that receives `item` must be generated here, where the item type is concrete, so
/// that method lookup can detect which traits it implements.
fn expand_default(default: DefaultValue<'_>) -> TokenStream {
    let item = create_variable("item");
    match default {
        DefaultValue::Literal(_) => TokenStream::new(),
        DefaultValue::Constant(expr) => {
            quote!(.apply_constant_default(|| #expr, |#item| #item.get_formatter()))
        }
        DefaultValue::Computed(expr) => quote! {
            .apply_computed_default(|| #expr, |#item| (#item.get_formatter(), #item.get_boxer()))
        },
    }
}

/// A literal becomes text, so that an integer is not limited to the range of `i32`.
fn expand_example(VerbatimExpr(example): &VerbatimExpr) -> TokenStream {
    match format_literal(example) {
        Some(text) => quote!(.set_example(#text)),
        None => quote!(.set_example(#example)),
    }
}

/// A function is wrapped in a closure, so that `&String` coerces to `&str`. A closure is passed
/// as it is, so that its parameter type is inferred.
fn expand_validator(VerbatimExpr(validator): &VerbatimExpr) -> TokenStream {
    if let Expr::Closure(closure) = validator {
        return quote!(.apply_validator(#closure));
    }
    let value = Ident::new("value", Span::mixed_site().located_at(validator.span()));
    quote_spanned!(validator.span()=> .apply_validator(|#value| #validator(#value)))
}

/// Replaces named lifetimes with `'_`, since the function's lifetimes are not in scope where
/// generated code repeats its parameter types.
fn erase_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut follows_apostrophe = false;
    let erase_token = |token: TokenTree| {
        let is_lifetime = follows_apostrophe;
        follows_apostrophe = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match token {
            TokenTree::Ident(name) if is_lifetime && name != "static" => {
                Ident::new("_", name.span()).into()
            }
            TokenTree::Group(group) => {
                let mut erased = Group::new(group.delimiter(), erase_lifetimes(group.stream()));
                erased.set_span(group.span());
                erased.into()
            }
            other => other,
        }
    };
    tokens.into_iter().map(erase_token).collect()
}
