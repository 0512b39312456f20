//! The template values of structs and maps. Reading a field that they lack is an error.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectExt};

use crate::template::check::format_unknown_name_error;

/// What the objects of one render share.
#[derive(Debug)]
pub(super) struct LookupState {
    optional_keys: Arc<[String]>,
    /// The first lookup of an unknown field. It yields an undefined value, which filters such as
    /// `selectattr`, `sort` and `default` accept, so this is checked after the render.
    first_error: OnceLock<String>,
}

impl LookupState {
    pub fn new(optional_keys: Arc<[String]>) -> Self {
        Self {
            optional_keys,
            first_error: OnceLock::new(),
        }
    }

    pub fn get_first_error(&self) -> Option<&str> {
        self.first_error.get().map(String::as_str)
    }

    /// A filter looks up the same name in every item, so only the first message is computed.
    #[cold]
    fn record_error(&self, format_message: impl FnOnce() -> String) {
        self.first_error.get_or_init(format_message);
    }
}

/// The fields of the struct that derives `Template`. Other names resolve to global functions.
#[derive(Debug)]
pub(super) struct Variables {
    pub names: &'static [&'static str],
    /// Indexed like `names`.
    pub values: Vec<Value>,
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        let index = self.names.iter().position(|name| *name == key)?;
        self.values.get(index).cloned()
    }
}

#[derive(Debug)]
pub(super) struct StructObject {
    pub fields: Vec<(&'static str, Value)>,
    pub lookups: Arc<LookupState>,
}

impl StructObject {
    fn find_field(&self, key: &str) -> Option<Value> {
        let (_, value) = self.fields.iter().find(|(name, _)| *name == key)?;
        Some(value.clone())
    }
}

// minijinja calls `get_value_by_str` for `a.b`, and `get_value` for `a["b"]` and `"b" in a`.
impl Object for StructObject {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.find_field(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        let value = self.find_field(key);
        if value.is_none() {
            self.lookups.record_error(|| {
                let names = Vec::from_iter(self.fields.iter().map(|(name, _)| *name));
                format_unknown_name_error("field", key, &names)
            });
        }
        value
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.mapped_enumerator(|this| Box::new(this.fields.iter().map(|(name, _)| (*name).into())))
    }
}

/// Sorted by key, so that a `HashMap` renders the same text in every process.
#[derive(Debug)]
pub(super) struct MapObject {
    pub entries: BTreeMap<Value, Value>,
    pub lookups: Arc<LookupState>,
}

impl Object for MapObject {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.entries.get(key).cloned()
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        let value = self.get_value(&key.into());
        if value.is_none() && !self.lookups.optional_keys.iter().any(|name| name == key) {
            // The other keys are data, which must stay out of the log.
            self.lookups.record_error(|| {
                format!("unknown field {key:?}; if it is optional, use `is defined` or `default`")
            });
        }
        value
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.mapped_rev_enumerator(|this| Box::new(this.entries.keys().cloned()))
    }
}
