//! The contents of a baseline file. Users commit these files, so any change to the serialized form
//! requires a new [`FORMAT_VERSION`], and a reader for the earlier versions.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt::Display;
use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::argument::{Argument, Kind};
use crate::definition::Info;
use crate::hosts::find_surplus_argument_name;
use crate::server::{Server, Snapshot};

pub(super) const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(in crate::cli::check) struct Baseline {
    version: u64,
    pub(super) offers_tools: bool,
    pub(super) max_message_size: usize,
    /// Sorted by name.
    pub(super) prompts: Vec<PromptRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PromptRecord {
    pub name: String,
    /// `None` if only the user may invoke the prompt.
    pub tool_name: Option<String>,
    /// Whether an anonymous caller can see the prompt.
    pub public: bool,
    /// The scopes that `require_scope` demands.
    pub scopes: BTreeSet<String>,
    /// The argument that takes the surplus words in hosts that bind words by position.
    pub surplus_argument: Option<String>,
    pub arguments: Vec<ArgumentRecord>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ArgumentRecord {
    pub name: String,
    pub required: bool,
    #[serde(rename = "type")]
    pub item_type: TypeRecord,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub list: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub non_empty: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) enum TypeRecord {
    Text,
    Boolean,
    Integer {
        min: DecimalString<i128>,
        max: DecimalString<u128>,
    },
    Number,
    Float32,
    Choice {
        values: Vec<String>,
        /// Maps each alias to the value that it selects.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        aliases: BTreeMap<String, String>,
    },
    /// The name of a `FromStr` type.
    Parsed(String),
}

/// An integer that is stored as a string, because JSON tools round numbers above 2^53.
#[derive(PartialEq)]
pub(super) struct DecimalString<T>(pub T);

impl<T: Display> Serialize for DecimalString<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for DecimalString<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map(Self).map_err(D::Error::custom)
    }
}

impl Baseline {
    /// Records every prompt of `snapshot`, including those that some callers cannot see.
    pub fn from_server(server: &Server, snapshot: &Snapshot) -> Self {
        let settings = server.get_settings();
        let public_names = HashSet::<_>::from_iter(server.list().into_iter().map(|info| info.name));
        let create_record = |info: &Info| {
            let rules = settings.scope_rules.iter();
            let rules = rules.filter(|rule| info.has_tag(&rule.tag));
            let tool_name = snapshot.get_tool_names().get_tool_name(&info.name);
            PromptRecord {
                name: info.name.clone(),
                tool_name: (!info.disables_model_invocation).then(|| tool_name.into()),
                public: public_names.contains(&info.name),
                scopes: rules.map(|rule| rule.scope.clone()).collect(),
                surplus_argument: find_surplus_argument_name(&info.arguments).map(Into::into),
                arguments: info.arguments.iter().map(ArgumentRecord::from).collect(),
            }
        };
        let prompts = snapshot.list_prompts().iter();
        Self {
            version: FORMAT_VERSION,
            offers_tools: settings.server_info.offers_tools(),
            max_message_size: settings.limits.max_message_size,
            prompts: prompts.map(|prompt| create_record(&prompt.info)).collect(),
        }
    }
}

impl From<&Argument> for ArgumentRecord {
    fn from(argument: &Argument) -> Self {
        Self {
            name: argument.name.clone(),
            required: argument.required,
            item_type: argument.into(),
            list: argument.is_list,
            non_empty: argument.non_empty,
            max_length: argument.max_len,
            default: argument.shown_default.clone(),
        }
    }
}

impl From<&Argument> for TypeRecord {
    fn from(argument: &Argument) -> Self {
        match &argument.kind {
            Kind::Text => Self::Text,
            Kind::Boolean => Self::Boolean,
            Kind::Integer { min, max } => Self::Integer {
                min: DecimalString(*min),
                max: DecimalString(*max),
            },
            Kind::Number if argument.has_single_precision() => Self::Float32,
            Kind::Number => Self::Number,
            Kind::Choice(values, aliases) => Self::Choice {
                values: values.clone(),
                aliases: aliases
                    .iter()
                    .map(|(alias, index)| ((*alias).into(), values[*index].clone()))
                    .collect(),
            },
            Kind::Parsed(type_name) => Self::Parsed((*type_name).into()),
        }
    }
}
