//! The metadata of a prompt or a resource.

use super::{NAME_RULE, is_valid_name};
use crate::argument::Argument;
use crate::content::{Icon, Meta, validate_meta_key};

/// The metadata of a prompt or a resource: everything that is known without running it.
///
/// ```
/// use mcp_prompts::{Server, prompt};
///
/// /// Say hello.
/// #[prompt(tags = ["demo"])]
/// fn hello(name: Option<&str>) -> &'static str { "Hello" }
///
/// let listed = Server::builder("demo", "1.0.0").prompts([HELLO]).build()?.list();
/// assert_eq!(listed[0].description.as_deref(), Some("Say hello."));
/// assert!(listed[0].has_tag("demo") && !listed[0].arguments[0].required);
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[doc(alias = "Metadata")]
pub struct Info {
    /// The name that requests use.
    pub name: String,
    /// The display name.
    pub title: Option<String>,
    /// The description that hosts show.
    pub description: Option<String>,
    /// The icons that hosts may show.
    pub icons: Vec<Icon>,
    /// Labels for visibility rules. They are not sent to clients.
    pub tags: Vec<String>,
    /// The entries of `_meta` in listings.
    pub meta: Meta,
    /// The arguments, in the order of the function's parameters.
    pub arguments: Vec<Argument>,
    /// The URI or URI template of a resource. `None` for a prompt.
    pub uri: Option<String>,
    /// The MIME type of a resource, if its author declared one.
    pub mime_type: Option<String>,
    /// Whether only the user may invoke the prompt. It is then never offered as a tool.
    pub disables_model_invocation: bool,
    /// Whether `tags` were read from a file, whose author may have mistyped a separator.
    pub(crate) has_free_form_tags: bool,
}

impl Info {
    /// Returns whether `tags` contains `tag`, ignoring case.
    pub fn has_tag(&self, tag: &str) -> bool {
        // Uppercasing merges the letters that have two lowercase forms, such as `σ` and `ς`.
        fn fold_case(text: &str) -> impl Iterator<Item = char> {
            text.chars()
                .flat_map(char::to_lowercase)
                .flat_map(char::to_uppercase)
        }
        self.tags.iter().any(|candidate| {
            if candidate.is_ascii() && tag.is_ascii() {
                candidate.eq_ignore_ascii_case(tag)
            } else {
                fold_case(candidate).eq(fold_case(tag))
            }
        })
    }

    /// Returns whether a `require_scope` rule for `tag` applies.
    ///
    /// Free-form tags match by word, so that `[ops admin]` or `ops/admin` does not bypass the rule.
    /// `has_tag` stays exact: `public relations` must not satisfy a rule that allows `public`.
    pub(crate) fn is_restricted_by(&self, tag: &str) -> bool {
        self.has_tag(tag)
            || self.has_free_form_tags && self.tags.iter().any(|text| contains_word(text, tag))
    }

    /// Returns a message for each invalid name, `_meta` key and argument declaration.
    pub(super) fn find_setup_errors(&self) -> Vec<String> {
        let mut errors = Vec::new();
        if !is_valid_name(&self.name) {
            errors.push(format!("{:?} {NAME_RULE}", self.name));
        }
        errors.extend(self.meta.keys().filter_map(|key| validate_meta_key(key)));
        for argument in &self.arguments {
            let name = &argument.name;
            if name.is_empty() {
                errors.push("an argument has an empty name".into());
            }
            if argument.has_unlisted_default() {
                let default = argument.get_default().unwrap_or_default();
                errors.push(format!(
                    "argument {name:?}: the default {default:?} is not among the choices"
                ));
            }
            if let Some(error) = &argument.setup_error {
                errors.push(format!("argument {name:?}: {error}"));
            }
        }
        errors
    }
}

/// Returns whether `word` is one of several words in `text`, ignoring case.
fn contains_word(text: &str, word: &str) -> bool {
    let is_word_character = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    if text.chars().all(is_word_character) {
        return false;
    }
    let text = text.to_lowercase();
    text.match_indices(&word.to_lowercase())
        .any(|(start, word)| {
            !text[..start].ends_with(is_word_character)
                && !text[start + word.len()..].starts_with(is_word_character)
        })
}
