//! The public handle of a resource, and the matching of URIs against it.

use std::sync::Arc;

use super::path_guard::{Platform, escapes_directory};
use super::uri_template::UriTemplate;
use super::{Definition, Info, PromptBuilder};
use crate::argument::RawArgument;
use crate::content::ResourceData;
use crate::handler::States;

/// A resource that prompts can embed or link to. [`#[resource]`](macro@crate::resource) creates
/// one from a function.
#[derive(Clone, Copy, Debug)]
#[must_use = "a resource does nothing until it is added to a server"]
pub struct Resource(fn() -> Definition<Option<ResourceData>>);

pub(crate) struct ResourceDefinition {
    /// Its function returns `None` if no resource exists at the URI.
    pub definition: Arc<Definition<Option<ResourceData>>>,
    pub template: UriTemplate,
}

impl Resource {
    #[doc(hidden)]
    pub const fn from_fn(build: fn() -> Definition<Option<ResourceData>>) -> Self {
        Self(build)
    }

    #[doc(hidden)]
    pub fn builder(name: &str, uri: &str) -> PromptBuilder {
        let mut builder = PromptBuilder::new(name);
        builder.info.uri = Some(uri.into());
        builder
    }

    /// Prepares the resource for serving, and appends its setup errors to `errors`.
    pub(crate) fn prepare_definition(
        self,
        states: &States,
        errors: &mut Vec<String>,
    ) -> ResourceDefinition {
        let mut definition = self.0();
        definition.read_signature();
        let mut messages = definition.find_setup_errors(states);
        let info = &definition.info;
        let template = UriTemplate::parse_template(info.uri.as_deref().unwrap_or_default());
        match &template {
            Ok(template) => messages.extend(check_variables(template, info)),
            Err(message) => messages.push(message.clone()),
        }
        for message in messages {
            errors.push(format!("resource {:?}: {message}", info.name));
        }
        ResourceDefinition {
            definition: definition.into(),
            template: template.unwrap_or_default(),
        }
    }
}

/// Returns a message for each variable without a parameter, and each parameter without a variable.
fn check_variables(template: &UriTemplate, info: &Info) -> Vec<String> {
    let variables = Vec::from_iter(template.list_variables());
    let parameters = Vec::from_iter(info.arguments.iter().map(|argument| &*argument.name));
    let mut errors = Vec::new();
    for name in variables.iter().filter(|name| !parameters.contains(name)) {
        errors.push(format!("the URI variable {{{name}}} is not a parameter"));
    }
    for name in parameters.iter().filter(|name| !variables.contains(name)) {
        errors.push(format!(
            "the parameter {name:?} is not in the URI; add {{{name}}}"
        ));
    }
    errors
}

impl ResourceDefinition {
    /// Returns the arguments in `uri`, if it matches the template and no argument could escape a
    /// directory that the handler joins it to.
    pub fn match_uri<'a>(&'a self, uri: &'a str) -> Option<Vec<RawArgument<'a>>> {
        let values = self.template.match_uri(uri)?;
        let is_safe = values.iter().all(|value| self.is_safe_path(value));
        is_safe.then_some(values)
    }

    /// Checks the value as a whole and each parsed item, since a JSON array can encode `..`.
    fn is_safe_path(&self, value: &RawArgument<'_>) -> bool {
        let mut arguments = self.definition.info.arguments.iter();
        let argument = arguments.find(|argument| argument.name == value.name);
        let items = argument.and_then(|argument| argument.parse_items(value).ok());
        let is_safe = |text: &str| !escapes_directory(text, Platform::CURRENT);
        is_safe(value.get_text()) && items.iter().flatten().all(|item| is_safe(item))
    }

    /// Returns the URI or URI template as it was declared.
    pub fn get_uri(&self) -> &str {
        self.definition.info.uri.as_deref().unwrap_or_default()
    }
}
