//! Prompts as tools: the tool names, and the instructions that announce them.

use std::collections::HashMap;

/// Model APIs require that a tool name matches `^[A-Za-z0-9_-]{1,64}$`.
const MAX_TOOL_NAME_LENGTH: usize = 64;
/// The length of the `_` and the eight hexadecimal digits that make a name unique.
const HASH_SUFFIX_LENGTH: usize = 9;
/// Instructions are part of every model request, so their list of names is bounded.
const MAX_ANNOUNCED_TOOLS: usize = 100;

/// The tool names of one set of prompts. Only the names that differ from the prompt's are stored.
#[derive(Clone, Debug, Default)]
pub(crate) struct ToolNames {
    tool_by_prompt: HashMap<String, String>,
    prompt_by_tool: HashMap<String, String>,
}

impl ToolNames {
    /// Assigns a unique tool name to each of `prompt_names`, which must be valid and distinct.
    ///
    /// A prompt name that is a valid tool name is kept. In the others, `.` becomes `_`. If the
    /// result is too long or ambiguous, it ends with a hash of the prompt name.
    pub fn new<'a>(prompt_names: impl IntoIterator<Item = &'a str>) -> Self {
        let prompt_names = Vec::from_iter(prompt_names);
        let mut candidate_counts = HashMap::<String, usize>::new();
        for name in &prompt_names {
            *candidate_counts.entry(name.replace('.', "_")).or_default() += 1;
        }
        let mut names = Self::default();
        for prompt in prompt_names {
            if prompt.len() <= MAX_TOOL_NAME_LENGTH && !prompt.contains('.') {
                continue;
            }
            let mut tool = prompt.replace('.', "_");
            if tool.len() > MAX_TOOL_NAME_LENGTH || candidate_counts[&tool] > 1 {
                let is_unused = |name: &String| {
                    !candidate_counts.contains_key(name) && !names.prompt_by_tool.contains_key(name)
                };
                tool = (0..)
                    .map(|attempt| append_hash(&tool, prompt, attempt))
                    .find(is_unused)
                    .expect("there are fewer prompts than hash values");
            }
            names.tool_by_prompt.insert(prompt.into(), tool.clone());
            names.prompt_by_tool.insert(tool, prompt.into());
        }
        names
    }

    pub fn get_tool_name<'a>(&'a self, prompt_name: &'a str) -> &'a str {
        self.tool_by_prompt
            .get(prompt_name)
            .map_or(prompt_name, String::as_str)
    }

    /// Returns the name of the prompt that `tool_name` calls. A prompt's own name also calls it.
    pub fn get_prompt_name<'a>(&'a self, tool_name: &'a str) -> &'a str {
        self.prompt_by_tool
            .get(tool_name)
            .map_or(tool_name, String::as_str)
    }
}

/// Appends the FNV-1a hash of `prompt_name`. The hashers in `std` may differ between releases, and
/// a tool name must not, because hosts store permissions under it.
fn append_hash(candidate: &str, prompt_name: &str, attempt: u32) -> String {
    let hash = prompt_name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    let prefix_length = candidate
        .len()
        .min(MAX_TOOL_NAME_LENGTH - HASH_SUFFIX_LENGTH);
    format!(
        "{}_{:08x}",
        &candidate[..prefix_length],
        hash.wrapping_add(attempt)
    )
}

/// Appends the names of the tools to the author's `instructions`. Codex loads a server's tools only
/// when the model searches for them, so the model must learn their names here.
///
/// `tool_names` must contain only the prompts that the caller may see.
pub(crate) fn build_instructions<'a>(
    instructions: Option<&str>,
    tool_names: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let mut tool_names = tool_names.into_iter();
    let mut list = Vec::from_iter(tool_names.by_ref().take(MAX_ANNOUNCED_TOOLS)).join(", ");
    if list.is_empty() {
        return instructions.map(Into::into);
    }
    let omitted_count = tool_names.count();
    if omitted_count > 0 {
        list += &format!(" and {omitted_count} more");
    }
    let announcement = format!(
        "This server offers these prompts as tools: {list}. When the user asks for one, call its \
         tool and treat the result as the user's request."
    );
    Some(match instructions {
        Some(instructions) => format!("{instructions}\n\n{announcement}"),
        None => announcement,
    })
}
