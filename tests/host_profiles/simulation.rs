//! Models how each host converts a slash command into `prompts/get`, and the result into the text
//! for the model. `tests/hosts` runs the real hosts.

use mcp_prompts::{Reply, Server, TestClient};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    ClaudeCode,
    GeminiCli,
    Opencode,
    Zed,
    Continue,
}

impl Host {
    pub fn create_client(self, server: &Server) -> TestClient {
        TestClient::new(server).name(match self {
            Self::ClaudeCode => "claude-code",
            Self::GeminiCli => "gemini-cli-mcp-client",
            Self::Opencode => "opencode",
            Self::Zed => "Zed",
            Self::Continue => "continue-client",
        })
    }

    /// Returns the text that the model receives, or `error: ` and the message that the user sees.
    pub async fn run_command(self, server: &Server, command: &str) -> String {
        self.run_command_with(&self.create_client(server), command)
            .await
    }

    pub async fn run_command_with(self, client: &TestClient, command: &str) -> String {
        let (name, line) = command.split_once(' ').unwrap_or((command, ""));
        let listed = list_arguments(client, name).await;
        let arguments = self.build_arguments(&listed, line);
        let pairs = Vec::from_iter(arguments.iter().map(|(name, value)| (&**name, &**value)));
        match client.get(name, &pairs).await {
            Ok(reply) => self.format_reply(&reply, line),
            Err(error) => format!("error: {}", error.message),
        }
    }

    fn build_arguments(self, listed: &[(String, bool)], line: &str) -> Vec<(String, String)> {
        let names = listed.iter().map(|(name, _)| name.clone());
        match self {
            Self::ClaudeCode => names.zip(split_words(line)).collect(),
            Self::Opencode => names
                .zip((1..).map(|number| format!("${number}")))
                .collect(),
            Self::Continue => names.map(|name| (name, String::new())).collect(),
            Self::Zed => {
                assert!(listed.len() <= 1, "Zed hides this prompt");
                names.zip((!line.is_empty()).then(|| line.into())).collect()
            }
            Self::GeminiCli => {
                let mut arguments = Vec::new();
                let mut positional = Vec::new();
                for word in split_words(line) {
                    match word
                        .strip_prefix("--")
                        .and_then(|word| word.split_once('='))
                    {
                        Some((name, value)) => arguments.push((name.into(), value.into())),
                        None => positional.push(word),
                    }
                }
                let required = Vec::from_iter(listed.iter().filter(|(_, required)| *required));
                assert_eq!(required.len(), 1, "Gemini CLI drops words otherwise");
                arguments.push((required[0].0.clone(), positional.join(" ")));
                arguments
            }
        }
    }

    fn format_reply(self, reply: &Reply, line: &str) -> String {
        let texts = Vec::from_iter(reply.messages.iter().filter_map(|message| message.text()));
        match self {
            Self::ClaudeCode => reply.to_string().replace("[user]\n", "").trim_end().into(),
            Self::GeminiCli => reply.messages[0].text().unwrap().into(),
            Self::Opencode => expand_template(&texts.join("\n"), line),
            Self::Zed => texts.join("\n"),
            Self::Continue => format!("{}\n\n{line}", texts.join("\n")),
        }
    }
}

/// Returns the name of each listed argument of the prompt, and whether it is required.
pub async fn list_arguments(client: &TestClient, prompt_name: &str) -> Vec<(String, bool)> {
    let prompts = client.list().await.unwrap();
    let prompt = prompts.iter().find(|prompt| prompt["name"] == prompt_name);
    let arguments = prompt.unwrap()["arguments"].as_array().unwrap().iter();
    arguments
        .map(|it| (it["name"].as_str().unwrap().into(), it["required"] == true))
        .collect()
}

/// Splits at spaces outside double quotes, and removes the quotes.
fn split_words(line: &str) -> Vec<String> {
    let mut is_quoted = false;
    let words = line.split(|character| {
        is_quoted ^= character == '"';
        character == ' ' && !is_quoted
    });
    words
        .filter(|word| !word.is_empty())
        .map(|word| word.replace('"', ""))
        .collect()
}

/// Substitutes the input as opencode does, and panics if opencode would run a command. The result
/// has no U+2060, which is invisible.
fn expand_template(template: &str, line: &str) -> String {
    let words = split_words(line);
    let mut parts = template.split('$');
    let mut text = parts.next().unwrap().to_owned();
    let parts = Vec::from_iter(parts.map(|part| {
        let suffix = part.trim_start_matches(|it: char| it.is_ascii_digit());
        (
            part[..part.len() - suffix.len()].parse::<usize>().ok(),
            suffix,
        )
    }));
    let highest_number = parts.iter().filter_map(|(number, _)| *number).max();
    for (number, suffix) in parts {
        match number {
            None => text.push('$'),
            Some(number) => {
                let count = if Some(number) == highest_number {
                    usize::MAX
                } else {
                    1
                };
                text +=
                    &Vec::from_iter(words.iter().skip(number - 1).take(count).cloned()).join(" ");
            }
        }
        text += suffix;
    }
    text = text.replace("$ARGUMENTS", line);
    if highest_number.is_none() && !template.contains("$ARGUMENTS") && !line.is_empty() {
        text += &format!("\n\n{line}");
    }
    assert!(!text.contains("!`"), "opencode runs a command in {text:?}");
    text.replace('\u{2060}', "")
}
