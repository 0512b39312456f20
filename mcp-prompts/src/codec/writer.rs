//! Writes JSON directly into the output buffer.

use base64::Engine;
use base64::engine::general_purpose::PAD;
use serde::Serialize;

use crate::content::Meta;
use crate::protocol::RequestId;

/// Characters that JSON allows unescaped, but at which line readers such as Node's split a message.
const LINE_SEPARATORS: [(&str, &str); 3] = [
    ("\u{85}", r"\u0085"),
    ("\u{2028}", r"\u2028"),
    ("\u{2029}", r"\u2029"),
];

pub(crate) fn write_string(output: &mut Vec<u8>, text: &str) {
    #[cfg(feature = "simd")]
    json_escape_simd::escape_into(text, output);
    #[cfg(not(feature = "simd"))]
    write_value(output, text);
}

fn write_value(output: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(output, value)
        .expect("a Vec accepts all bytes, and all keys are strings");
}

/// Writes an object that is part of a message.
#[inline]
pub(crate) fn write_object(
    output: &mut Vec<u8>,
    write_members: impl FnOnce(&mut ObjectWriter<'_>),
) {
    output.push(b'{');
    write_members(&mut ObjectWriter {
        output,
        is_empty: true,
    });
    output.push(b'}');
}

/// Writes a complete message, which every line reader sees as one line.
#[inline]
pub(super) fn write_message(
    output: &mut Vec<u8>,
    write_members: impl FnOnce(&mut ObjectWriter<'_>),
) {
    let start = output.len();
    write_object(output, write_members);
    escape_line_separators(output, start);
}

/// Like [`write_message`], into a new buffer.
pub(crate) fn encode_object(write_members: impl FnOnce(&mut ObjectWriter<'_>)) -> Vec<u8> {
    let mut output = Vec::with_capacity(128);
    write_message(&mut output, write_members);
    output
}

/// Returns the offset of the first line separator in `json`, its UTF-8 form and its escape sequence.
fn find_line_separator(json: &[u8]) -> Option<(usize, &'static str, &'static str)> {
    // The first bytes of the separators in UTF-8.
    memchr::memchr2_iter(0xc2, 0xe2, json).find_map(|offset| {
        let is_at_offset = |(raw, _): &(&str, &str)| json[offset..].starts_with(raw.as_bytes());
        let (raw, escaped) = LINE_SEPARATORS.into_iter().find(is_at_offset)?;
        Some((offset, raw, escaped))
    })
}

/// Escapes the line separators in the JSON at `output[start..]`. They can occur only in strings.
pub(crate) fn escape_line_separators(output: &mut Vec<u8>, start: usize) {
    let Some((offset, ..)) = find_line_separator(&output[start..]) else {
        return;
    };
    let unescaped = output.split_off(start + offset);
    let mut rest = &unescaped[..];
    while let Some((offset, raw, escaped)) = find_line_separator(rest) {
        output.extend_from_slice(&rest[..offset]);
        output.extend_from_slice(escaped.as_bytes());
        rest = &rest[offset + raw.len()..];
    }
    output.extend_from_slice(rest);
}

/// Writes the members of an object. A `&'static str` key or constant must need no escaping.
///
/// The methods with many call sites are not inlined, which keeps the binary small.
pub(crate) struct ObjectWriter<'o> {
    output: &'o mut Vec<u8>,
    is_empty: bool,
}

impl ObjectWriter<'_> {
    #[inline]
    fn write_separator(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.output.push(b',');
        }
    }

    /// Writes `key`, and returns the buffer to which the caller must write the value.
    #[inline]
    pub fn write_key(&mut self, key: &'static str) -> &mut Vec<u8> {
        self.write_separator();
        self.output.push(b'"');
        self.output.extend_from_slice(key.as_bytes());
        self.output.extend_from_slice(b"\":");
        self.output
    }

    /// Like [`write_key`](Self::write_key), for a `key` that may need escaping.
    pub fn write_escaped_key(&mut self, key: &str) -> &mut Vec<u8> {
        self.write_separator();
        write_string(self.output, key);
        self.output.push(b':');
        self.output
    }

    /// Writes a whole `member`, such as `"type":"text"`. It is faster than `write_constant`.
    #[inline]
    pub fn write_literal(&mut self, member: &'static str) {
        self.write_separator();
        self.output.extend_from_slice(member.as_bytes());
    }

    #[inline(never)]
    pub fn write_constant(&mut self, key: &'static str, constant: &'static str) {
        let output = self.write_key(key);
        output.push(b'"');
        output.extend_from_slice(constant.as_bytes());
        output.push(b'"');
    }

    #[inline(never)]
    pub fn write_string(&mut self, key: &'static str, text: &str) {
        write_string(self.write_key(key), text);
    }

    #[inline]
    pub fn write_optional_string(&mut self, key: &'static str, text: Option<&str>) {
        if let Some(text) = text {
            self.write_string(key, text);
        }
    }

    #[inline(never)]
    pub fn write_value(&mut self, key: &'static str, value: &(impl Serialize + ?Sized)) {
        write_value(self.write_key(key), value);
    }

    #[inline]
    pub fn write_id(&mut self, key: &'static str, id: &RequestId) {
        match id {
            RequestId::Number(number) => write_value(self.write_key(key), number),
            RequestId::Json(json) => self.write_key(key).extend_from_slice(json.as_bytes()),
        }
    }

    pub fn write_base64(&mut self, key: &'static str, bytes: &[u8]) {
        let engine = cfg_select! {
            any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon")) => {
                base64::engine::Simd::standard(PAD)
            }
            _ => base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD),
        };
        let output = self.write_key(key);
        output.push(b'"');
        let start = output.len();
        output.resize(start + bytes.len().div_ceil(3) * 4, 0);
        let encoded = engine.encode_slice(bytes, &mut output[start..]);
        encoded.expect("the buffer was resized to the encoded length");
        output.push(b'"');
    }

    #[inline]
    pub fn write_object(
        &mut self,
        key: &'static str,
        write_members: impl FnOnce(&mut ObjectWriter<'_>),
    ) {
        write_object(self.write_key(key), write_members);
    }

    #[inline]
    pub fn write_array<T>(
        &mut self,
        key: &'static str,
        items: impl IntoIterator<Item = T>,
        write_item: impl Fn(&mut Vec<u8>, T),
    ) {
        let output = self.write_key(key);
        output.push(b'[');
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                output.push(b',');
            }
            write_item(output, item);
        }
        output.push(b']');
    }

    /// Writes each of `entries` as a member of this object.
    pub fn write_entries(&mut self, entries: &Meta) {
        for (key, value) in entries {
            write_value(self.write_escaped_key(key), value);
        }
    }

    /// Copies the members of the encoded, non-empty `object` into this object.
    pub fn copy_members(&mut self, object: &[u8]) {
        self.write_separator();
        self.output.extend_from_slice(&object[1..object.len() - 1]);
    }

    /// Writes `_meta`, unless `meta` is empty.
    #[inline]
    pub fn write_meta(&mut self, meta: &Meta) {
        if !meta.is_empty() {
            self.write_value("_meta", meta);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_separators_are_escaped_and_similar_characters_are_not() {
        let text = "\u{2028}a\u{2029}\u{85}\u{2027}\u{a0}\\\u{2028}";
        let json = encode_object(|object| object.write_string("text", text));
        let expected = "{\"text\":\"\\u2028a\\u2029\\u0085\u{2027}\u{a0}\\\\\\u2028\"}";
        assert_eq!(String::from_utf8(json).unwrap(), expected);
    }
}
