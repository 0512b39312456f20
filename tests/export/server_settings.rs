//! Exports of servers with settings that the fixture program lacks.

use std::process::ExitCode;

use clap::Parser;
use mcp_prompts::{Cli, Server, ServerBuilder};

use super::{SKILL_TEXT, Workspace};

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    cli: Cli,
}

async fn export_server(builder: ServerBuilder, workspace: &Workspace) -> ExitCode {
    let output_directory = workspace.resolve_path("plugin");
    // Without explicit arguments, `export` would read those of the test process.
    let arguments = [
        "test",
        "export",
        output_directory.to_str().unwrap(),
        "--",
        "mcp",
    ];
    let cli = Options::parse_from(arguments).cli;
    builder.build().unwrap().run_with(cli).await.unwrap()
}

#[tokio::test]
async fn hidden_files_of_a_visible_skill_are_not_copied() {
    let workspace = Workspace::new(&[("pdf/SKILL.md", SKILL_TEXT), ("pdf/data.txt", "Private.")]);
    let builder = Server::builder("test", "1")
        .folder(workspace.resolve_path("prompts"))
        .visible(|info, _| info.uri.is_none());
    assert_eq!(export_server(builder, &workspace).await, ExitCode::SUCCESS);
    assert!(
        workspace
            .read_file("plugin/skills/pdf/SKILL.md")
            .contains("Call the tool `pdf`")
    );
    let files = workspace.read_tree("plugin");
    assert!(!files.keys().any(|path| path.ends_with("data.txt")));
}

#[tokio::test]
async fn template_overrides_are_refused() {
    let workspace = Workspace::new(&[]);
    let builder =
        Server::builder("test", "1").override_templates(workspace.resolve_path("prompts"));
    assert_eq!(export_server(builder, &workspace).await, ExitCode::FAILURE);
    assert!(!workspace.resolve_path("plugin").exists());
}
