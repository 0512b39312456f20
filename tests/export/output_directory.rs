//! An export replaces and deletes only the files that an earlier export wrote.

use std::fs;

use super::{SKILL_TEXT, URL_OPTION, Workspace};

const ARGUMENTS: &[&str] = &["plugin", URL_OPTION];
const CONFLICT: &str = "was not written by `export`, or was modified";

#[test]
fn second_export_updates_its_files_and_keeps_the_others() {
    let workspace = Workspace::new(&[
        ("a.md", "A."),
        ("b.md", "B."),
        ("c.md", "C."),
        ("d.md", "D."),
    ]);
    workspace.write_file("plugin/README.md", "Mine.");
    workspace.export_plugin(ARGUMENTS);
    workspace.write_file("plugin/skills/b/notes.txt", "Mine.");
    workspace.write_file("plugin/skills/c/SKILL.md", "Mine.");
    for name in ["a", "b", "c"] {
        fs::remove_file(workspace.resolve_path(&format!("prompts/{name}.md"))).unwrap();
    }
    workspace.write_file("prompts/d.md", "---\ndescription: Updated.\n---\nD.");

    let stderr = workspace.export_plugin(ARGUMENTS);
    assert!(
        stderr.contains("kept \"plugin/skills/c/SKILL.md\""),
        "{stderr}"
    );
    assert!(!workspace.resolve_path("plugin/skills/a").exists());
    assert!(!workspace.resolve_path("plugin/skills/b/SKILL.md").exists());
    assert!(
        workspace
            .read_file("plugin/skills/d/SKILL.md")
            .contains("Updated.")
    );
    for path in ["README.md", "skills/b/notes.txt", "skills/c/SKILL.md"] {
        assert_eq!(workspace.read_file(&format!("plugin/{path}")), "Mine.");
    }
}

#[test]
fn existing_file_stops_the_export_before_any_change() {
    for path in ["plugin.json", "skills", "mcp.json/notes.txt"] {
        let workspace = Workspace::new(&[]);
        workspace.write_file(&format!("plugin/{path}"), "Mine.");
        let expected = workspace.read_tree("plugin");
        workspace.assert_export_fails(ARGUMENTS, 1, CONFLICT);
        assert_eq!(workspace.read_tree("plugin"), expected);
    }
}

#[test]
fn load_error_stops_the_export_before_any_change() {
    let workspace = Workspace::new(&[("greet.md", "Greet.")]);
    workspace.export_plugin(&["plugin", URL_OPTION]);
    let expected_files = workspace.read_tree("plugin");
    workspace.write_file("prompts/greet.md", "---\narguments: []\n---\n{{ unknown }}");
    workspace.assert_export_fails(&["plugin", URL_OPTION], 1, "nothing was exported");
    assert_eq!(workspace.read_tree("plugin"), expected_files);
}

#[test]
fn modified_file_stops_the_export_before_any_change() {
    let workspace = Workspace::new(&[("a.md", "A.")]);
    workspace.export_plugin(ARGUMENTS);
    workspace.write_file("plugin/skills/echo/SKILL.md", "Mine.");
    fs::remove_file(workspace.resolve_path("prompts/a.md")).unwrap();
    let expected = workspace.read_tree("plugin");
    workspace.assert_export_fails(ARGUMENTS, 1, CONFLICT);
    assert_eq!(workspace.read_tree("plugin"), expected);
}

#[test]
fn symbolic_link_is_not_followed() {
    let workspace = Workspace::new(&[("a.md", "A.")]);
    workspace.export_plugin(ARGUMENTS);
    fs::rename(
        workspace.resolve_path("plugin/skills/a"),
        workspace.resolve_path("mine"),
    )
    .unwrap();
    workspace.create_link("plugin/skills/a", "mine");
    workspace.assert_export_fails(ARGUMENTS, 1, CONFLICT);

    fs::remove_file(workspace.resolve_path("prompts/a.md")).unwrap();
    workspace.export_plugin(ARGUMENTS);
    assert!(workspace.resolve_path("mine/SKILL.md").exists());
}

#[test]
fn index_cannot_name_a_file_outside_the_directory() {
    let workspace = Workspace::new(&[]);
    workspace.export_plugin(ARGUMENTS);
    fs::copy(
        workspace.resolve_path("plugin/mcp.json"),
        workspace.resolve_path("mcp.json"),
    )
    .unwrap();
    let index_path = "plugin/.mcp-prompts-export.json";
    let index = workspace
        .read_file(index_path)
        .replace("\"mcp.json", "\"../mcp.json");
    workspace.write_file(index_path, &index);
    workspace.assert_export_fails(ARGUMENTS, 1, "not a path inside the directory");
    assert!(workspace.resolve_path("mcp.json").exists());

    workspace.write_file(index_path, "Mine.");
    workspace.assert_export_fails(ARGUMENTS, 1, "cannot parse");
}

#[test]
fn exported_file_can_become_a_directory() {
    let workspace = Workspace::new(&[("pdf/SKILL.md", SKILL_TEXT), ("pdf/data", "1")]);
    workspace.export_plugin(ARGUMENTS);
    fs::remove_file(workspace.resolve_path("prompts/pdf/data")).unwrap();
    workspace.write_file("prompts/pdf/data/file", "2");
    workspace.export_plugin(ARGUMENTS);
    assert_eq!(workspace.read_file("plugin/skills/pdf/data/file"), "2");
}

#[test]
fn plugin_is_not_written_where_it_would_be_loaded_as_prompts() {
    let workspace = Workspace::new(&[("a.md", "A.")]);
    workspace.create_link("alias", "prompts");
    for directory in ["prompts", "prompts/new/plugin", "alias/plugin"] {
        workspace.assert_export_fails(&[directory, URL_OPTION], 2, "into the prompt directory");
    }
    workspace.export_plugin(&["prompts/_plugin", URL_OPTION]);
    workspace.export_plugin(&[".", URL_OPTION]);
}
