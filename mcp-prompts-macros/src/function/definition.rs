//! Generates the builder calls that define a prompt or a resource.
// The code that darling generates for a `multiple` field triggers this lint.
#![allow(clippy::redundant_field_names)]

use darling::util::Flag;
use darling::{Error, FromMeta, Result};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Ident, LitStr, Path, ReturnType, Signature};

use super::DefinitionKind;
use super::signature::parse_signature;
use crate::argument::{Argument, create_variable, get_parameters_variable};
use crate::diagnostics::{create_error_at, create_error_on};
use crate::doc_comment::expand_description;
use crate::options::{
    Icon, MetaEntries, MetaEntry, Theme, VerbatimExpr, check_name, get_default_crate_path,
    parse_name, parse_options, parse_tags,
};

#[derive(FromMeta)]
struct FunctionOptions {
    #[darling(default, with = parse_name)]
    name: Option<LitStr>,
    title: Option<VerbatimExpr>,
    description: Option<VerbatimExpr>,
    #[darling(multiple)]
    icon: Vec<Icon>,
    #[darling(default)]
    meta: MetaEntries,
    #[darling(default, with = parse_tags)]
    tags: Vec<LitStr>,
    blocking: Flag,
    disable_model_invocation: Flag,
    #[darling(rename = "crate")]
    crate_path: Option<Path>,
    uri: Option<LitStr>,
    mime_type: Option<LitStr>,
}

/// A function that has passed every check that does not need its resolved types.
pub(crate) struct Definition {
    pub crate_path: Path,
    kind: DefinitionKind,
    name: String,
    description: Option<TokenStream>,
    options: FunctionOptions,
    arguments: Vec<Argument>,
    signature: Signature,
    is_in_impl: bool,
}

/// Returns the variable that holds the `Arc` of a method's `self`.
pub(crate) fn get_receiver_variable() -> Ident {
    create_variable("this")
}

impl Definition {
    /// `impl_crate_path` is the crate path of the enclosing `#[prompts]` block, if there is one.
    pub fn new(
        kind: DefinitionKind,
        options: TokenStream,
        attributes: &[Attribute],
        signature: &Signature,
        impl_crate_path: Option<&Path>,
    ) -> Result<Self> {
        let mut errors = Error::accumulator();
        let options = errors.handle(parse_options::<FunctionOptions>(options));
        let arguments = errors.handle(parse_signature(signature));
        let Some(options) = options else {
            return Err(Error::multiple(errors.into_inner()));
        };
        let ident = &signature.ident;
        let default_name = LitStr::new(&ident.unraw().to_string(), ident.span());
        let name = options.name.clone().unwrap_or(default_name);
        errors.handle(check_name(&name.value(), name.span()));
        errors.handle(check_options(kind, &options, signature));
        errors.finish()?;

        let crate_path = options.crate_path.as_ref().or(impl_crate_path);
        let crate_path = crate_path.cloned().unwrap_or_else(get_default_crate_path);
        let description = match &options.description {
            Some(description) => Some(description.to_token_stream()),
            None => expand_description(attributes, &crate_path),
        };
        Ok(Self {
            crate_path,
            kind,
            name: name.value(),
            description,
            options,
            arguments: arguments.unwrap_or_default(),
            signature: signature.clone(),
            is_in_impl: impl_crate_path.is_some(),
        })
    }

    /// Returns the chain of builder calls that describes the function and supplies its handler.
    pub fn expand_builder(&self) -> TokenStream {
        let crate_path = &self.crate_path;
        let options = &self.options;
        let constructor = self.expand_constructor();
        let title = options.title.iter();
        let description = self.description.iter();
        let icons = options
            .icon
            .iter()
            .map(|icon| expand_icon(icon, crate_path));
        let tags = &options.tags;
        let meta = options.meta.0.iter();
        let meta = meta.map(|MetaEntry { key, value }| quote!(.meta(#key, #value)));
        let disable_model_invocation = options.disable_model_invocation.is_present();
        let disable_model_invocation =
            disable_model_invocation.then(|| quote!(.disable_model_invocation()));
        let declarations = self.arguments.iter().map(|argument| {
            let declaration = argument.expand_declaration(crate_path);
            if argument.is_flattened() {
                quote!(.add_arguments(#declaration))
            } else {
                quote!(.argument(#declaration))
            }
        });
        let receiver = self.is_in_impl.then(get_receiver_variable).into_iter();
        let build_method = match self.kind {
            DefinitionKind::Prompt => quote!(build_prompt),
            DefinitionKind::Resource => quote!(build_resource),
        };
        let mode = match (self.signature.asyncness, options.blocking.is_present()) {
            (Some(_), _) => quote!(Async),
            (None, true) => quote!(Blocking),
            (None, false) => quote!(Inline),
        };
        let parameters = get_parameters_variable();
        let extractions = self
            .arguments
            .iter()
            .map(|argument| argument.expand_extraction(crate_path));
        let call = self.expand_call();
        quote! {
            #constructor
                #(.title(#title))*
                #(.description(#description))*
                #(.icon(#icons))*
                #(.tag(#tags))*
                #(#meta)*
                #disable_model_invocation
                #(#declarations)*
                #(.set_receiver(#receiver.clone()))*
                .#build_method(#crate_path::__private::ExecutionMode::#mode, |#parameters| {
                    #(#extractions)*
                    #call
                })
        }
    }

    fn expand_constructor(&self) -> TokenStream {
        let crate_path = &self.crate_path;
        let name = &self.name;
        let uri = &self.options.uri;
        let mime_type = self.options.mime_type.iter();
        match self.kind {
            DefinitionKind::Prompt => quote!(#crate_path::Prompt::builder(#name)),
            DefinitionKind::Resource => {
                quote!(#crate_path::Resource::builder(#name, #uri) #(.set_mime_type(#mime_type))*)
            }
        }
    }

    /// Returns the call of the user's function. Each part has the span of the code that the user
    /// must change if that part does not type-check.
    fn expand_call(&self) -> TokenStream {
        let name = &self.signature.ident;
        let parameters = get_parameters_variable();
        let self_type = self
            .is_in_impl
            .then(|| quote_spanned!(name.span()=> Self::));
        let receiver = self.signature.receiver();
        let receiver = receiver.map(|_| quote!(#parameters.get_receiver()?,));
        let variables = self.arguments.iter().map(|argument| &argument.variable);
        let arguments = quote!(#receiver #(#variables?),*);

        let return_span = match &self.signature.output {
            ReturnType::Default => name.span(),
            ReturnType::Type(_, ty) => ty.span(),
        };
        let prepare_call = quote_spanned!(return_span=> prepare_call());
        if self.signature.asyncness.is_some() {
            quote_spanned! {name.span()=>
                #parameters.#prepare_call?.convert_future(#self_type #name(#arguments))
            }
        } else {
            quote!(#parameters.#prepare_call?.convert_value(#self_type #name(#arguments)))
        }
    }
}

fn check_options(
    kind: DefinitionKind,
    options: &FunctionOptions,
    signature: &Signature,
) -> Result<()> {
    if options.blocking.is_present() && signature.asyncness.is_some() {
        let message = "`blocking` requires a synchronous function; remove `blocking` or `async`";
        return Err(create_error_at(options.blocking.span(), message));
    }
    match (kind, options.uri.as_ref().or(options.mime_type.as_ref())) {
        (DefinitionKind::Prompt, Some(option)) => Err(create_error_on(
            option,
            "only `#[resource]` accepts `uri` and `mime_type`",
        )),
        (DefinitionKind::Resource, _) if options.disable_model_invocation.is_present() => {
            Err(create_error_at(
                options.disable_model_invocation.span(),
                "only `#[prompt]` accepts `disable_model_invocation`; a resource is never a tool",
            ))
        }
        (DefinitionKind::Resource, _) if options.uri.is_none() => Err(create_error_at(
            Span::call_site(),
            r#"a resource requires `uri`, as in `#[resource(uri = "docs://{page}")]`"#,
        )),
        _ => Ok(()),
    }
}

fn expand_icon(icon: &Icon, crate_path: &Path) -> TokenStream {
    let src = &icon.src;
    let mime_type = icon.mime_type.iter();
    let sizes = &icon.sizes;
    let sizes = (!sizes.is_empty()).then(|| quote!(.sizes([#(#sizes),*])));
    let theme = icon.theme.as_ref().map(|theme| match theme {
        Theme::Light => quote!(.theme(#crate_path::Theme::Light)),
        Theme::Dark => quote!(.theme(#crate_path::Theme::Dark)),
    });
    quote!(#crate_path::Icon::new(#src) #(.mime_type(#mime_type))* #sizes #theme)
}
