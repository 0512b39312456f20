//! Decodes the JSON that this crate's server wrote. Any other JSON is a bug, and causes a panic.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::content::{Content, Message, Meta, Reply, ResourceLink};

pub(super) fn parse_json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).expect("the server's output is valid JSON")
}

/// Deserializes `json`, and leaves `null` in its place.
pub(super) fn take_value<T: DeserializeOwned>(json: &mut Value) -> T {
    serde_json::from_value(json.take()).expect("the server's output matches the schema")
}

fn take_or_default<T: DeserializeOwned + Default>(json: &mut Value) -> T {
    take_value::<Option<T>>(json).unwrap_or_default()
}

fn take_string(json: &mut Value) -> String {
    take_value(json)
}

fn take_bytes(json: &mut Value) -> Vec<u8> {
    STANDARD
        .decode(take_string(json))
        .expect("the server's binary data is valid base64")
}

pub(super) fn decode_reply(mut json: Value) -> Reply {
    let mut meta: Meta = take_or_default(&mut json["_meta"]);
    meta.remove(crate::codec::SERVER_INFO_KEY);
    let messages: Vec<Value> = take_value(&mut json["messages"]);
    Reply {
        description: take_value(&mut json["description"]),
        messages: messages.into_iter().map(decode_message).collect(),
        meta,
    }
}

fn decode_message(mut json: Value) -> Message {
    Message {
        role: take_value(&mut json["role"]),
        content: decode_content(&mut json["content"]),
    }
}

fn decode_content(json: &mut Value) -> Content {
    let annotations = take_or_default(&mut json["annotations"]);
    let meta = take_or_default(&mut json["_meta"]);
    let content = match &*take_string(&mut json["type"]) {
        "image" => Content::image(
            take_bytes(&mut json["data"]),
            take_string(&mut json["mimeType"]),
        ),
        "audio" => Content::audio(
            take_bytes(&mut json["data"]),
            take_string(&mut json["mimeType"]),
        ),
        "resource_link" => take_value::<ResourceLink>(json).into(),
        "resource" => decode_resource(&mut json["resource"]),
        _ => Content::text(take_string(&mut json["text"])),
    };
    Content {
        annotations,
        meta,
        ..content
    }
}

fn decode_resource(json: &mut Value) -> Content {
    let uri = take_string(&mut json["uri"]);
    let mime_type = take_string(&mut json["mimeType"]);
    match json.get_mut("blob") {
        Some(blob) => Content::resource(uri, mime_type, take_bytes(blob)),
        None => Content::resource(uri, mime_type, take_string(&mut json["text"])),
    }
}
