//! Converts a `Serialize` value to a template value, copying each string once.
//!
//! minijinja's own serializer does not fit: it postpones errors, prints `None` and the rounding
//! error of an `f32`, and creates objects in which a filter can miss a field without an error.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use minijinja::Value;
use serde::de::value::Error;
use serde::ser::{self, Serialize};

use super::environment::ABSENT_VALUE;
use super::objects::{LookupState, MapObject, StructObject};

pub(super) struct ValueSerializer<'a> {
    optional_keys: &'a Arc<[String]>,
    /// Created for the first struct or map.
    lookups: OnceCell<Arc<LookupState>>,
}

impl<'a> ValueSerializer<'a> {
    pub fn new(optional_keys: &'a Arc<[String]>) -> Self {
        Self {
            optional_keys,
            lookups: OnceCell::new(),
        }
    }

    pub fn into_lookups(self) -> Option<Arc<LookupState>> {
        self.lookups.into_inner()
    }

    fn share_lookups(&self) -> Arc<LookupState> {
        let create_state = || Arc::new(LookupState::new(self.optional_keys.clone()));
        self.lookups.get_or_init(create_state).clone()
    }

    /// Puts `value` in a map under the name of its enum variant, as JSON does.
    fn wrap_variant(&self, variant: Option<&'static str>, value: Value) -> Value {
        match variant {
            Some(name) => Value::from_object(MapObject {
                entries: BTreeMap::from([(name.into(), value)]),
                lookups: self.share_lookups(),
            }),
            None => value,
        }
    }

    fn start_compound<T>(&'a self, variant: Option<&'static str>, len: usize) -> Compound<'a, T> {
        Compound {
            serializer: self,
            variant,
            items: Vec::with_capacity(len),
        }
    }
}

/// Implements the methods whose parameter converts to a `Value` directly.
macro_rules! serialize_scalars {
    ($($method:ident($scalar:ty)),*) => {$(
        fn $method(self, value: $scalar) -> Result<Value, Error> {
            Ok(value.into())
        }
    )*};
}

impl<'a> ser::Serializer for &'a ValueSerializer<'a> {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Compound<'a, Value>;
    type SerializeTuple = Compound<'a, Value>;
    type SerializeTupleStruct = Compound<'a, Value>;
    type SerializeTupleVariant = Compound<'a, Value>;
    type SerializeMap = Compound<'a, (Value, Value)>;
    type SerializeStruct = Compound<'a, (&'static str, Value)>;
    type SerializeStructVariant = Compound<'a, (&'static str, Value)>;

    serialize_scalars! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_f64(f64), serialize_bool(bool),
        serialize_char(char), serialize_str(&str), serialize_bytes(&[u8])
    }

    /// Converts through the decimal digits, because `0.1_f32 as f64` prints as 0.10000000149….
    fn serialize_f32(self, value: f32) -> Result<Value, Error> {
        self.serialize_f64(value.to_string().parse().unwrap_or(value.into()))
    }

    fn serialize_none(self) -> Result<Value, Error> {
        Ok(ABSENT_VALUE.clone())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value, Error> {
        self.serialize_none()
    }

    fn serialize_unit_struct(self, _name: &'static str) -> Result<Value, Error> {
        self.serialize_none()
    }

    fn serialize_unit_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
    ) -> Result<Value, Error> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Value, Error> {
        Ok(self.wrap_variant(Some(variant), value.serialize(self)?))
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Self::SerializeSeq, Error> {
        Ok(self.start_compound(None, len.unwrap_or(0)))
    }

    fn serialize_tuple(self, len: usize) -> Result<Self::SerializeTuple, Error> {
        Ok(self.start_compound(None, len))
    }

    fn serialize_tuple_struct(
        self,
        _name: &'static str,
        len: usize,
    ) -> Result<Self::SerializeTupleStruct, Error> {
        Ok(self.start_compound(None, len))
    }

    fn serialize_tuple_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self::SerializeTupleVariant, Error> {
        Ok(self.start_compound(Some(variant), len))
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Self::SerializeMap, Error> {
        Ok(self.start_compound(None, len.unwrap_or(0)))
    }

    fn serialize_struct(
        self,
        _name: &'static str,
        len: usize,
    ) -> Result<Self::SerializeStruct, Error> {
        Ok(self.start_compound(None, len))
    }

    fn serialize_struct_variant(
        self,
        _name: &'static str,
        _index: u32,
        variant: &'static str,
        len: usize,
    ) -> Result<Self::SerializeStructVariant, Error> {
        Ok(self.start_compound(Some(variant), len))
    }
}

/// Collects the items of a list, the entries of a map or the fields of a struct.
pub(super) struct Compound<'a, T> {
    serializer: &'a ValueSerializer<'a>,
    variant: Option<&'static str>,
    items: Vec<T>,
}

macro_rules! implement_list_traits {
    ($($name:ident::$method:ident),*) => {$(
        impl ser::$name for Compound<'_, Value> {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                self.items.push(value.serialize(self.serializer)?);
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                let list = Value::from_object(self.items);
                Ok(self.serializer.wrap_variant(self.variant, list))
            }
        }
    )*};
}

implement_list_traits! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
}

macro_rules! implement_struct_traits {
    ($($name:ident),*) => {$(
        impl ser::$name for Compound<'_, (&'static str, Value)> {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                name: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                self.items.push((name, value.serialize(self.serializer)?));
                Ok(())
            }

            /// A field that `skip_serializing_if` omits is `None`, not unknown.
            fn skip_field(&mut self, name: &'static str) -> Result<(), Error> {
                self.items.push((name, ABSENT_VALUE.clone()));
                Ok(())
            }

            fn end(self) -> Result<Value, Error> {
                let object = Value::from_object(StructObject {
                    fields: self.items,
                    lookups: self.serializer.share_lookups(),
                });
                Ok(self.serializer.wrap_variant(self.variant, object))
            }
        }
    )*};
}

implement_struct_traits!(SerializeStruct, SerializeStructVariant);

impl ser::SerializeMap for Compound<'_, (Value, Value)> {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.items
            .push((key.serialize(self.serializer)?, Value::UNDEFINED));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let Some((_, entry_value)) = self.items.last_mut() else {
            return Err(ser::Error::custom("a map value has no key"));
        };
        *entry_value = value.serialize(self.serializer)?;
        Ok(())
    }

    fn end(self) -> Result<Value, Error> {
        Ok(Value::from_object(MapObject {
            entries: BTreeMap::from_iter(self.items),
            lookups: self.serializer.share_lookups(),
        }))
    }
}
