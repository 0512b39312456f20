//! The names of a plugin and its skills: 1 to 64 lowercase letters, digits and single hyphens.

use std::collections::{BTreeSet, HashMap};

use super::plugin::compute_digest;
use crate::cli::config::replace_unusable_name;

const MAX_NAME_LENGTH: usize = 64;
const HASH_LENGTH: usize = 8;

pub(super) fn derive_plugin_name(server_name: &str) -> String {
    replace_unusable_name(&convert_to_slug(server_name, MAX_NAME_LENGTH))
}

pub(super) fn is_valid_skill_name(name: &str) -> bool {
    !name.is_empty() && convert_to_slug(name, MAX_NAME_LENGTH) == name
}

/// Returns a skill name for each of the distinct `prompt_names`, and adds it to `used_names`.
///
/// A prompt name that is a valid and unused skill name is kept. A converted name that is ambiguous
/// ends with a hash of the prompt name, so it does not depend on the order of the prompts.
pub(super) fn assign_skill_names(
    prompt_names: &[&str],
    used_names: &mut BTreeSet<String>,
) -> Vec<String> {
    let slugs = Vec::from_iter(
        prompt_names
            .iter()
            .map(|name| convert_to_slug(name, MAX_NAME_LENGTH)),
    );
    let mut slug_counts = HashMap::<&str, usize>::new();
    for slug in &slugs {
        *slug_counts.entry(slug).or_default() += 1;
    }
    let assign_name = |(prompt_name, slug): (&&str, &String)| {
        let is_unambiguous = slug == prompt_name || slug_counts[slug.as_str()] == 1;
        let skill_name = if is_unambiguous
            && is_valid_skill_name(slug)
            && !used_names.contains(slug)
        {
            slug.clone()
        } else {
            (0..)
                .map(|attempt| append_hash(prompt_name, attempt))
                .find(|name| !used_names.contains(name) && !slug_counts.contains_key(name.as_str()))
                .expect("there are fewer prompts than hash values")
        };
        used_names.insert(skill_name.clone());
        skill_name
    };
    prompt_names.iter().zip(&slugs).map(assign_name).collect()
}

fn append_hash(prompt_name: &str, attempt: u32) -> String {
    let prefix = convert_to_slug(prompt_name, MAX_NAME_LENGTH - HASH_LENGTH - 1);
    let digest = compute_digest(format!("{attempt} {prompt_name}").as_bytes());
    let hash = &digest[digest.len() - HASH_LENGTH..];
    convert_to_slug(&format!("{prefix}-{hash}"), MAX_NAME_LENGTH)
}

/// Joins the ASCII words of `text` with hyphens, in lowercase. The result may be empty.
fn convert_to_slug(text: &str, max_length: usize) -> String {
    let words = text.split(|character: char| !character.is_ascii_alphanumeric());
    let mut slug = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    slug.truncate(max_length);
    slug.trim_end_matches('-').to_ascii_lowercase()
}
