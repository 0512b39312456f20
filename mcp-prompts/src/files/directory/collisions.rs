//! Gives distinct names to files whose names differ only in characters that prompt names lack.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::definition::Info;
use crate::files::paths::{derive_dotted_stem, derive_prompt_name};

/// The length of a name that leaves room for the suffix within the limit of 128 bytes.
const MAX_BASE_LENGTH: usize = 120;

/// Returns the paths whose prompt name is an ASCII conversion that equals the name of a file with a
/// different stem. Files with equal stems, such as `a.md` and `a.toml`, are a name conflict.
pub(super) fn find_colliding_paths(paths: &[PathBuf]) -> HashSet<PathBuf> {
    let needs_conversion = |path: &PathBuf| {
        let bytes = path.as_os_str().as_encoded_bytes();
        !bytes
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-/".contains(byte))
    };
    if !paths.iter().any(needs_conversion) {
        return HashSet::new();
    }
    let mut files_by_name = HashMap::<String, Vec<(String, &PathBuf)>>::new();
    for path in paths {
        let files = files_by_name.entry(derive_prompt_name(path)).or_default();
        files.push((derive_dotted_stem(path), path));
    }
    let mut colliding_paths = HashSet::new();
    for (name, files) in files_by_name {
        if files.iter().any(|(stem, _)| *stem != files[0].0) {
            let converted_files = files.into_iter().filter(|(stem, _)| *stem != name);
            colliding_paths.extend(converted_files.map(|(_, path)| path.clone()));
        }
    }
    colliding_paths
}

/// Appends a hash of the path to a name that collides. If the name does not show the file's name,
/// makes that the default title.
pub(super) fn disambiguate_prompt(info: &mut Info, path: &Path, has_collision: bool) {
    let is_ascii = path.as_os_str().is_ascii();
    if is_ascii && !has_collision || info.name != derive_prompt_name(path) {
        return;
    }
    let stem = derive_dotted_stem(path);
    if has_collision {
        info.name.truncate(MAX_BASE_LENGTH);
        info.name += &format!("-{:06x}", hash_text(&stem) >> 8);
    }
    info.title.get_or_insert(stem);
}

/// Computes FNV-1a, because the standard library's hashers may change between Rust releases.
fn hash_text(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}
