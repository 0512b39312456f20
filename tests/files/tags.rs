//! Tags control visibility, so a file whose tags are malformed is hidden or fails to load.

use mcp_prompts::{Prompt, Server};

use crate::support::{TestDirectory, get_text, list_names, load_info, wait_until};

fn start_restricted_server(directory: &TestDirectory) -> Server {
    directory
        .create_builder()
        .require_scope("admin", "prompts:admin")
        .build()
        .unwrap()
}

/// Lists the prompts that an anonymous caller may see.
async fn list_public_names(server: &Server) -> Vec<String> {
    let mut public_names = Vec::new();
    for name in list_names(server) {
        if server.get(&name, &[]).await.is_ok() {
            public_names.push(name);
        }
    }
    public_names
}

#[test]
fn tags_accept_lists_words_and_hashtags() {
    for tags in [
        "@me, admin",
        "@me admin # why",
        "#@me\u{a0}#admin",
        "@me, #admin",
        "\"@me\", 'admin'",
        "'#@me' \"#admin\"",
        "\n  #@me #admin",
        "@me,\n  # why\n  #admin",
        "\n  @me\n  admin\n#old: x",
        "# why\n- '@me'\n- '#admin' # why",
        "['@me', admin] # why",
        "@me; admin",
        "@me | admin",
        "@me\ntags: admin",
    ] {
        let info = load_info(&format!("---\ntags: {tags}\n---\nText"));
        assert_eq!(info.tags, ["@me", "admin"], "{tags}");
    }
    for tags in ["[code review]", "code review,"] {
        let info = load_info(&format!("---\ntags: {tags}\n---\nText"));
        assert_eq!(info.tags, ["code review"], "{tags}");
    }
    let info = load_info("---\ntags: \"code review\"\n---\nText");
    assert_eq!(info.tags, ["code review", "code", "review"]);
}

#[tokio::test]
async fn malformed_tags_never_leave_a_prompt_public() {
    let front_matters = [
        "Tags: [admin]",
        "TAGS: admin",
        "tag: admin",
        "Tag: admin\nYou review code.",
        "tgas: [admin]",
        "taggs:\n- admin",
        "tags: [Admin]",
        "tags: \"ops admin\"",
        "tags: [ops admin]",
        "tags: ['ops admin']",
        "tags: ops admin, git",
        "tags: admin; ops",
        "tags: [admin;ops]",
        "tags: ops/admin",
        "tags: ops，admin",
        "tags: admin.",
        "tags: admin\u{200b}",
        "tags: [admin]\ntags: [ops]",
        "tags: [admin]\ntags:",
        "tags = [\"admin\"]",
        "tags：admin",
        "description: A\ntags admin",
        "description: A\n- tags: admin",
        "description: A\n  tags: [admin]",
        "metadata:\n  tags:\n  - ops\n  - admin",
        "{tags: [admin]}",
    ];
    let malformed_delimiters = [
        "tags: [admin]\n---\nText",
        "tags: [admin]\n\nText",
        "----\ntags: [admin]\n----\nText",
        "--\ndescription: A\n\ntags: [admin]\n--\nText",
        "—\ntags: [admin]\n—\nText",
        "+++\ntags = [\"admin\"]\n+++\nText",
        "# Title\n\n---\ntags: [admin]\n---\nText",
        "<!-- generated -->\n---\ntags: [admin]\n---\nText",
        "\u{200b}---\ntags: [admin]\n---\nText",
        "---\ndescription: A\n---\n---\ntags: [admin]\n---\nText",
        "---\ndescription: A\n---\ntags: [admin]\n\nText",
    ];
    let files = front_matters
        .iter()
        .map(|front_matter| format!("---\n{front_matter}\n---\nText"))
        .chain(malformed_delimiters.map(String::from));
    let mut public_files = Vec::new();
    for file in files {
        let directory = TestDirectory::new(&[("p.md", &file), ("control.md", "Text")]);
        if list_public_names(&start_restricted_server(&directory)).await != ["control"] {
            public_files.push(file);
        }
    }
    assert!(public_files.is_empty(), "{public_files:#?}");
}

#[tokio::test]
async fn restricted_tag_matches_a_word_in_markdown_from_any_source() {
    for (tags, is_public) in [
        ("[ops Admin]", false),
        ("ops/admin", false),
        ("non-admin", true),
        ("[site administrator]", true),
    ] {
        let prompt = Prompt::from_markdown("p", &format!("---\ntags: {tags}\n---\nText")).unwrap();
        let builder = Server::builder("test", "1").prompts([prompt]);
        let server = builder.require_scope("admin", "admin").build().unwrap();
        assert_eq!(server.get("p", &[]).await.is_ok(), is_public, "{tags}");
    }
}

#[test]
fn body_text_about_tags_is_not_a_declaration() {
    for file in [
        "Write a post that starts with:\n\n```\n---\ntags: [admin]\n---\n```",
        "Write a post.\n\ntags: choose three",
        "Tag the release.",
        "---\ndescription: >\n  Lists the\n  tags of a repository\n---\nText",
    ] {
        assert!(load_info(file).tags.is_empty(), "{file}");
    }
}

#[tokio::test]
async fn invalid_edit_that_changes_tags_withdraws_the_prompt() {
    let oversized = format!("---\ntags: [admin]\n---\n{}", "x".repeat(1 << 20));
    let edits: [&[u8]; 6] = [
        b"---\ntags: [admin]\narguments: []\n---\n{{ undefined }}",
        b"---\ntags: [admin\n---\nText",
        b"---\ntags: [admin]\nText",
        b"---\ntags: [admin]\n---\n",
        b"---\ntags: [admin]\n---\ncaf\xe9",
        oversized.as_bytes(),
    ];
    let directory = TestDirectory::new(&[]);
    for index in 0..edits.len() {
        directory.write_file(&format!("p{index}.md"), "Public");
    }
    let server = start_restricted_server(&directory);
    assert_eq!(list_public_names(&server).await.len(), edits.len());
    for (index, edit) in edits.iter().enumerate() {
        directory.replace_file(&format!("p{index}.md"), edit);
    }
    wait_until(|| server.list().is_empty());
}

#[tokio::test]
async fn invalid_edit_with_the_same_tags_keeps_the_prompt() {
    let front_matter = "---\ntags: [ops]\narguments: []\n---\n";
    let directory = TestDirectory::new(&[("p.md", &format!("{front_matter}Valid"))]);
    let server = start_restricted_server(&directory);
    directory.replace_file("p.md", format!("{front_matter}{{{{ undefined }}}}"));
    wait_until(|| directory.has_logged(&["p.md:5"]));
    assert_eq!(get_text(&server, "p", &[]).await, "Valid");
}
