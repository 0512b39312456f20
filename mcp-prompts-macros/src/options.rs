//! Parses the options of attributes.

use darling::ast::NestedMeta;
use darling::{Error, FromMeta, Result};
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Path, Token, parse_quote};

use crate::diagnostics::{create_error_at, create_error_on};

const MAX_NAME_LENGTH: usize = 128;

/// Parses the tokens between the parentheses of an attribute.
pub(crate) fn parse_options<T: FromMeta>(options: TokenStream) -> Result<T> {
    T::from_list(&NestedMeta::parse_meta_list(options)?)
}

/// Parses the combined options of all attributes called `name`.
pub(crate) fn parse_attributes<T: FromMeta>(attributes: &[Attribute], name: &str) -> Result<T> {
    let mut options = Vec::new();
    for attribute in filter_attributes(attributes, name) {
        let tokens = attribute.meta.require_list()?.tokens.clone();
        options.extend(NestedMeta::parse_meta_list(tokens)?);
    }
    T::from_list(&options)
}

/// Iterates over the attributes called `name`.
pub(crate) fn filter_attributes<'a>(
    attributes: &'a [Attribute],
    name: &'a str,
) -> impl Iterator<Item = &'a Attribute> {
    attributes
        .iter()
        .filter(move |attribute| attribute.path().is_ident(name))
}

pub(crate) fn get_default_crate_path() -> Path {
    parse_quote!(::mcp_prompts)
}

/// Removes the invisible groups that `macro_rules!` puts around a fragment.
pub(crate) fn strip_groups(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => strip_groups(&group.expr),
        other => other,
    }
}

/// Checks that every host accepts `name`. This repeats the runtime's `is_valid_name`.
pub(crate) fn check_name(name: &str, span: Span) -> Result<()> {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
    if (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_allowed) {
        return Ok(());
    }
    let truncated = String::from_iter(name.trim().chars().take(MAX_NAME_LENGTH));
    let suggestion = match &*truncated {
        "" => "my_prompt".into(),
        text => text.replace(|character| !is_allowed(character), "_"),
    };
    let rule = "a name must be 1 to 128 of A-Z, a-z, 0-9, `_`, `.` and `-`";
    let message = format!("{rule}; try `name = {suggestion:?}`");
    Err(create_error_at(span, message))
}

/// The options of a macro whose only option is `crate`.
#[derive(FromMeta)]
pub(crate) struct CrateOption {
    #[darling(rename = "crate", default = get_default_crate_path)]
    pub crate_path: Path,
}

/// An expression exactly as written. darling's own impl would parse a string literal as code.
pub(crate) struct VerbatimExpr(pub Expr);

impl FromMeta for VerbatimExpr {
    fn from_expr(expr: &Expr) -> Result<Self> {
        Ok(Self(strip_groups(expr).clone()))
    }

    fn from_word() -> Result<Self> {
        Err(Error::custom("this option requires a value: add `= ..`"))
    }
}

impl ToTokens for VerbatimExpr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

/// Parses `name = ".."`. The name is checked at compile time, so it must be a literal.
pub(crate) fn parse_name(meta: &Meta) -> Result<Option<LitStr>> {
    let message = "`name` must be a string literal, as in `name = \"review\"`; \
        use `Prompt::builder` for a computed name";
    LitStr::from_meta(meta)
        .map(Some)
        .map_err(|_| create_error_on(meta, message))
}

/// Parses `tags = ["..", ..]`.
pub(crate) fn parse_tags(meta: &Meta) -> Result<Vec<LitStr>> {
    if let Meta::NameValue(pair) = meta
        && let array @ Expr::Array(_) = strip_groups(&pair.value)
        && let Ok(tags) = Vec::from_expr(array)
    {
        return Ok(tags);
    }
    let message = r#"`tags` must be an array of string literals, as in `tags = ["admin"]`"#;
    Err(create_error_on(meta, message))
}

/// `icon = ".."` or `icon(src = "..", ..)`.
#[derive(FromMeta)]
#[darling(from_expr = |src| Ok(Self::from_source(src)))]
pub(crate) struct Icon {
    pub src: VerbatimExpr,
    pub mime_type: Option<LitStr>,
    #[darling(default)]
    pub sizes: Vec<LitStr>,
    pub theme: Option<Theme>,
}

impl Icon {
    fn from_source(src: &Expr) -> Self {
        Self {
            src: VerbatimExpr(src.clone()),
            mime_type: None,
            sizes: Vec::new(),
            theme: None,
        }
    }
}

#[derive(FromMeta)]
pub(crate) enum Theme {
    Light,
    Dark,
}

/// `meta("key" = value, ..)`.
#[derive(Default)]
pub(crate) struct MetaEntries(pub Vec<MetaEntry>);

pub(crate) struct MetaEntry {
    pub key: String,
    pub value: Expr,
}

impl Parse for MetaEntry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let key = if input.peek(LitStr) {
            input.parse::<LitStr>()?.value()
        } else {
            input.parse::<Ident>()?.to_string()
        };
        input.parse::<Token![=]>()?;
        let value = input.parse()?;
        Ok(Self { key, value })
    }
}

impl FromMeta for MetaEntries {
    fn from_meta(meta: &Meta) -> Result<Self> {
        let Meta::List(list) = meta else {
            let message = r#"expected `meta("com.example/key" = value, ..)`"#;
            return Err(create_error_on(meta, message));
        };
        let entries = list.parse_args_with(Punctuated::<MetaEntry, Token![,]>::parse_terminated)?;
        Ok(Self(entries.into_iter().collect()))
    }
}
