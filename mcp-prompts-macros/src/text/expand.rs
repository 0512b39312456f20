//! Generates one call to the runtime crate, with the template's literals and its values.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, LitStr, Result};

use super::dedent::dedent_literal;
use super::input::Input;
use super::template::{Format, Placeholder, Reference, SpecPart, Template, parse_template};

pub(super) fn expand_input(input: &Input) -> Result<TokenStream> {
    let source = dedent_literal(&input.template)?;
    let Template {
        literals,
        placeholders,
    } = parse_template(&source).map_err(|message| Error::new(input.template.span(), message))?;

    let mut expander = Expander {
        input,
        is_used: vec![false; input.arguments.len()],
    };
    let values = placeholders
        .iter()
        .map(|placeholder| expander.expand_placeholder(placeholder))
        .collect::<Result<Vec<_>>>()?;
    expander.check_arguments_used()?;

    let crate_path = &input.crate_path;
    let call_arguments = quote!(&[#(#literals),*], &[#(#values),*]);
    let mut call = match &input.destination {
        Some(destination) => quote!((#destination).__write_template(#call_arguments)),
        None if values.is_empty() => return Ok(quote!(::std::string::String::from(#(#literals)*))),
        None => {
            let may_enclose_value = may_enclose_value(&literals);
            quote!(#crate_path::__private::render_text(#call_arguments, #may_enclose_value))
        }
    };
    if !input.arguments.is_empty() {
        // `match` evaluates each argument once and keeps its temporaries alive during the call.
        let borrows = input
            .arguments
            .iter()
            .map(|argument| borrow_expression(&argument.value));
        let bindings =
            (0..input.arguments.len()).map(|index| create_binding(index, Span::call_site()));
        call = quote!(match (#(#borrows,)*) { (#(#bindings,)*) => #call });
    }
    // The statement drops the values, which are not `Send`, before any `.await` around the macro.
    if input.destination.is_some() {
        return Ok(quote!({ #call; }));
    }
    let text = Ident::new("text", Span::mixed_site());
    Ok(quote!({ let #text = #call; #text }))
}

/// Whether `literals` contain a tag, a code fence, or backticks on both sides of a value. If not,
/// the runtime skips escaping.
fn may_enclose_value(literals: &[String]) -> bool {
    let has_delimiter = |literal: &String| {
        ["<", "```", "~~~"]
            .iter()
            .any(|text| literal.contains(text))
    };
    literals.iter().any(has_delimiter)
        || literals
            .iter()
            .filter(|literal| literal.contains('`'))
            .count()
            > 1
}

struct Expander<'a> {
    input: &'a Input,
    /// Indexed like `input.arguments`.
    is_used: Vec<bool>,
}

/// What a reference in a placeholder resolves to.
enum Operand<'a> {
    /// The binding that borrows an argument of the macro.
    Argument(Ident),
    /// A variable of the enclosing scope.
    Captured(&'a str),
}

impl Expander<'_> {
    /// Generates an expression of the runtime's `TextValue` type.
    fn expand_placeholder(&mut self, placeholder: &Placeholder<'_>) -> Result<TokenStream> {
        let crate_path = &self.input.crate_path;
        // With the template's span, a captured name resolves in the scope of the macro's caller.
        let template_span = self.input.template.span();
        let (value, span) = match self.resolve_reference(placeholder.value, placeholder)? {
            // The binding is a reference, so it is `Sized` even if the argument is a `str`.
            Operand::Argument(binding) => (quote!(#binding), binding.span()),
            Operand::Captured(name) => {
                let variable = parse_variable(name, template_span)?;
                (quote!(#variable), template_span)
            }
        };
        let span = Span::mixed_site().located_at(span);
        let operand = match &placeholder.format {
            Format::Default => value,
            Format::Json { is_pretty } => {
                quote_spanned!(span=> #crate_path::Text::__format_json(&#value, #is_pretty))
            }
            Format::Spec(parts) => self.expand_format_args(placeholder, parts)?,
        };
        Ok(quote_spanned!(span=> #crate_path::Text::__borrow_operand(&#operand).to_text_value()))
    }

    fn expand_format_args(
        &mut self,
        placeholder: &Placeholder<'_>,
        parts: &[SpecPart<'_>],
    ) -> Result<TokenStream> {
        let template_span = self.input.template.span();
        let mut arguments = Vec::new();
        let mut format_reference = |reference| {
            Ok::<_, Error>(match self.resolve_reference(reference, placeholder)? {
                Operand::Captured(name) => name.to_owned(),
                Operand::Argument(binding) => {
                    arguments.push(quote_spanned!(binding.span()=> *#binding));
                    (arguments.len() - 1).to_string()
                }
            })
        };
        let mut format = format!("{{{}:", format_reference(placeholder.value)?);
        for part in parts {
            match *part {
                SpecPart::Verbatim(text) => format.push_str(text),
                SpecPart::Count(reference) => format.extend([&*format_reference(reference)?, "$"]),
            }
        }
        format.push('}');
        let format = LitStr::new(&format, template_span);
        Ok(quote!(::core::format_args!(#format #(, #arguments)*)))
    }

    fn resolve_reference<'a>(
        &mut self,
        reference: Reference<'a>,
        placeholder: &Placeholder<'_>,
    ) -> Result<Operand<'a>> {
        let arguments = &self.input.arguments;
        let index = match reference {
            Reference::Index(index) => index,
            Reference::Name(name) => {
                match arguments
                    .iter()
                    .position(|argument| argument.has_name(name))
                {
                    Some(index) => index,
                    None => return Ok(Operand::Captured(name)),
                }
            }
        };
        let Some(argument) = arguments.get(index) else {
            let message = format!(
                "no argument for {}: add one after the template, or name a variable as in \
                 `{{name}}`",
                placeholder.description,
            );
            return Err(Error::new(self.input.template.span(), message));
        };
        self.is_used[index] = true;
        Ok(Operand::Argument(create_binding(
            index,
            argument.value.span(),
        )))
    }

    fn check_arguments_used(&self) -> Result<()> {
        let Some(index) = self.is_used.iter().position(|is_used| !is_used) else {
            return Ok(());
        };
        let argument = &self.input.arguments[index];
        let format_message = |name: &str| {
            format!("this argument is never used: add `{{{name}}}` to the template, or remove it")
        };
        Err(match &argument.name {
            Some(name) => Error::new(
                name.span(),
                format_message(name.to_string().trim_start_matches("r#")),
            ),
            None => Error::new_spanned(&argument.value, format_message("")),
        })
    }
}

/// Converts a captured name to an identifier. As in `format!`, `{type}` refers to `r#type`.
fn parse_variable(name: &str, span: Span) -> Result<Ident> {
    let mut variable = match name {
        // syn does not know that the 2024 edition reserves `gen`.
        "gen" => Ident::new_raw(name, span),
        "self" | "Self" | "super" | "crate" => Ident::new(name, span),
        _ => syn::parse_str(name)
            .or_else(|_| syn::parse_str(&format!("r#{name}")))
            .map_err(|_| Error::new(span, format!("`{name}` is not a valid variable name")))?,
    };
    variable.set_span(span);
    Ok(variable)
}

fn create_binding(index: usize, location: Span) -> Ident {
    format_ident!("arg{index}", span = Span::mixed_site().located_at(location))
}

fn borrow_expression(value: &Expr) -> TokenStream {
    match value {
        Expr::Call(_) | Expr::Field(_) | Expr::Lit(_) | Expr::MethodCall(_) | Expr::Path(_) => {
            quote!(&#value)
        }
        _ => quote!(&(#value)),
    }
}
