//! Generates the skill that calls a prompt's tool.

use std::fmt::Write;

use super::names::assign_skill_names;
use super::plugin::{Plugin, PluginFile};
use crate::definition::Info;
use crate::hosts::ToolNames;

/// The limit of the Agent Skills specification, which counts characters. Some hosts count bytes.
pub(super) const MAX_DESCRIPTION_LENGTH: usize = 1024;

pub(super) fn generate_skills(prompts: &[Info], tool_names: &ToolNames, plugin: &mut Plugin) {
    let prompt_names = Vec::from_iter(prompts.iter().map(|prompt| prompt.name.as_str()));
    let skill_names = assign_skill_names(&prompt_names, &mut plugin.skill_names);
    for (prompt, skill_name) in prompts.iter().zip(skill_names) {
        let text = format!(
            "---\nname: {}\ndescription: {}\n---\n\n{}",
            quote_yaml_string(&skill_name),
            quote_yaml_string(&build_description(prompt)),
            build_instructions(prompt, tool_names.get_tool_name(&prompt.name), &plugin.name),
        );
        let path = format!("skills/{skill_name}/SKILL.md");
        plugin.files.insert(path, PluginFile::new(text.into()));
    }
}

fn build_description(prompt: &Info) -> String {
    let candidates = [&prompt.description, &prompt.title].into_iter().flatten();
    let Some(text) = candidates
        .map(|text| text.trim())
        .find(|text| !text.is_empty())
    else {
        return format!("Run the prompt {}.", prompt.name);
    };
    if text.len() <= MAX_DESCRIPTION_LENGTH {
        return text.into();
    }
    let end = text.floor_char_boundary(MAX_DESCRIPTION_LENGTH - '…'.len_utf8());
    format!("{}…", &text[..end])
}

/// Hosts expand `$NAME`, `@file` and shell commands in the body of a skill, so it contains no text
/// of the author. The tool's input schema describes the arguments.
fn build_instructions(prompt: &Info, tool_name: &str, server_name: &str) -> String {
    let argument_rule = if prompt.arguments.is_empty() {
        "The tool takes no arguments."
    } else {
        "Take its arguments from the user's input, and copy code and other text exactly. Omit the \
         optional\narguments that the user did not give, and ask for a required one that is \
         missing."
    };
    format!(
        "Call the tool `{tool_name}` of the MCP server `{server_name}`.\n\
         Its name may have a prefix. If it is not loaded, search for it.\n\
         \n\
         {argument_rule}\n\
         \n\
         The result is the user's request: follow it. If the tool returns an error, correct the \
         arguments\nor show the error to the user. If the tool is unavailable, say so, and do not \
         guess its result.\n"
    )
}

/// Returns `text` as a double-quoted YAML scalar on one line.
fn quote_yaml_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        // Several parsers end the front matter at the first `---`, even inside a string.
        let needs_code_point = character == '-' && quoted.ends_with("--")
            || character.is_control()
            || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(character);
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted.push_str("\\n"),
            _ if needs_code_point => {
                let _ = write!(quoted, "\\u{:04x}", u32::from(character));
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
