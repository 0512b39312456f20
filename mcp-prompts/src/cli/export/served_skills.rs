//! Applies the visibility of the skills extension to the selected files.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::CommandError;
use super::selection::FileGroup;
use crate::cli::{json_rpc, terminal};
use crate::content::ResourceData;
use crate::server::Server;
use crate::skills::Skill;

const MODEL_INVOCATION_KEYS: [&str; 2] = ["disable-model-invocation", "disable_model_invocation"];

/// Marks the elements of `groups` whose skill is hidden, and adds the visible skills that have
/// no prompt, such as those with `user-invocable: false`.
pub(super) async fn merge_skills<'a>(
    server: &'a Server,
    groups: &mut Vec<FileGroup<'a>>,
) -> Result<(), CommandError> {
    let snapshot = server.get_snapshot();
    let skills = snapshot.get_skills().list_skills();
    if skills.is_empty() {
        return Ok(());
    }
    let entries = json_rpc::fetch_all_pages(server, "skills").await;
    let entries = entries.map_err(|error| CommandError::Prompt(error.message))?;
    let visible_front_matter: HashMap<_, _> = entries
        .iter()
        .map(|entry| (entry["uri"].as_str(), &entry["frontmatter"]))
        .collect();
    let index_by_file: HashMap<_, _> = groups
        .iter()
        .enumerate()
        .map(|(index, group)| ((group.source_index, group.paths[0].clone()), index))
        .collect();

    for skill in skills {
        let group = locate_skill(server, skill).ok_or_else(|| {
            CommandError::Prompt(format!(
                "the skill {} changed during the export, or its path is not valid Unicode",
                skill.base_uri
            ))
        })?;
        let front_matter = visible_front_matter.get(&skill.info.uri.as_deref());
        if let Some(&index) = index_by_file.get(&(group.source_index, group.paths[0].clone())) {
            groups[index].hides_skill = front_matter.is_none();
            continue;
        }
        let reason = match front_matter {
            None => "an anonymous caller may not see it",
            Some(fields)
                if MODEL_INVOCATION_KEYS
                    .iter()
                    .any(|key| fields.get(key).is_some_and(|value| value != false)) =>
            {
                "it disables model invocation"
            }
            Some(_) => {
                groups.push(group);
                continue;
            }
        };
        let path = group.source.get_path().join(&group.paths[0]);
        terminal::print_warning(&format!("skipped {path:?}: {reason}"));
    }
    Ok(())
}

/// Finds the first prompt directory that has the `SKILL.md` of `skill` at the path in its URI.
fn locate_skill<'a>(server: &'a Server, skill: &Skill) -> Option<FileGroup<'a>> {
    let uri = skill.info.uri.as_deref()?;
    let (_, encoded_path) = uri.split_once("://")?;
    let path = PathBuf::from(&*percent_decode_str(encoded_path).decode_utf8().ok()?);
    let ResourceData::Text(text) = skill.find_file(uri)?.get_content()? else {
        return None;
    };
    let sources = server.get_sources();
    let source_index = sources.iter().position(|source| {
        source.is_prompt_directory()
            && fs::read(source.get_path().join(&path)).is_ok_and(|bytes| bytes == text.as_bytes())
    })?;
    Some(FileGroup {
        prompt_name: None,
        source_index,
        source: &*sources[source_index],
        paths: vec![path],
        hides_skill: false,
    })
}
