//! The procedural macros of [`mcp-prompts`](https://docs.rs/mcp-prompts), which re-exports them.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod argument;
mod choice;
mod default_value;
mod diagnostics;
mod doc_comment;
#[cfg(test)]
mod expansion_tests;
mod fields;
mod function;
// This module and `text_file` are symbolic links to the runtime's, for `template::check`.
#[cfg(feature = "template")]
#[allow(dead_code)]
#[cfg_attr(unresolved_links, path = "../../mcp-prompts/src/message_format.rs")]
mod message_format;
mod methods;
mod options;
#[cfg(test)]
mod parity_tests;
#[cfg(feature = "template")]
mod template;
mod text;
#[cfg(feature = "template")]
#[cfg_attr(unresolved_links, path = "../../mcp-prompts/src/text_file.rs")]
mod text_file;

use fields::StructKind;
use function::DefinitionKind;
use proc_macro::TokenStream;

/// Defines a prompt from a synchronous or async function. The function remains callable, and the
/// macro adds a `const` of type `Prompt` with the function's name in uppercase.
///
/// ```
/// use mcp_prompts::{Server, prompt, text};
///
/// /// Quiz me on a topic.
/// #[prompt(title = "Quiz", tags = ["study"])]
/// fn quiz(
///     /// What to ask about.
///     #[arg(non_empty, complete = ["ownership", "traits"])]
///     topic: &str,
///     /// How many questions.
///     #[arg(default = 5)]
///     count: u8,
/// ) -> String {
///     text!("Ask me {count} questions about <topic>{topic}</topic>.")
/// }
///
/// Server::builder("study", "1.0.0").prompts([QUIZ]).build()?;
/// assert_eq!(quiz("traits", 2), "Ask me 2 questions about <topic>traits</topic>.");
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
///
/// The function returns a string, a `Content`, a `Message`, a list of messages, a `Reply` or a
/// struct that derives `Template`, or a `Result` of one of these.
///
/// | `#[prompt(..)]` | |
/// |---|---|
/// | `name = "git.commit"` | 1 to 128 of `A-Z a-z 0-9 _ . -`; by default the function's name |
/// | `title = ".."` | the display name |
/// | `description = ".."` | by default the first paragraph of the doc comment |
/// | `icon = "https://.."` | repeatable; in full, `icon(src = "..", mime_type = "..", sizes = [".."], theme = "dark")` |
/// | `meta("com.example/owner" = "web")` | entries of the listing's `_meta` |
/// | `tags = ["admin"]` | labels for visibility rules |
/// | `disable_model_invocation` | never offers the prompt as a tool; not for resources |
/// | `blocking` | runs a synchronous function on the blocking pool instead of inline |
/// | `crate = path` | the path of `mcp_prompts`, if the dependency is renamed |
///
/// | `#[arg(..)]` | |
/// |---|---|
/// | `name`, `title`, `description` | as above |
/// | `default = ..` | a literal is parsed like user input; any other expression is a value of the type |
/// | `example = ..` | the value that `check` and `try_every_prompt` send: a literal or any `Display` value |
/// | `complete = ..` | a list, or a function of any of `&str` (the partial value), `State<T>` and `Context<'_>` |
/// | `filter = false` | sends the completer's results without matching them against the partial value |
/// | `choices = ..` | restricts a `FromStr + Display` type to these values, like a `Choice` |
/// | `flatten` | reads a struct that derives [`macro@Arguments`] |
/// | `validate = ..` | a `fn(&T) -> Result<(), impl Display>`, whose error the client sees |
/// | `non_empty` | rejects `""` and an empty list |
/// | `max_len = 200` | rejects text that is longer than 200 characters |
#[proc_macro_attribute]
pub fn prompt(options: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_function(DefinitionKind::Prompt, options.into(), item.into()).into()
}

/// Defines a read-only resource from a function, and adds a `const` of type `Resource`.
///
/// `uri` is a fixed URI, or a template whose variables are the parameters: `{name}` matches one
/// segment and `{+name}` matches a path. The function returns text or bytes, in an `Option` if the
/// resource may not exist and in a `Result` if reading may fail. The attribute also accepts
/// `mime_type` and all options of [`macro@prompt`].
///
/// ```
/// use mcp_prompts::{Server, resource};
///
/// /// What to do when a service is down.
/// #[resource(uri = "runbook://{service}", mime_type = "text/markdown")]
/// fn runbook(#[arg(complete = ["api"])] service: &str) -> Option<&'static str> {
///     (service == "api").then_some("1. Roll back.")
/// }
///
/// Server::builder("ops", "1.0.0").resources([RUNBOOK]).build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[proc_macro_attribute]
pub fn resource(options: TokenStream, item: TokenStream) -> TokenStream {
    function::expand_function(DefinitionKind::Resource, options.into(), item.into()).into()
}

/// Enables `#[prompt]` on the methods of an `impl` block, and adds
/// `fn prompts(this) -> Vec<Prompt>`, which takes the value or an `Arc` of it. A completer may also
/// be a method.
///
/// ```
/// use mcp_prompts::{Server, prompts, text};
///
/// struct Wiki { pages: Vec<String> }
///
/// #[prompts]
/// impl Wiki {
///     /// Bring a page up to date.
///     #[prompt]
///     fn refresh(&self, #[arg(complete = Self::titles)] page: &str) -> String {
///         text!("Update <page>{page}</page>, one of our {} pages.", self.pages.len())
///     }
///
///     fn titles(&self) -> &[String] {
///         &self.pages
///     }
/// }
///
/// let wiki = Wiki { pages: vec!["Onboarding".into()] };
/// Server::builder("wiki", "1.0.0").prompts(Wiki::prompts(wiki)).build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[proc_macro_attribute]
pub fn prompts(options: TokenStream, item: TokenStream) -> TokenStream {
    methods::expand_impl_block(options.into(), item.into()).into()
}

/// Implements `FromStr` and `Display` for an enum, so that an argument of this type lists and
/// completes its values.
///
/// Matching ignores case, and treats `-`, `_` and space as equal. `#[choice(rename_all = "..")]`
/// accepts `kebab-case` (the default), `snake_case`, `lowercase`, `UPPERCASE`, `camelCase`,
/// `PascalCase` or `SCREAMING_SNAKE_CASE`.
///
/// For a type that already implements `FromStr` or `Display`, this derive causes a conflict (E0119).
/// Give the type both traits, and list its values with `#[arg(choices = ..)]` instead.
///
/// ```
/// #[derive(mcp_prompts::Choice, Debug, PartialEq)]
/// enum Language {
///     #[choice(name = "c++", alias = "cpp")]
///     Cpp,
///     ObjectiveC,
/// }
///
/// assert_eq!("Objective C".parse(), Ok(Language::ObjectiveC));
/// assert_eq!("CPP".parse::<Language>().unwrap().to_string(), "c++");
/// ```
#[proc_macro_derive(Choice, attributes(choice))]
pub fn derive_choice(item: TokenStream) -> TokenStream {
    choice::expand_choice(&syn::parse_macro_input!(item)).into()
}

/// Defines arguments that several prompts share. Fields accept doc comments and `#[arg(..)]` like
/// the parameters of a prompt. `#[arguments(crate = path)]` sets the path of `mcp_prompts`, if the
/// dependency is renamed.
///
/// ```
/// use mcp_prompts::{Arguments, prompt, text};
///
/// #[derive(Arguments)]
/// struct Target {
///     /// The repository's name.
///     repository: String,
///     #[arg(default = "main")]
///     branch: String,
/// }
///
/// #[prompt]
/// fn review(#[arg(flatten)] target: Target) -> String {
///     text!("Review {} on {}.", target.repository, target.branch)
/// }
/// ```
#[proc_macro_derive(Arguments, attributes(arg, arguments))]
pub fn derive_arguments(item: TokenStream) -> TokenStream {
    fields::expand_struct(StructKind::Arguments, &syn::parse_macro_input!(item)).into()
}

/// Defines an elicitation form from a struct; see `Context::ask` for an example. Fields accept doc
/// comments and `#[arg(..)]` like the parameters of a prompt. `#[form(crate = path)]` sets the path
/// of `mcp_prompts`, if the dependency is renamed.
#[proc_macro_derive(Form, attributes(arg, form))]
pub fn derive_form(item: TokenStream) -> TokenStream {
    fields::expand_struct(StructKind::Form, &syn::parse_macro_input!(item)).into()
}

/// Binds a struct to a Markdown template, so that a prompt can return it. Each field is a variable
/// of the template, and has any `Serialize` type. The template is checked at compile time, and is
/// embedded in the binary with the files that it references. The `Template` trait has an example.
///
/// | `#[template(..)]` | |
/// |---|---|
/// | `path = "prompts/review.md"` | the template, relative to the directory of `Cargo.toml` |
/// | `include_directory = "prompts"` | the base of the paths in the template; by default its directory |
/// | `crate = path` | the path of `mcp_prompts`, if the dependency is renamed |
#[cfg(feature = "template")]
#[proc_macro_derive(Template, attributes(template))]
pub fn derive_template(item: TokenStream) -> TokenStream {
    template::expand_template(&syn::parse_macro_input!(item)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn expand_text(input: TokenStream) -> TokenStream {
    text::expand(input.into()).into()
}
