//! Decoding of text files.

/// Decodes UTF-8, or UTF-16 with a byte order mark, which Windows editors and shells write.
pub(crate) fn decode_text(bytes: &[u8]) -> Result<String, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into()),
        _ => Err("file is not valid UTF-8; save it with that encoding"),
    }
}
