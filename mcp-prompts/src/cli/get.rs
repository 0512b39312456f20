//! The `get` command.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};

use serde_json::json;

use super::terminal::{self, BOLD, Escaped};
use super::{CommandError, json_rpc};
use crate::content::Reply;
use crate::message_format::truncate_text;
use crate::protocol::RpcError;
use crate::server::Server;

#[derive(clap::Args, Clone, Debug)]
pub(super) struct GetOptions {
    /// The name of the prompt
    name: String,
    /// The arguments: `name=value`, `name@FILE`, or `name@-` for stdin
    #[arg(value_name = "ARGUMENT")]
    arguments: Vec<String>,
    /// Print the result as JSON, as a client receives it
    #[arg(long)]
    json: bool,
}

pub(super) async fn get_prompt(server: &Server, options: &GetOptions) -> Result<(), CommandError> {
    let size_limit = server.get_settings().limits.max_message_size;
    let mut arguments = BTreeMap::new();
    for word in &options.arguments {
        let (name, value) = parse_argument(word, size_limit).map_err(CommandError::Usage)?;
        if arguments.insert(name, value).is_some() {
            let message = format!("the argument {name:?} is given more than once");
            return Err(CommandError::Usage(message));
        }
    }
    if options.json {
        let params = json!({"name": options.name, "arguments": arguments});
        let result = json_rpc::send_request(server, "prompts/get", params).await;
        return Ok(terminal::print_json(&result.map_err(classify_error)?)?);
    }
    let arguments = Vec::from_iter(arguments.iter().map(|(name, value)| (*name, &**value)));
    let result = server.get(&options.name, &arguments).await;
    Ok(print_reply(&result.map_err(classify_error)?)?)
}

fn print_reply(reply: &Reply) -> io::Result<()> {
    let mut output = terminal::lock_stdout();
    for (index, message) in reply.messages.iter().map(ToString::to_string).enumerate() {
        if index > 0 {
            writeln!(output)?;
        }
        let (heading, body) = message.split_at(message.find('\n').unwrap_or(message.len()));
        writeln!(
            output,
            "{BOLD}{}{BOLD:#}{}",
            Escaped(heading),
            Escaped(body)
        )?;
    }
    output.flush()
}

fn classify_error(error: RpcError) -> CommandError {
    if error.code == RpcError::INVALID_PARAMS {
        CommandError::Usage(error.message)
    } else {
        CommandError::Prompt(error.message)
    }
}

/// Parses `name=value` or `name@FILE`, whichever separator comes first.
fn parse_argument(word: &str, size_limit: usize) -> Result<(&str, String), String> {
    let Some(separator_index) = word.find(['=', '@']) else {
        return Err(format!(
            "invalid argument {:?}: expected `name=value` or `name@FILE`",
            truncate_text(word)
        ));
    };
    let name = &word[..separator_index];
    let operand = &word[separator_index + 1..];
    if word[separator_index..].starts_with('=') {
        return Ok((name, operand.into()));
    }
    let value = read_text(operand, size_limit)
        .map_err(|error| format!("cannot read {operand:?} for the argument {name:?}: {error}"))?;
    Ok((name, value))
}

/// Reads the file at `path`, or stdin if `path` is `-`.
fn read_text(path: &str, size_limit: usize) -> io::Result<String> {
    let reader: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    let mut limited_reader = reader.take((size_limit as u64).saturating_add(1));
    if limited_reader.read_to_end(&mut bytes)? > size_limit {
        return Err(io::Error::other(format!(
            "its size exceeds the limit of {size_limit} bytes (`max_message_size`)"
        )));
    }
    crate::text_file::decode_text(&bytes).map_err(io::Error::other)
}
