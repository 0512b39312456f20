//! Host compatibility: adapts listings, arguments and results to the limitations of each host.
//!
//! [`PROFILES`] describes the hosts. For a `prompts/get` request from one of them, dispatch calls
//! [`Profile::bind_arguments`] before middleware, [`Profile::adapt_reply`] after it, and
//! [`Profile::build_fallback`] if the request fails. Nothing here performs I/O or depends on the
//! protocol version.

mod binding;
pub(crate) mod flatten;
mod listing;
mod placeholder;
mod profile;
mod settings;
mod template;
mod tools;
mod words;

#[cfg(feature = "cli")]
pub(crate) use binding::find_surplus_argument_name;
#[cfg(feature = "cli")]
pub(crate) use profile::PROFILES;
pub(crate) use profile::Profile;
pub(crate) use settings::HostSettings;
pub(crate) use template::FallbackContext;
#[cfg(feature = "cli")]
pub(crate) use template::select_deferred_arguments;
pub(crate) use tools::{ToolNames, build_instructions};

use self::placeholder::PlaceholderSyntax;
use self::profile::ArgumentInput;
use crate::argument::{Argument, RawArgument};
use crate::content::Reply;
use crate::definition::Info;
use crate::error::Result;

/// Reports whether a prompt accepts the given arguments, without running its handler.
pub(crate) type ArgumentValidator<'a> = &'a dyn Fn(&[RawArgument<'_>]) -> bool;

impl Profile {
    /// Whether [`list_arguments`](Self::list_arguments) can differ from the declared arguments.
    pub fn adapts_listing(&self) -> bool {
        self.argument_input != ArgumentInput::Named
    }

    /// Returns the arguments that `prompts/list` shows to this host.
    pub fn list_arguments(&self, info: &Info) -> Vec<Argument> {
        listing::list_arguments(self.argument_input, &info.arguments)
    }

    /// Whether `name` is an argument that this profile lists and the prompt does not declare.
    pub fn is_added_argument(&self, info: &Info, name: &str) -> bool {
        let has_name = |argument: &Argument| argument.name == name;
        !info.arguments.iter().any(has_name) && self.list_arguments(info).iter().any(has_name)
    }

    /// Converts the arguments that the host sent into the arguments that the prompt declares.
    /// Returns `None` if `supplied` needs no conversion.
    pub fn bind_arguments(
        &self,
        info: &Info,
        supplied: &[RawArgument<'_>],
        is_valid: ArgumentValidator<'_>,
    ) -> Result<Option<Vec<RawArgument<'static>>>> {
        match self.argument_input {
            ArgumentInput::Named => Ok(None),
            ArgumentInput::OneWordEach => binding::bind_word_arguments(info, supplied, is_valid),
            ArgumentInput::Line(style) => {
                binding::bind_line_argument(style, info, supplied, is_valid)
            }
            ArgumentInput::Deferred(syntax) => template::bind_markers(syntax, info, supplied),
        }
    }

    /// Converts a successful result into a form that the host passes to the model intact.
    /// `supplied` holds the arguments as the host sent them, before binding.
    pub fn adapt_reply(
        &self,
        info: &Info,
        supplied: &[RawArgument<'_>],
        mut reply: Reply,
    ) -> Result<Reply> {
        reply.messages = self.result_format.convert_messages(reply.messages);
        match self.get_placeholder_syntax() {
            Some(syntax) => template::replace_markers(syntax, info, supplied, reply),
            None => Ok(reply),
        }
    }

    /// Returns the result that replaces an error, if this host hides errors from the user.
    pub fn build_fallback(&self, context: &FallbackContext<'_>) -> Option<Reply> {
        let syntax = self.get_placeholder_syntax()?;
        Some(template::build_fallback(syntax, context))
    }

    /// Whether the host requests a prompt without the user's input, and inserts the input later.
    pub fn defers_input(&self) -> bool {
        self.get_placeholder_syntax().is_some()
    }

    fn get_placeholder_syntax(&self) -> Option<PlaceholderSyntax> {
        match self.argument_input {
            ArgumentInput::Deferred(syntax) => Some(syntax),
            _ => None,
        }
    }
}
