//! Replaces this module without the feature `skills`. No server then declares the extension, and a
//! skill is only a prompt.

#[cfg(feature = "files")]
pub(crate) use self::directories::*;
use crate::handler::Context;

#[derive(Default)]
pub(crate) struct SkillCatalog;

impl SkillCatalog {
    pub fn contains_uri(&self, _uri: &str, _context: Option<Context<'_>>) -> bool {
        false
    }

    pub fn has_restricted_skill(&self, _tag: &str) -> bool {
        false
    }
}

#[cfg(feature = "files")]
mod directories {
    use std::path::{Path, PathBuf};

    use super::{Context, SkillCatalog};
    use crate::files::directory::listing::Listing;
    use crate::files::directory::reader::DirectoryReader;
    use crate::protocol::ServerInfo;
    use crate::server::source::Diagnostic;

    pub(crate) fn declare_extension(_server_info: &mut ServerInfo) {}

    pub(crate) fn list_supporting_files(
        _context: Context<'_>,
        _relative_directory: &Path,
        _directory: &Path,
    ) -> Option<(String, Vec<String>)> {
        None
    }

    pub(crate) struct SkillLoader;

    impl SkillLoader {
        pub fn new(_display_path: PathBuf, _absolute_path: PathBuf) -> Self {
            Self
        }

        pub fn scan_skills(&mut self, _reader: &DirectoryReader<'_>, _listing: &Listing) -> bool {
            false
        }

        pub fn update_catalog(&mut self, _catalog: &SkillCatalog) -> Option<SkillCatalog> {
            None
        }

        pub fn has_conflicts(&self) -> bool {
            false
        }

        pub fn list_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
            std::iter::empty()
        }

        pub fn list_directories(&self) -> impl Iterator<Item = &PathBuf> {
            std::iter::empty()
        }
    }
}
