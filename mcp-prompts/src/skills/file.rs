//! One version of a file of a skill.
//!
//! A scan records the file's digest. Most supporting files are never requested, so the content is
//! loaded on the first request, and is served only if it still has that digest.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::MAX_TOTAL_SIZE;
use crate::content::ResourceData;
use crate::files::directory::reader::read_regular_file;

pub(crate) struct SkillFile {
    pub(super) uri: String,
    pub(super) size: usize,
    pub(super) digest: [u8; 32],
    pub(super) absolute_path: PathBuf,
    /// Whether the bytes are UTF-8 without NUL, and are therefore sent as text.
    is_text: bool,
    content: OnceLock<ResourceData>,
}

impl SkillFile {
    pub(super) fn new(uri: String, absolute_path: PathBuf, bytes: &[u8]) -> Self {
        Self {
            uri,
            size: bytes.len(),
            digest: Sha256::digest(bytes).into(),
            absolute_path,
            is_text: memchr::memchr(0, bytes).is_none()
                && encoding_rs::Encoding::utf8_valid_up_to(bytes) == bytes.len(),
            content: OnceLock::new(),
        }
    }

    pub(super) fn format_digest(&self) -> String {
        let (words, _) = self.digest.as_chunks();
        let [high, low] = [words[0], words[1]].map(u128::from_be_bytes);
        format!("sha256:{high:032x}{low:032x}")
    }

    pub fn get_mime_type(&self) -> &'static str {
        // Source files such as `.ts` and `.mod` share their extensions with media formats.
        let is_media =
            |mime_type: &str| mime_type.starts_with("audio/") || mime_type.starts_with("video/");
        match mime_guess::from_path(&self.uri).first_raw() {
            None | Some("application/octet-stream") if self.is_text => "text/plain",
            Some(mime_type) if self.is_text && is_media(mime_type) => "text/plain",
            Some(mime_type) => mime_type,
            None => "application/octet-stream",
        }
    }

    /// Returns the content, if it was loaded.
    pub fn get_content(&self) -> Option<&ResourceData> {
        self.content.get()
    }

    /// Reads the content from disk, and keeps it. Fails if it differs from this version.
    pub fn load_content(&self) -> io::Result<ResourceData> {
        let (bytes, _) = read_regular_file(&self.absolute_path, MAX_TOTAL_SIZE)?;
        if bytes.len() != self.size || Sha256::digest(&bytes)[..] != self.digest {
            return Err(io::Error::other("the file changed after the last reload"));
        }
        Ok(self.store_content(bytes).clone())
    }

    /// `bytes` must have this version's digest.
    pub(super) fn store_content(&self, bytes: Vec<u8>) -> &ResourceData {
        self.content.get_or_init(|| match String::from_utf8(bytes) {
            Ok(text) if self.is_text => ResourceData::Text(text),
            Ok(text) => ResourceData::Blob(text.into_bytes()),
            Err(error) => ResourceData::Blob(error.into_bytes()),
        })
    }
}
