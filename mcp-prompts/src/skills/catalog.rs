//! The skills of one snapshot, from all prompt directories.

use std::collections::{BTreeMap, HashSet};
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use super::{Skill, normalize_uri};
use crate::codec::{EncodedList, ObjectWriter, write_object};
use crate::handler::Context;

#[derive(Default)]
pub(crate) struct SkillCatalog {
    /// Sorted by base URI. No base URI is a prefix of another, so a URI belongs to at most one.
    skills: Vec<Arc<Skill>>,
    encoded_list: OnceLock<Arc<EncodedList>>,
}

impl SkillCatalog {
    pub fn list_skills(&self) -> &[Arc<Skill>] {
        &self.skills
    }

    /// Returns the index of the skill whose base URI is a prefix of the normalized `uri`.
    pub fn find_index(&self, uri: &str) -> Option<usize> {
        let end = self.skills.partition_point(|skill| *skill.base_uri <= *uri);
        let index = end.checked_sub(1)?;
        uri.starts_with(&self.skills[index].base_uri)
            .then_some(index)
    }

    /// Returns the skill that contains the normalized `uri`, if the caller may see it.
    pub fn find_visible_skill(&self, uri: &str, context: Context<'_>) -> Option<&Skill> {
        let skill = &*self.skills[self.find_index(uri)?];
        context
            .get_settings()
            .is_visible(&skill.info, context)
            .then_some(skill)
    }

    /// Returns the skills that contain, or are contained in, the directory with the normalized
    /// `base_uri`, which ends in a slash.
    pub fn list_overlapping_skills(&self, base_uri: &str) -> &[Arc<Skill>] {
        if let Some(index) = self.find_index(base_uri) {
            return &self.skills[index..=index];
        }
        let start = self
            .skills
            .partition_point(|skill| *skill.base_uri < *base_uri);
        let following = &self.skills[start..];
        &following[..following.partition_point(|skill| skill.base_uri.starts_with(base_uri))]
    }

    /// Returns whether `uri` is inside a skill or a directory that contains one. With a `context`,
    /// only the skills that its caller may see count.
    pub fn contains_uri(&self, uri: &str, context: Option<Context<'_>>) -> bool {
        let is_visible = |skill: &Arc<Skill>| {
            context.is_none_or(|context| context.get_settings().is_visible(&skill.info, context))
        };
        normalize_uri(uri).is_some_and(|uri| {
            let base_uri = format!("{}/", uri.trim_end_matches('/'));
            self.list_overlapping_skills(&base_uri)
                .iter()
                .any(is_visible)
        })
    }

    /// Returns whether a `require_scope` rule for `tag` applies to a skill.
    pub fn has_restricted_skill(&self, tag: &str) -> bool {
        self.skills
            .iter()
            .any(|skill| skill.info.is_restricted_by(tag))
    }

    /// Returns the entries of `skills/list`, which are encoded on the first call.
    pub fn get_encoded_list(&self) -> Arc<EncodedList> {
        let encode_list = || {
            let skills = self.skills.iter();
            Arc::new(EncodedList::from_entries(skills, |json, skill| {
                write_entry(json, skill)
            }))
        };
        self.encoded_list.get_or_init(encode_list).clone()
    }

    /// Replaces `previous` with each of `candidates` whose URIs no other skill has. Returns whether
    /// each candidate was added, and the new catalog if it differs from this one.
    pub(super) fn exchange_skills(
        &self,
        previous: &[Arc<Skill>],
        candidates: &[Arc<Skill>],
    ) -> (Vec<bool>, Option<Self>) {
        let previous_pointers = HashSet::<_>::from_iter(previous.iter().map(Arc::as_ptr));
        let mut skills_by_uri: BTreeMap<&str, _> = self
            .skills
            .iter()
            .filter(|skill| !previous_pointers.contains(&Arc::as_ptr(skill)))
            .map(|skill| (&*skill.base_uri, skill))
            .collect();
        let mut results = Vec::new();
        for candidate in candidates {
            let uri = &*candidate.base_uri;
            let bound = Bound::Included(uri);
            let preceding = skills_by_uri
                .range::<str, _>((Bound::Unbounded, bound))
                .next_back();
            let following = skills_by_uri
                .range::<str, _>((bound, Bound::Unbounded))
                .next();
            let has_overlap = preceding.is_some_and(|(other, _)| uri.starts_with(other))
                || following.is_some_and(|(other, _)| other.starts_with(uri));
            if !has_overlap {
                skills_by_uri.insert(uri, candidate);
            }
            results.push(!has_overlap);
        }
        let skills = Vec::from_iter(skills_by_uri.into_values().cloned());
        let is_unchanged = skills
            .iter()
            .map(Arc::as_ptr)
            .eq(self.skills.iter().map(Arc::as_ptr));
        let catalog = (!is_unchanged).then(|| Self {
            skills,
            encoded_list: OnceLock::new(),
        });
        (results, catalog)
    }
}

fn write_entry(json: &mut ObjectWriter<'_>, skill: &Skill) {
    json.write_optional_string("uri", skill.info.uri.as_deref());
    json.write_value("frontmatter", &skill.front_matter);
    json.write_array("resources", &skill.files, |output, file| {
        write_object(output, |json| {
            json.write_string("uri", &file.uri);
            json.write_string("digest", &file.format_digest());
            json.write_value("size", &file.size);
        });
    });
}
