//! In every file format, any input either fails to load or renders without a panic, and no
//! rendered message is blank. The front matter of a skill is either rejected or has its name.
#![no_main]

// The library parses a skill only from a directory, which starts a thread and a file watcher. That
// is too slow for each input, so this target compiles the parser's own source files.
#[path = "../../../mcp-prompts/src/skills/front_matter.rs"]
mod skill_front_matter;
#[allow(dead_code, unexpected_cfgs)]
#[path = "../../../mcp-prompts/src/files/yaml.rs"]
pub(crate) mod yaml;

mod files {
    pub(crate) use crate::yaml;
}

mod message_format {
    pub fn truncate_text(text: &str) -> &str {
        text
    }
}

use mcp_prompts::{Prompt, Server};
use mcp_prompts_fuzz::block_on;

/// Puts the input after a valid start, so that it reaches the placeholder parsers at once.
const COMMAND_HEADER: &str = "---\narguments: [id]\nargument-hint: FILE=<path> [N=<count>]\n---\n";

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The first line is also used as a hint, and the other lines as the user's input.
    let (first_line, other_lines) = text.split_once('\n').unwrap_or((text, "1"));
    check_file("a.md", text, "1");
    check_file("a.md", &format!("{COMMAND_HEADER}{text}"), other_lines);
    check_file(
        "a.md",
        &format!("---\nargument-hint: {first_line}\n---\n{other_lines}"),
        "1",
    );
    check_file("a.prompt.md", text, "1");
    check_file("a/SKILL.md", text, "1");
    check_skill(text);
    check_skill(&format!("---\nname: a\ndescription: b\n{text}\n---\n"));
    check_file("a.toml", text, "1");
    check_file(
        "a.toml",
        &format!("prompt = \"\"\"{text}\"\"\""),
        other_lines,
    );
});

/// Compiles `text`, and renders it with `value` for every argument.
fn check_file(path: &str, text: &str, value: &str) {
    let Ok(prompt) = Prompt::from_markdown(path, text) else {
        return;
    };
    let Ok(server) = Server::builder("fuzz", "1").prompts([prompt]).build() else {
        return;
    };
    let info = &server.list()[0];
    let arguments = Vec::from_iter(
        info.arguments
            .iter()
            .map(|argument| (&*argument.name, value)),
    );
    if let Ok(reply) = block_on(server.get(&info.name, &arguments)) {
        let mut texts = reply.messages.iter().filter_map(|message| message.text());
        assert!(texts.all(|text| !text.trim().is_empty()));
    }
}

fn check_skill(text: &str) {
    if let Ok(fields) = skill_front_matter::parse_front_matter(text, "a") {
        assert_eq!(fields["name"], "a");
        serde_json::to_string(&fields).unwrap();
    }
}
