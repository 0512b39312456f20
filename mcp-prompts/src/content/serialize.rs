//! `Serialize` for results, in MCP's shape.
//!
//! The codec is the only definition of that shape. These impls encode a `prompts/get` response with
//! it, and pass the relevant part of the JSON to the serializer.

use std::collections::BTreeMap;

use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Content, Message, Reply};
use crate::codec::{Response, encode_response};
use crate::protocol::{RequestId, Revision, ServerInfo};

/// The latest protocol version whose results have no members besides the reply's. It supports every
/// content type and field.
const REVISION: Revision = Revision::V2025_11_25;

#[derive(Deserialize)]
struct EncodedResponse<T> {
    result: T,
}

#[derive(Deserialize)]
struct SingleMessageResult<T> {
    messages: (T,),
}

#[derive(Deserialize)]
struct EncodedMessage<T> {
    content: T,
}

/// Serializes as MCP's `GetPromptResult`.
impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = encode_reply(self.clone());
        let result = parse_result::<_, S::Error>(&json)?;
        JsonTranscoder(result).serialize(serializer)
    }
}

/// Serializes as MCP's `PromptMessage`.
impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = encode_reply(self.clone().into());
        let result = parse_result::<SingleMessageResult<_>, S::Error>(&json)?;
        JsonTranscoder(result.messages.0).serialize(serializer)
    }
}

/// Serializes as MCP's `ContentBlock`.
impl Serialize for Content {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = encode_reply(self.clone().into());
        let result = parse_result::<SingleMessageResult<EncodedMessage<_>>, S::Error>(&json)?;
        JsonTranscoder(result.messages.0.content).serialize(serializer)
    }
}

fn encode_reply(reply: Reply) -> Vec<u8> {
    let response = Ok(Response::Prompt {
        reply,
        default_description: None,
    });
    let id = RequestId::Number(0);
    let mut json = Vec::new();
    encode_response(&mut json, &id, &response, &ServerInfo::default(), REVISION);
    json
}

fn parse_result<'a, T: Deserialize<'a>, E: Error>(json: &'a [u8]) -> Result<T, E> {
    let response: EncodedResponse<T> = serde_json::from_slice(json).map_err(E::custom)?;
    Ok(response.result)
}

/// Serializes JSON text in any format. Parsing it as a [`Value`] instead would limit the depth of
/// `_meta`, and could change the last digit of a float.
#[derive(Deserialize)]
#[serde(transparent)]
struct JsonTranscoder<'a>(#[serde(borrow)] &'a RawValue);

impl<'a> JsonTranscoder<'a> {
    fn parse_json<T: Deserialize<'a>, E: Error>(&self) -> Result<T, E> {
        serde_json::from_str(self.0.get()).map_err(E::custom)
    }
}

impl Serialize for JsonTranscoder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = self.0.get();
        if json.starts_with('{') {
            serializer.collect_map(self.parse_json::<BTreeMap<String, Self>, S::Error>()?)
        } else if json.starts_with('[') {
            serializer.collect_seq(self.parse_json::<Vec<Self>, S::Error>()?)
        } else {
            match self.parse_json::<Value, S::Error>()? {
                Value::Number(number) if number.is_f64() => {
                    serializer.serialize_f64(json.parse().map_err(S::Error::custom)?)
                }
                scalar => scalar.serialize(serializer),
            }
        }
    }
}
