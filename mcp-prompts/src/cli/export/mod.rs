//! The `export` command: writes the server as a plugin, which hosts install.
//!
//! The plugin is first built in memory: `selection` finds the prompt files and existing skills to
//! export, `directories` copies them, `skills` generates the other skills, and `manifests`
//! describes the result to each host. `output` then writes it, unless that would overwrite a file
//! that no export wrote.

mod arguments;
#[cfg(feature = "files")]
mod directories;
mod manifests;
mod names;
mod output;
mod plugin;
#[cfg(feature = "files")]
mod selection;
#[cfg(feature = "skills")]
mod served_skills;
#[cfg(feature = "files")]
mod skill_directory;
mod skills;
mod url;

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use self::manifests::Connection;
use self::plugin::Plugin;
use super::CommandError;
use super::terminal::{self, Escaped};
use crate::definition::Info;
use crate::hosts::ToolNames;
use crate::server::Server;

#[derive(clap::Args, Clone, Debug)]
pub(super) struct ExportOptions {
    /// The directory to write the plugin to
    #[arg(value_name = "DIRECTORY")]
    output_directory: PathBuf,
    /// Connect to the server that is deployed at this URL, instead of copying the executable
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// The arguments with which hosts start the executable
    #[arg(last = true, value_name = "ARGUMENT", conflicts_with = "url")]
    server_arguments: Vec<String>,
}

pub(super) async fn export_plugin(
    server: &Server,
    options: &ExportOptions,
) -> Result<(), CommandError> {
    require_loaded_files(server)?;
    let server_info = &server.get_settings().server_info;
    let mut plugin = Plugin::new(names::derive_plugin_name(&server_info.name));
    let connection = match &options.url {
        Some(url) => prepare_http_connection(server, url)?,
        None => Connection::Stdio {
            executable: format!("server/{}{EXE_SUFFIX}", plugin.name),
            arguments: arguments::build_server_arguments(server, options)?,
        },
    };
    let prompts = select_prompts(server);
    #[cfg(feature = "files")]
    let file_groups = selection::select_files(server, &prompts).await?;
    let tool_names = match &connection {
        Connection::Http { .. } => server.get_snapshot().get_tool_names().clone(),
        Connection::Stdio { executable, .. } => {
            plugin.copy_file(executable.clone(), &std::env::current_exe()?)?;
            #[cfg(feature = "files")]
            directories::copy_prompt_files(server, &file_groups, executable, &mut plugin)?;
            let compiled_names = list_compiled_prompt_names(server);
            report_hidden_compiled_prompts(server, &compiled_names);
            // A tool name depends on the other prompts, and the plugin lacks the skipped files.
            let names = compiled_names
                .iter()
                .chain(prompts.iter().map(|info| &info.name));
            ToolNames::new(BTreeSet::from_iter(names.map(String::as_str)))
        }
    };
    #[cfg(feature = "files")]
    let prompts = {
        let copied_names = directories::copy_skills(&file_groups, &mut plugin)?;
        Vec::from_iter(
            prompts
                .into_iter()
                .filter(|prompt| !copied_names.contains(&prompt.name)),
        )
    };
    for path in &plugin.skipped_paths {
        terminal::print_warning(&format!(
            "skipped {path:?}: it is hidden, or it is not a regular file inside its skill"
        ));
    }
    skills::generate_skills(&prompts, &tool_names, &mut plugin);
    manifests::add_manifests(server_info, &connection, &mut plugin);

    #[cfg(feature = "files")]
    directories::check_output_location(server, &options.output_directory, &plugin)?;
    output::write_plugin(&plugin, &options.output_directory)?;
    Ok(print_summary(&plugin, &options.output_directory)?)
}

/// Fails if the plugin would lack a prompt because of a load error. An invalid skill that is still
/// a prompt is exported as one.
fn require_loaded_files(server: &Server) -> Result<(), CommandError> {
    let report = server.merge_source_reports();
    let served_paths = BTreeSet::from_iter(report.files.values());
    let mut errors = report.diagnostics.iter().filter(|item| item.is_error);
    match errors.find(|error| !served_paths.contains(&error.location)) {
        Some(error) => Err(CommandError::Prompt(format!(
            "nothing was exported, because {:?} did not load; `check` lists all errors",
            error.location
        ))),
        None => Ok(()),
    }
}

/// Returns the prompts that an anonymous caller may call as tools, and reports the others.
fn select_prompts(server: &Server) -> Vec<Info> {
    let mut prompts = server.list();
    let total_count = server.get_snapshot().list_prompts().len();
    let hidden_count = total_count.saturating_sub(prompts.len());
    if hidden_count > 0 {
        terminal::print_warning(&format!(
            "skipped {hidden_count} of {total_count} prompts: an anonymous caller may not see them"
        ));
    }
    for prompt in prompts.extract_if(.., |prompt| prompt.disables_model_invocation) {
        terminal::print_warning(&format!(
            "skipped {:?}: it disables model invocation, so it cannot be a tool",
            prompt.name
        ));
    }
    if server.get_settings().providers.is_some() {
        terminal::print_warning(
            "the prompts of a provider get no skills, because they depend on the request; the \
             server still offers them as tools",
        );
    }
    prompts
}

fn prepare_http_connection(server: &Server, url: &str) -> Result<Connection, CommandError> {
    // The message omits the URL, which may contain a secret.
    url::validate_url(url).map_err(|rule| CommandError::Usage(format!("--url {rule}")))?;
    if !server.get_settings().server_info.offers_tools() {
        terminal::print_warning(
            "skills call tools, so the deployed server must run with `--prompts-as-tools`",
        );
    }
    Ok(Connection::Http { url: url.into() })
}

/// Returns the names of the prompts that do not come from a prompt directory.
fn list_compiled_prompt_names(server: &Server) -> BTreeSet<String> {
    let snapshot = server.get_snapshot();
    let prompts = snapshot.list_prompts().iter();
    let mut names = BTreeSet::from_iter(prompts.map(|prompt| prompt.info.name.clone()));
    for source in server.get_sources() {
        for name in source.get_report().input_paths.keys() {
            names.remove(name);
        }
    }
    names
}

fn report_hidden_compiled_prompts(server: &Server, compiled_names: &BTreeSet<String>) {
    let visible_names = BTreeSet::from_iter(server.list().into_iter().map(|info| info.name));
    for name in compiled_names.difference(&visible_names) {
        terminal::print_warning(&format!(
            "the hidden prompt {name:?} is part of the executable, where a recipient can read its \
             text; export with `--url` to keep it private"
        ));
    }
}

fn print_summary(plugin: &Plugin, output_directory: &Path) -> io::Result<()> {
    let skill_count = plugin.skill_names.len();
    let noun = if skill_count == 1 { "skill" } else { "skills" };
    let mut output = terminal::lock_stdout();
    writeln!(
        output,
        "Exported the plugin {:?} with {skill_count} {noun} to {}",
        plugin.name,
        Escaped(&output_directory.to_string_lossy())
    )?;
    output.flush()
}

/// Returns a function that converts an I/O error on `path` to a failure of the command.
fn describe_io_error(action: &str, path: &Path) -> impl FnOnce(io::Error) -> CommandError {
    move |error| CommandError::Prompt(format!("cannot {action} {path:?}: {error}"))
}
