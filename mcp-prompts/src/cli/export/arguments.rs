//! Determines the arguments with which hosts start the plugin's executable.
//!
//! A program with its own parser may need some of its arguments, such as a subcommand, while others
//! may be secrets. An argument is therefore copied only if it is known to be public.

use std::path::Path;

use super::manifests::PLUGIN_ROOT;
use super::{CommandError, ExportOptions};
use crate::cli::config::convert_to_string;
use crate::server::Server;

/// The conventional name of the subcommand that contains `Cli`.
const MCP_SUBCOMMAND: &str = "mcp";

/// Returns the path of the copy of the source at `index`, relative to the executable's directory.
pub(super) fn format_copy_path(index: usize) -> String {
    // The name of the executable cannot contain `_`, so the two never collide.
    format!("prompt_directories/{}", index + 1)
}

pub(super) fn build_server_arguments(
    server: &Server,
    options: &ExportOptions,
) -> Result<Vec<String>, CommandError> {
    let arguments = if options.server_arguments.is_empty() {
        collect_public_arguments(server, &options.output_directory)?
    } else {
        options.server_arguments.clone()
    };
    let relocate_argument = |(index, argument): (usize, &String)| {
        if let Some((option, value)) = find_option_value(&arguments, index)
            && let Some(source_index) = find_prompt_directory(server, option, value)
        {
            let prefix = &argument[..argument.len() - value.len()];
            return format!(
                "{prefix}{PLUGIN_ROOT}/server/{}",
                format_copy_path(source_index)
            );
        }
        argument.clone()
    };
    Ok(arguments
        .iter()
        .enumerate()
        .map(relocate_argument)
        .collect())
}

/// Returns this process's arguments without `export DIRECTORY`, if all of them are public.
fn collect_public_arguments(
    server: &Server,
    output_directory: &Path,
) -> Result<Vec<String>, CommandError> {
    let arguments = std::env::args_os()
        .skip(1)
        .map(|argument| convert_to_string(argument.as_ref()))
        .collect::<Result<Vec<_>, _>>()?;
    let server_name = &server.get_settings().server_info.name;
    let mut command_words = [Path::new("export"), output_directory]
        .into_iter()
        .peekable();
    let mut public_arguments = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let is_public_value =
            find_option_value(&arguments, index).is_some_and(|(option, value)| {
                // Hosts expand environment variables in arguments.
                option == "--name" && value == server_name && !value.contains('$')
                    || find_prompt_directory(server, option, value).is_some()
            });
        if !is_public_value && command_words.next_if_eq(&Path::new(argument)).is_some() {
            continue;
        }
        if argument == "--" {
            break;
        }
        if !(is_public_value || is_option_name(argument) || argument == MCP_SUBCOMMAND) {
            return Err(CommandError::Usage(format!(
                "argument {} of the command line may be a secret, so it is not copied to the \
                 plugin; state the arguments that start the server: `export DIRECTORY -- \
                 ARGUMENT...`",
                index + 1
            )));
        }
        public_arguments.push(argument.clone());
    }
    Ok(public_arguments)
}

fn is_option_name(argument: &str) -> bool {
    argument.starts_with("--") && !argument.contains('=')
}

/// Returns the option and its value, if the argument at `index` is `--option=value` or follows
/// `--option`.
fn find_option_value(arguments: &[String], index: usize) -> Option<(&str, &str)> {
    let argument = &arguments[index];
    if argument.starts_with("--") {
        return argument.split_once('=');
    }
    let previous = &arguments[index.checked_sub(1)?];
    is_option_name(previous).then_some((previous, argument))
}

/// Returns the index of the source that `value` names. `--dir` expands a leading `~`.
fn find_prompt_directory(server: &Server, option: &str, value: &str) -> Option<usize> {
    let path = Path::new(value);
    let expanded_path = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(suffix), Some(home_directory)) if option == "--dir" => home_directory.join(suffix),
        _ => path.into(),
    };
    server.get_sources().iter().position(|source| {
        source.is_prompt_directory() && [path, &expanded_path].contains(&source.get_path())
    })
}
