//! Serves directories of prompt files and skills.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, FromArgMatches, Parser};
use mcp_prompts::{Cli, Server};

const DIRECTORY_OPTION: &str = "dir";

#[derive(Parser)]
#[command(
    version,
    about = "Serves directories of prompt files and skills over MCP, and reloads them when they change",
    override_usage = "mcp-prompts --dir <DIRECTORY> [OPTIONS] [COMMAND]",
    after_help = "Without a command, it serves MCP on stdio."
)]
struct Options {
    /// Follow symbolic links whose target is outside the directory, as a dotfile manager creates
    #[arg(long, global = true)]
    allow_external_links: bool,
    /// The name of the server, which hosts use as the prefix of its slash commands
    #[arg(
        long = "name",
        value_name = "NAME",
        default_value = "prompts",
        global = true
    )]
    server_name: String,
    #[command(flatten)]
    cli: Cli,
}

/// Adds `--dir` to the program and to each subcommand. It is not a global option, because clap
/// would then drop the values before the subcommand if there are values after it.
fn build_command() -> clap::Command {
    let option = Arg::new(DIRECTORY_OPTION)
        .long(DIRECTORY_OPTION)
        .value_name("DIRECTORY")
        .value_parser(clap::value_parser!(PathBuf))
        .action(ArgAction::Append)
        .display_order(0)
        .help("A directory of prompt files and skills; repeat the option to serve several");
    Options::command()
        .mut_subcommands(|subcommand| subcommand.arg(&option))
        .arg(option)
}

/// Returns the values of `--dir` in order, without duplicates.
fn collect_directories(matches: &ArgMatches) -> Vec<PathBuf> {
    let subcommand_matches = matches.subcommand().map(|(_, matches)| matches);
    let paths = std::iter::once(matches)
        .chain(subcommand_matches)
        .filter_map(|matches| matches.get_many::<PathBuf>(DIRECTORY_OPTION))
        .flatten();
    let mut directories = Vec::new();
    for path in paths.cloned().map(expand_tilde) {
        if !directories.contains(&path) {
            directories.push(path);
        }
    }
    directories
}

/// Replaces a first component `~` with the home directory. Hosts start a server without a shell.
fn expand_tilde(path: PathBuf) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home_directory)) => home_directory.join(rest),
        _ => path,
    }
}

async fn run_server(options: Options, directories: Vec<PathBuf>) -> mcp_prompts::Result<ExitCode> {
    let mut builder = Server::builder(options.server_name, env!("CARGO_PKG_VERSION"));
    for directory in directories {
        builder = if options.allow_external_links {
            builder.folder_with_external_links(directory)
        } else {
            builder.folder(directory)
        };
    }
    Ok(builder.build()?.run_with(options.cli).await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let mut command = build_command();
    let matches = command.get_matches_mut();
    let options = Options::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let directories = collect_directories(&matches);
    if directories.is_empty() {
        let message = "the option `--dir DIRECTORY` is required";
        command
            .error(ErrorKind::MissingRequiredArgument, message)
            .exit()
    }
    run_server(options, directories)
        .await
        .unwrap_or_else(|error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        })
}
