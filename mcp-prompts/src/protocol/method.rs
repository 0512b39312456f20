//! The table of request methods.

use super::{
    CompleteParams, Field, InitializeParams, InvokeParams, JsonObject, ListParams, ListenParams,
    NoParams, ReadResourceParams, UriParams,
};

/// Defines [`Method`] and [`Params`] from rows of the form `"name" => Variant(ParameterType)`.
macro_rules! define_methods {
    ($($name:literal => $variant:ident($params:ty),)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Method {
            $($variant,)*
        }

        impl Method {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        /// A request's method, with the parameters of that method only.
        #[derive(Clone, Debug)]
        pub(crate) enum Params<'a> {
            $($variant($params),)*
            /// A method that is not in the table, by name.
            Unknown(Box<str>),
        }

        impl<'a> Params<'a> {
            /// Returns the empty parameters of the method `name`.
            pub fn for_method(name: &str) -> Self {
                match name {
                    $($name => Self::$variant(Default::default()),)*
                    _ => Self::Unknown(name.into()),
                }
            }

            pub fn get_method_name(&self) -> &str {
                match self {
                    $(Self::$variant(_) => Method::$variant.as_str(),)*
                    Self::Unknown(name) => name,
                }
            }

            pub(super) fn get_field(&mut self, key: &str) -> Field<'_, 'a> {
                match self {
                    $(Self::$variant(params) => params.get_field(key),)*
                    Self::Unknown(_) => Field::Unknown,
                }
            }

            pub(super) fn into_owned(self) -> Params<'static> {
                match self {
                    $(Self::$variant(params) => Params::$variant(params.into_owned()),)*
                    Self::Unknown(name) => Params::Unknown(name),
                }
            }
        }
    };
}

define_methods! {
    "prompts/get" => GetPrompt(InvokeParams<'a>),
    "prompts/list" => ListPrompts(ListParams<'a>),
    "completion/complete" => Complete(CompleteParams<'a>),
    "server/discover" => Discover(NoParams),
    "subscriptions/listen" => Listen(ListenParams),
    "initialize" => Initialize(InitializeParams<'a>),
    "ping" => Ping(NoParams),
    "logging/setLevel" => SetLevel(NoParams),
    "resources/list" => ListResources(ListParams<'a>),
    "resources/templates/list" => ListTemplates(ListParams<'a>),
    "resources/read" => ReadResource(ReadResourceParams<'a>),
    "tools/list" => ListTools(ListParams<'a>),
    "tools/call" => CallTool(InvokeParams<'a>),
    "skills/list" => ListSkills(ListParams<'a>),
    "skills/get" => GetSkill(UriParams<'a>),
    "resources/directory/read" => ReadDirectory(UriParams<'a>),
}
