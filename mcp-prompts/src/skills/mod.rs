//! Agent Skills, served through the extension `io.modelcontextprotocol/skills`.
//!
//! `loader` builds a [`Skill`] for each directory with a `SKILL.md`, using `traversal` to find its
//! files and `front_matter` to validate it. `catalog` holds the skills of one snapshot, and
//! `dispatch::skills` answers requests from it. Without the feature, stubs replace both.

mod catalog;
mod file;
mod front_matter;
mod loader;
mod traversal;
mod uri;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) use catalog::SkillCatalog;
pub(crate) use file::SkillFile;
pub(crate) use loader::SkillLoader;
use serde_json::value::RawValue;
pub(crate) use uri::{decode_last_segment, normalize_uri};

use crate::definition::Info;
use crate::handler::Context;
use crate::protocol::{SKILLS_EXTENSION_ID, ServerInfo};

const DEFINITION_FILE: &str = "SKILL.md";
/// The most files in one skill that every host must accept.
const MAX_FILE_COUNT: usize = 512;
/// The largest total size of one skill that every host must accept, in bytes.
const MAX_TOTAL_SIZE: usize = 16 << 20;

/// One version of a valid skill.
pub(crate) struct Skill {
    /// What visibility rules receive for the skill's entry and for each of its files. It has the
    /// name and the tags of the skill's prompt, and the URI of `SKILL.md`.
    pub info: Info,
    /// The URI of the skill's directory, followed by a slash.
    pub base_uri: String,
    /// The absolute path of the skill's directory.
    directory: PathBuf,
    front_matter: Box<RawValue>,
    /// Sorted by URI.
    files: Vec<Arc<SkillFile>>,
    resources: OnceLock<Vec<Info>>,
}

impl Skill {
    /// Returns the file with the normalized `uri`.
    pub fn find_file(&self, uri: &str) -> Option<&Arc<SkillFile>> {
        let index = self.files.binary_search_by(|file| (*file.uri).cmp(uri));
        Some(&self.files[index.ok()?])
    }

    /// Returns the metadata of each file as a resource, sorted by URI.
    pub fn list_resources(&self) -> &[Info] {
        let describe_file = |file: &Arc<SkillFile>| {
            let mut info = Info {
                name: decode_last_segment(&file.uri),
                uri: Some(file.uri.clone()),
                mime_type: Some(file.get_mime_type().into()),
                ..Info::default()
            };
            if info.uri == self.info.uri {
                info.name = decode_last_segment(&self.base_uri);
                info.description = self.info.description.clone();
            }
            info
        };
        self.resources
            .get_or_init(|| self.files.iter().map(describe_file).collect())
    }
}

/// Declares the extension. A prompt directory does so even if it has no skill yet, because a
/// client reads the capabilities only once and a reload can add the first skill.
pub(crate) fn declare_extension(server_info: &mut ServerInfo) {
    server_info.has_skills = true;
    let settings = serde_json::json!({"directoryRead": true});
    server_info
        .extensions
        .insert(SKILLS_EXTENSION_ID.into(), settings);
}

/// Returns the base URI of the skill in `directory` and the relative URIs of its files other than
/// `SKILL.md`, or `None` if that skill is not served to the caller.
pub(crate) fn list_supporting_files(
    context: Context<'_>,
    relative_directory: &Path,
    directory: &Path,
) -> Option<(String, Vec<String>)> {
    let base_uri = uri::format_base_uri(relative_directory);
    let snapshot = context.server().get_snapshot();
    let skill = snapshot
        .get_skills()
        .find_visible_skill(&base_uri, context)?;
    if skill.directory != directory {
        return None;
    }
    let paths = skill.files.iter().map(|file| &file.uri[base_uri.len()..]);
    let paths = paths
        .filter(|path| *path != DEFINITION_FILE)
        .map(Into::into)
        .collect();
    Some((base_uri, paths))
}
