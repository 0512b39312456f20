//! The `list` command.

use std::io::{self, Write};

use serde_json::json;

use super::terminal::{self, BOLD, DIMMED, Escaped};
use super::{CommandError, json_rpc};
use crate::definition::Info;
use crate::dispatch::DirectCaller;
use crate::protocol::Peer;
use crate::server::Server;

#[derive(clap::Args, Clone, Debug)]
pub(super) struct ListOptions {
    /// Print the listing as JSON, as a client receives it
    #[arg(long)]
    json: bool,
}

pub(super) async fn list_prompts(
    server: &Server,
    options: &ListOptions,
) -> Result<(), CommandError> {
    if options.json {
        let prompts = json_rpc::fetch_all_pages(server, "prompts").await;
        let prompts = prompts.map_err(|error| CommandError::Prompt(error.message))?;
        return Ok(terminal::print_json(&json!({"prompts": prompts}))?);
    }
    let prompts = DirectCaller::new(server, Peer::default())
        .list_all_prompts()
        .await;
    let prompts = prompts.map_err(|error| CommandError::Prompt(error.message))?;
    let mut output = terminal::lock_stdout();
    for (index, prompt) in prompts.iter().enumerate() {
        if index > 0 {
            writeln!(output)?;
        }
        write_prompt(&mut output, prompt)?;
    }
    Ok(output.flush()?)
}

fn write_prompt(output: &mut impl Write, prompt: &Info) -> io::Result<()> {
    write!(output, "{BOLD}{}{BOLD:#}", prompt.name)?;
    write_description(
        output,
        prompt.description.as_deref().or(prompt.title.as_deref()),
    )?;
    let name_widths = prompt
        .arguments
        .iter()
        .map(|argument| argument.name.chars().count());
    let column_width = name_widths.max().unwrap_or(0);
    for argument in &prompt.arguments {
        let name = format!("{:column_width$}", argument.name);
        let requirement = if argument.required {
            "required"
        } else {
            "optional"
        };
        write!(
            output,
            "    {}  {DIMMED}{requirement}{DIMMED:#}",
            Escaped(&name)
        )?;
        write_description(output, argument.full_description().as_deref())?;
    }
    Ok(())
}

/// Writes `description` as the last column of the current line.
fn write_description(output: &mut impl Write, description: Option<&str>) -> io::Result<()> {
    match description {
        Some(description) => writeln!(output, "  {}", Escaped(description)),
        None => writeln!(output),
    }
}
