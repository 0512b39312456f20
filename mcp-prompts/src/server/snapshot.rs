//! The prompts and skills at one moment, and the data that is derived from them.

use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::codec::{EncodedList, ListKind};
use crate::definition::{Prompt, PromptDefinition};
use crate::handler::States;
use crate::hosts::ToolNames;
use crate::protocol::Revision;
use crate::skills::SkillCatalog;
use crate::sync::lock_mutex;

/// A request uses the snapshot that was current when it arrived.
#[derive(Default)]
pub(crate) struct Snapshot {
    /// Sorted by name.
    prompts: Vec<Arc<PromptDefinition>>,
    pub(super) skills: Arc<SkillCatalog>,
    tool_names: OnceLock<ToolNames>,
    encoded_lists: Mutex<Vec<(ListVariant, Arc<EncodedList>)>>,
}

/// Everything besides the snapshot that the encoding of a list depends on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ListVariant {
    pub kind: ListKind,
    pub revision: Revision,
    /// The host whose profile adapts the list.
    pub host_name: Option<&'static str>,
}

pub(super) fn format_duplicate_name(name: &str) -> String {
    format!("two prompts are named {name:?}")
}

impl Snapshot {
    /// `prompts` must be sorted by name.
    pub fn new(prompts: Vec<Arc<PromptDefinition>>) -> Self {
        Self::with_skills(prompts, Arc::default())
    }

    pub(super) fn with_skills(
        prompts: Vec<Arc<PromptDefinition>>,
        skills: Arc<SkillCatalog>,
    ) -> Self {
        Self {
            prompts,
            skills,
            tool_names: OnceLock::new(),
            encoded_lists: Mutex::default(),
        }
    }

    /// Creates a server's first snapshot, and adds each error to `problems`.
    pub(super) fn prepare_prompts(
        prompts: Vec<Prompt>,
        states: &States,
        problems: &mut Vec<String>,
    ) -> Self {
        let prepare_prompt = |prompt: Prompt| prompt.prepare_shared_definition(states, problems);
        let mut definitions = Vec::from_iter(prompts.into_iter().map(prepare_prompt));
        definitions.sort_unstable_by(|left, right| left.info.name.cmp(&right.info.name));
        for group in definitions.chunk_by(|left, right| left.info.name == right.info.name) {
            if group.len() > 1 {
                problems.push(format_duplicate_name(&group[0].info.name));
            }
        }
        Self::new(definitions)
    }

    /// Replaces `snapshot` with one that has no derived data, and returns its prompts for editing.
    /// They are copied only if a request still uses the old snapshot.
    pub(super) fn edit_prompts(snapshot: &mut Arc<Self>) -> &mut Vec<Arc<PromptDefinition>> {
        let prompts = match Arc::get_mut(snapshot) {
            Some(unique) => std::mem::take(&mut unique.prompts),
            None => snapshot.prompts.clone(),
        };
        *snapshot = Arc::new(Self::with_skills(prompts, snapshot.skills.clone()));
        &mut Arc::get_mut(snapshot)
            .expect("the `Arc` was just created")
            .prompts
    }

    /// Returns the index of the prompt `name`, or else the index at which it would be inserted.
    pub(super) fn find_index(&self, name: &str) -> Result<usize, usize> {
        self.prompts
            .binary_search_by(|prompt| (*prompt.info.name).cmp(name))
    }

    pub fn list_prompts(&self) -> &[Arc<PromptDefinition>] {
        &self.prompts
    }

    pub fn get_skills(&self) -> &SkillCatalog {
        &self.skills
    }

    /// Returns a reference that identifies this version of the skills, without keeping them alive.
    pub fn get_skills_version(&self) -> Weak<SkillCatalog> {
        Arc::downgrade(&self.skills)
    }

    pub fn find_prompt(&self, name: &str) -> Option<&Arc<PromptDefinition>> {
        self.find_index(name).ok().map(|index| &self.prompts[index])
    }

    /// Returns the prompt that the tool `name` calls.
    pub fn find_tool(&self, name: &str) -> Option<&Arc<PromptDefinition>> {
        let prompt = self.find_prompt(self.get_tool_names().get_prompt_name(name));
        prompt.filter(|prompt| !prompt.info.disables_model_invocation)
    }

    pub fn get_tool_names(&self) -> &ToolNames {
        let names = self.prompts.iter().map(|prompt| &*prompt.info.name);
        self.tool_names.get_or_init(|| ToolNames::new(names))
    }

    /// Calls `encode_list` only the first time that `variant` is requested.
    pub fn get_encoded_list(
        &self,
        variant: ListVariant,
        encode_list: impl FnOnce() -> EncodedList,
    ) -> Arc<EncodedList> {
        let mut lists = lock_mutex(&self.encoded_lists);
        match lists.iter().find(|(candidate, _)| *candidate == variant) {
            Some((_, list)) => list.clone(),
            None => lists.push_mut((variant, Arc::new(encode_list()))).1.clone(),
        }
    }
}
