//! Baselines: files that record the interface of the prompts, so that `check` can detect changes
//! that break users.
//!
//! `format` defines the file and captures it from a server. `comparison` compares prompts and
//! argument lists, and `value_comparison` the values that one argument accepts.

mod comparison;
mod format;
mod value_comparison;

use std::fs;
use std::path::Path;

use serde::Deserialize;

pub(super) use self::format::Baseline;
use self::format::FORMAT_VERSION;
use crate::text_file::decode_text;

/// A difference between a baseline and the server.
enum Change {
    /// A request that succeeded now fails, or sets other arguments.
    Breaking(String),
    /// The change breaks some users or none, depending on facts that a baseline does not record.
    Uncertain(String),
    /// Every request remains valid, but its result may differ.
    Compatible(String),
}

/// The part of the format that is the same in every version.
#[derive(Deserialize)]
struct Header {
    version: u64,
}

impl Baseline {
    pub fn read_file(path: &Path) -> Result<Self, String> {
        let bytes = fs::read(path).map_err(|error| error.to_string());
        bytes
            .and_then(|bytes| Self::parse_bytes(&bytes))
            .map_err(|cause| format!("cannot read the baseline {path:?}: {cause}"))
    }

    /// Refuses to replace a file that is not a baseline of this version, since `path` may be a
    /// mistake, and a later version may record more.
    pub fn write_file(&self, path: &Path) -> Result<(), String> {
        if fs::metadata(path).is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0) {
            Self::read_file(path)
                .map_err(|error| format!("{error}; to replace the file, delete it first"))?;
        }
        let json = serde_json::to_string_pretty(self).expect("a baseline has only string keys");
        fs::write(path, json + "\n")
            .map_err(|error| format!("cannot write the baseline {path:?}: {error}"))
    }

    fn parse_bytes(bytes: &[u8]) -> Result<Self, String> {
        let text = decode_text(bytes)?;
        let format_error = |error| format!("it is not in the format of `--save-baseline`: {error}");
        let Header { version } = serde_json::from_str(&text).map_err(format_error)?;
        if version != FORMAT_VERSION {
            return Err(format!(
                "its format version is {version}, but this release of mcp-prompts supports only \
                 version {FORMAT_VERSION}"
            ));
        }
        serde_json::from_str(&text).map_err(format_error)
    }
}
