//! Recognizes a repository's own Markdown files, such as `README.md`, which are not prompts.

use std::path::Path;

use crate::files::front_matter::FrontMatter;
use crate::files::source_text::SourceText;

/// These match only in uppercase, because `changelog.md` and `security.md` are common commands.
const DOCUMENT_NAMES: [&str; 14] = [
    "AGENTS",
    "AUTHORS",
    "CHANGELOG",
    "CHANGES",
    "CLAUDE",
    "CODE_OF_CONDUCT",
    "CONTRIBUTING",
    "CONTRIBUTORS",
    "COPYING",
    "GEMINI",
    "MAINTAINERS",
    "NOTICE",
    "SECURITY",
    "THIRD_PARTY_NOTICES",
];
/// These also match with a suffix, as in `README_CN.md` and `LICENSE-MIT.md`.
const DOCUMENT_PREFIXES: [&str; 3] = ["LICENCE", "LICENSE", "README"];

/// Returns whether the file has the name of a standard document and declares no prompt.
pub(in crate::files) fn is_documentation(path: &Path, bytes: &[u8]) -> bool {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = file_name.split('.').next().unwrap_or_default();
    let prefix = stem.split(['-', '_']).next().unwrap_or_default();
    let has_document_name = DOCUMENT_NAMES.contains(&stem)
        || DOCUMENT_PREFIXES.contains(&prefix)
        || file_name.eq_ignore_ascii_case("readme.md");
    has_document_name
        && FrontMatter::parse_front_matter(&SourceText::decode_lossy(bytes))
            .is_ok_and(|front_matter| !front_matter.has_known_key())
}
