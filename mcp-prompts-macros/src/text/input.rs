//! Parses the input of `text!` and `write_text!`.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, LitStr, Result, Token};

pub(super) struct Input {
    /// The `$crate` of the `macro_rules!` wrapper.
    pub crate_path: TokenTree,
    /// The `Text` that `write_text!` appends to.
    pub destination: Option<Expr>,
    pub template: LitStr,
    pub arguments: Vec<Argument>,
}

pub(super) struct Argument {
    pub name: Option<Ident>,
    pub value: Expr,
}

impl Argument {
    pub fn has_name(&self, name: &str) -> bool {
        self.name
            .as_ref()
            .is_some_and(|ident| ident.unraw() == name)
    }
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let crate_path = input.parse()?;
        let has_destination = input.parse::<Option<Token![=>]>>()?.is_some();
        let destination = has_destination.then(|| input.parse()).transpose()?;
        input.parse::<Token![,]>()?;
        let template = input.parse().map_err(|error| {
            let suggestion =
                "write `text!(\"{value}\")`, or use `Text` for a template known only at run time";
            Error::new(
                error.span(),
                format!("the template must be a string literal: {suggestion}"),
            )
        })?;

        let mut arguments = Vec::new();
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if !input.is_empty() {
                arguments.push(parse_argument(input, &arguments)?);
            }
        }
        Ok(Self {
            crate_path,
            destination,
            template,
            arguments,
        })
    }
}

fn parse_argument(input: ParseStream<'_>, preceding_arguments: &[Argument]) -> Result<Argument> {
    if input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
        let name = Ident::parse_any(input)?;
        if preceding_arguments
            .iter()
            .any(|argument| argument.has_name(&name.unraw().to_string()))
        {
            return Err(Error::new(
                name.span(),
                format!("two arguments are named `{name}`: remove or rename one"),
            ));
        }
        input.parse::<Token![=]>()?;
        return Ok(Argument {
            name: Some(name),
            value: input.parse()?,
        });
    }
    let value = input.parse()?;
    if preceding_arguments
        .iter()
        .any(|argument| argument.name.is_some())
    {
        return Err(Error::new_spanned(
            value,
            "a positional argument follows a named one: move it before them",
        ));
    }
    Ok(Argument { name: None, value })
}
