//! Adds an `mcp` subcommand to a clap program.
//!
//! ```sh
//! cargo run --example clap_app -- --file NOTES.md todos
//! cargo run --example clap_app -- mcp list
//! cargo run --example clap_app -- --file NOTES.md mcp --http 8080
//! ```

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use mcp_prompts::{Result, Server, State, prompt, text};

/// Works with the open items of a Markdown checklist.
#[derive(Parser)]
struct App {
    /// The checklist
    #[arg(long, default_value = "TODO.md")]
    file: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the open items
    Todos,
    /// Serve or try the prompts
    Mcp {
        #[command(flatten)]
        cli: mcp_prompts::Cli,
    },
}

struct Checklist(PathBuf);

impl Checklist {
    fn read_open_items(&self) -> Result<String> {
        let text = std::fs::read_to_string(&self.0)
            .map_err(|error| format!("{}: {error}", self.0.display()))?;
        let items: Vec<&str> = text
            .lines()
            .filter_map(|line| line.trim().strip_prefix("- [ ] "))
            .collect();
        Ok(items.join("\n"))
    }
}

/// Choose what to do next.
#[prompt(blocking)]
fn plan_day(
    /// The number of available hours.
    #[arg(default = 6)]
    hours: u8,
    checklist: State<Checklist>,
) -> Result<String> {
    let items = checklist.read_open_items()?;
    Ok(text!(
        "I have {hours} hours. Pick what fits from <items>{items}</items>, and put it in order."
    ))
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    let App { file, command } = App::parse();
    let checklist = Checklist(file);
    match command {
        Command::Todos => {
            println!("{}", checklist.read_open_items()?);
            Ok(ExitCode::SUCCESS)
        }
        Command::Mcp { cli } => {
            let server = Server::builder("todo", "1.0.0")
                .state(checklist)
                .prompts([PLAN_DAY])
                .build()?;
            Ok(server.run_with(cli).await?)
        }
    }
}
