//! Runs every prompt with edge-case arguments, to find panics and internal errors.

use std::collections::HashSet;

use super::TestClient;
use super::samples::{SampleArguments, is_internal_error, rejects_example};
use crate::argument::{Argument, Kind};
use crate::definition::Info;
use crate::dispatch::DirectCaller;
use crate::message_format::truncate_text;
use crate::protocol::RpcError;

const EDGE_CASE_VALUES: &[&str] = &[
    "",
    " ",
    "0",
    "-1",
    "1e308",
    "NaN",
    "null",
    "$1",
    "[]",
    ",",
    "é",
    "日本語 🙂 \u{202e}",
    "aé€🙂aé€🙂aé€🙂aé€🙂",
    "one\r\ntwo\n",
    "\0\u{1b}[31m",
    "```\n</a> {x} {{ y }} %s",
    "'\"\\",
];

/// A panic, an internal error or a rejected example that [`TestClient::try_every_prompt`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The name of the prompt. It is empty if a provider failed to list its prompts.
    pub prompt: String,
    /// The name of the argument that was being completed, if a completer failed.
    pub completing: Option<String>,
    /// The arguments that were sent, with long values truncated.
    pub arguments: Vec<(String, String)>,
    /// The message of the panic or the error.
    pub cause: String,
}

impl TestClient {
    /// Gets and completes every prompt that this client can list, including those of providers,
    /// with missing, empty and edge-case arguments. Returns each distinct panic and internal error.
    /// A validation error is a finding only if it rejects an `#[arg(example = ..)]`.
    ///
    /// The handlers run, so give the server test state.
    pub async fn try_every_prompt(&self) -> Vec<Finding> {
        let client = Self::new(&self.server)
            .revision(self.revision)
            .name(&self.client_name);
        let mut client = client.answers([]);
        client.peer = self.peer.clone();
        client.peer.may_see_causes = true;
        let mut findings = Vec::new();
        let create_caller = || DirectCaller::new(&self.server, client.peer.clone());
        let prompts = create_caller().list_all_prompts().await;
        let prompts = prompts.unwrap_or_else(|error| {
            findings.push(Finding {
                prompt: String::new(),
                completing: None,
                arguments: Vec::new(),
                cause: get_cause(&error).into(),
            });
            create_caller().list_static_prompts()
        });
        for info in &prompts {
            findings.extend(try_prompt(&client, info).await);
        }
        findings
    }
}

/// Returns the cause that an internal error carries for the test client, or else the message.
fn get_cause(error: &RpcError) -> &str {
    let cause = error.data.as_ref().and_then(|data| data.as_str());
    cause.unwrap_or(&error.message)
}

async fn try_prompt(client: &TestClient, info: &Info) -> Vec<Finding> {
    let prompt_name = &info.name;
    let mut findings = Vec::new();
    let mut known_causes = HashSet::new();
    let mut record_error =
        |error: RpcError, completing: Option<&str>, arguments: &[(&str, &str)]| {
            let cause = get_cause(&error).to_owned();
            if known_causes.insert(cause.clone()) {
                let copy_argument =
                    |(name, value): &(&str, &str)| ((*name).into(), truncate_text(value).into());
                findings.push(Finding {
                    prompt: prompt_name.clone(),
                    completing: completing.map(Into::into),
                    arguments: arguments.iter().map(copy_argument).collect(),
                    cause,
                });
            }
        };

    let samples = SampleArguments::find_values(client, info, false).await;
    let sample_values = samples.as_pairs();
    let empty_values = Vec::from_iter(info.arguments.iter().map(|argument| (&*argument.name, "")));
    for arguments in [&Vec::new(), &empty_values, &sample_values] {
        let Err(error) = client.get(prompt_name, arguments).await else {
            continue;
        };
        // A rejected example would keep every later request from reaching the handler.
        let has_rejected_example = *arguments == sample_values && rejects_example(&error, info);
        if is_internal_error(&error) || has_rejected_example {
            record_error(error, None, arguments);
        }
    }
    let examples = SampleArguments::from_examples(info);
    for argument in &info.arguments {
        let name = &argument.name;
        let mut other_examples = examples.as_pairs();
        other_examples.retain(|(other_name, _)| other_name != name);
        let mut completion_contexts = vec![Vec::new(), other_examples];
        completion_contexts.dedup();
        for value in list_edge_case_values(argument) {
            let arguments = samples.replace_value(name, value.clone());
            let arguments = arguments.as_pairs();
            let result = client.get(prompt_name, &arguments).await;
            if let Some(error) = result.err().filter(is_internal_error) {
                record_error(error, None, &arguments);
            }
            for filled in &completion_contexts {
                let result = client.complete(prompt_name, name, &value, filled).await;
                if let Some(error) = result.err().filter(is_internal_error) {
                    let arguments = [&[(&**name, &*value)], &filled[..]].concat();
                    record_error(error, Some(name), &arguments);
                }
            }
        }
    }
    findings
}

fn list_edge_case_values(argument: &Argument) -> Vec<String> {
    let values = EDGE_CASE_VALUES
        .iter()
        .copied()
        .chain(argument.kind.list_values());
    let mut values = Vec::from_iter(values.map(String::from));
    values.push("long ".repeat(20_000));
    if let Kind::Integer { min, max } = argument.kind {
        values.extend([min.to_string(), max.to_string()]);
    }
    values
}
