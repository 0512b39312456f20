//! The command line of a server.

mod check;
mod config;
mod export;
mod get;
#[cfg(feature = "http")]
mod http;
mod json_rpc;
mod list;
mod terminal;

use std::io;
use std::process::ExitCode;
use std::sync::atomic::Ordering;

use clap::{Args, Command, FromArgMatches, Subcommand};

use crate::server::Server;

/// The options and subcommands of [`Server::run`], for a program to flatten into its own clap
/// parser.
///
/// ```
/// use clap::Parser;
///
/// #[derive(Parser)]
/// enum App {
///     /// Serve or test the prompts.
///     Mcp(mcp_prompts::Cli),
/// }
///
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// let App::Mcp(cli) = App::parse_from(["app", "mcp", "list"]);
/// let exit_code = mcp_prompts::Server::builder("demo", "1.0.0").build()?.run_with(cli).await?;
/// # Ok(()) }
/// ```
#[derive(Args, Clone, Debug)]
#[command(about = None, long_about = None)]
pub struct Cli {
    /// Also offer each prompt as a tool, for hosts that show no prompts
    #[arg(long, global = true)]
    prompts_as_tools: bool,
    /// Convert each result into one text message, for hosts that drop other content
    #[arg(long, global = true)]
    flatten: bool,
    #[cfg(feature = "http")]
    #[command(flatten)]
    http: http::HttpOptions,
    #[command(subcommand)]
    command: Option<CliCommand>,
}

#[derive(Subcommand, Clone, Debug)]
enum CliCommand {
    /// List the prompts and their arguments
    List(list::ListOptions),
    /// Run a prompt and print its messages
    Get(get::GetOptions),
    /// Report errors in the prompts, and the host limitations that affect them
    Check(check::CheckOptions),
    /// Print the configuration that adds this server to a host
    Config(config::ConfigOptions),
    /// Write a plugin that offers each prompt as a skill
    Export(export::ExportOptions),
}

/// The reason that a command failed.
enum CommandError {
    /// The command line is invalid: exit code 2, as for clap's own errors.
    Usage(String),
    /// A prompt, a check or an export failed: exit code 1.
    Prompt(String),
    Io(io::Error),
}

impl From<io::Error> for CommandError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl Server {
    /// Parses the process's command line and executes it. Without arguments, it serves MCP on
    /// stdio; `--help` lists the options and subcommands.
    ///
    /// If a command fails, the process exits with code 2 for a usage error and 1 otherwise.
    ///
    /// ```no_run
    /// #[tokio::main]
    /// async fn main() -> mcp_prompts::Result<()> {
    ///     Ok(mcp_prompts::Server::builder("demo", "1.0.0").build()?.run().await?)
    /// }
    /// ```
    ///
    /// # Errors
    /// Returns the I/O error if serving or printing fails.
    pub async fn run(&self) -> io::Result<()> {
        // Hosts start servers often and usually without arguments, so skip building the parser.
        if std::env::args_os().len() <= 1 {
            return self.serve_stdio().await;
        }
        let server_info = &self.get_settings().server_info;
        let description = server_info.description.as_deref();
        let command = Command::new(server_info.name.clone()).version(server_info.version.clone());
        let command = Cli::augment_args(command)
            .about(description.unwrap_or("An MCP prompt server").to_owned())
            .after_help("Without a command, it serves MCP on stdio.");
        let cli =
            Cli::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit());
        match execute_command(self, cli).await? {
            0 => Ok(()),
            exit_code => std::process::exit(exit_code.into()),
        }
    }

    /// Executes a command line that the program has parsed itself, and returns the exit code. See
    /// [`run`](Self::run).
    ///
    /// `--prompts-as-tools` and `--flatten` also apply to every clone of this server.
    ///
    /// # Errors
    /// Returns the I/O error if serving or printing fails.
    pub async fn run_with(&self, cli: Cli) -> io::Result<ExitCode> {
        execute_command(self, cli).await.map(ExitCode::from)
    }
}

/// Returns the exit code.
async fn execute_command(server: &Server, cli: Cli) -> io::Result<u8> {
    if cli.prompts_as_tools {
        server.get_settings().server_info.enable_tools();
    }
    if cli.flatten {
        let host_settings = &server.get_settings().hosts;
        host_settings.flattens_all.store(true, Ordering::Relaxed);
    }
    let result = match cli.command {
        #[cfg(feature = "http")]
        None if cli.http.is_enabled() => http::serve_http(server, cli.http).await,
        #[cfg(feature = "http")]
        Some(_) if cli.http.is_enabled() => Err(CommandError::Usage(
            "--http starts a server, so it takes no command".into(),
        )),
        None => server.serve_stdio().await.map_err(CommandError::Io),
        Some(CliCommand::List(options)) => list::list_prompts(server, &options).await,
        Some(CliCommand::Get(options)) => get::get_prompt(server, &options).await,
        Some(CliCommand::Check(options)) => check::check_prompts(server, &options).await,
        Some(CliCommand::Config(options)) => config::print_config(server, &options),
        Some(CliCommand::Export(options)) => export::export_plugin(server, &options).await,
    };
    let (exit_code, message) = match result {
        Err(CommandError::Io(error)) if error.kind() != io::ErrorKind::BrokenPipe => {
            return Err(error);
        }
        Ok(()) | Err(CommandError::Io(_)) => return Ok(0),
        Err(CommandError::Prompt(message)) => (1, message),
        Err(CommandError::Usage(message)) => (2, message),
    };
    terminal::print_error(&message);
    Ok(exit_code)
}
