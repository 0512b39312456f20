//! Invalid skills, limits and symbolic links.

use std::fs::File;

use crate::support::*;

#[tokio::test]
async fn invalid_skill_is_reported_and_the_others_are_served() {
    let directory = TestDirectory::new(&["valid", "Upper"]);
    directory.write_file("bare/SKILL.md", "Body");
    directory.write_file("binary/SKILL.md", b"\xff");
    directory.write_file("other/SKILL.md", "---\nname: a\ndescription: A\n---\nBody");
    directory.write_file("terse/SKILL.md", "---\nname: terse\n---\nBody");
    let description = "a".repeat(1025);
    directory.write_file(
        "long/SKILL.md",
        format!("---\nname: long\ndescription: {description}\n---\nBody"),
    );
    directory.write_skill("colon", "license: a: b");
    directory.write_skill("typed", "metadata: {version: 1.0}");
    directory.write_skill("listed", "compatibility: [git]");
    directory.write_skill("twice", "name: twice");
    let report = directory.run_check();
    for (location, cause) in [
        ("Upper/SKILL.md:2", "a-z, 0-9"),
        ("bare/SKILL.md:1", "first line"),
        ("binary/SKILL.md", "UTF-8"),
        ("other/SKILL.md:2", "name of the directory"),
        (
            "terse/SKILL.md:1",
            "\"description\" must be a non-empty string",
        ),
        ("long/SKILL.md:3", "1025 characters"),
        ("colon/SKILL.md:4", "not valid YAML"),
        ("typed/SKILL.md:4", "must map keys to strings"),
        ("listed/SKILL.md:4", "\"compatibility\" must be"),
        ("twice/SKILL.md:4", "duplicate key"),
    ] {
        let prefix = format!("{location}: not served as a skill");
        let is_match = |line: &str| line.contains(&prefix) && line.contains(cause);
        assert!(
            report.lines().any(is_match),
            "{location} is not in {report}"
        );
    }
    let client = directory.connect_client();
    assert_eq!(list_skills(&client).await, ["skill://valid/SKILL.md"]);
    assert_eq!(
        client.get("bare", &[]).await.unwrap().messages[0].text(),
        Some("Body")
    );
}

#[tokio::test]
async fn skill_over_a_limit_is_not_served() {
    let directory = TestDirectory::new(&["full", "many", "large"]);
    for index in 1..512 {
        directory.write_file(&format!("full/{index}"), "");
        directory.write_file(&format!("many/{index}"), "");
    }
    directory.write_file("many/512", "");
    let file = File::create(directory.get_path().join("large/data")).unwrap();
    file.set_len(16 << 20).unwrap();
    assert_eq!(
        list_skills(&directory.connect_client()).await,
        ["skill://full/SKILL.md"]
    );
    let report = directory.run_check();
    assert!(
        report.contains("limit of 512 files") && report.contains("limit of 16 MiB"),
        "{report}"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn links_are_followed_only_within_the_skill() {
    let directory = TestDirectory::new(&["knots", "other"]);
    directory.write_file("knots/docs/a.md", "A");
    directory.write_file("knots/.env", "secret");
    for (path, target) in [
        ("alias.md", "docs/a.md"),
        ("guides", "docs"),
        ("hidden", ".env"),
        ("sibling", "../other"),
        ("sibling.md", "../other/SKILL.md"),
        ("dangling", "none"),
        ("cycle", "."),
    ] {
        directory.create_symlink(&format!("knots/{path}"), target);
    }
    let builder = mcp_prompts::Server::builder("test", "1");
    let server = builder
        .folder_with_external_links(directory.get_path())
        .build()
        .unwrap();
    for client in [
        directory.connect_client(),
        mcp_prompts::TestClient::new(&server),
    ] {
        assert_eq!(
            collect_uris(&get_manifest(&client, "skill://knots/SKILL.md").await),
            ["SKILL.md", "alias.md", "docs/a.md", "guides/a.md"]
                .map(|path| format!("skill://knots/{path}"))
        );
    }
    let report = directory.run_check();
    assert!(report.contains(" 0 errors"), "{report}");
    assert!(
        report.contains("sibling.md: the link target is hidden or outside the skill"),
        "{report}"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn skills_of_a_dotfile_manager_need_the_option() {
    let dotfiles = TestDirectory::new(&[".skills/knots", ".skills/sails"]);
    dotfiles.write_file(".skills/sails/a.md", "A");
    let directory = TestDirectory::new(&[]);
    for path in ["knots", "sails/SKILL.md", "sails/a.md"] {
        directory.create_symlink(path, dotfiles.get_path().join(".skills").join(path));
    }
    assert!(list_skills(&directory.connect_client()).await.is_empty());

    let builder = mcp_prompts::Server::builder("test", "1");
    let server = builder
        .folder_with_external_links(directory.get_path())
        .build()
        .unwrap();
    let client = mcp_prompts::TestClient::new(&server);
    assert_eq!(
        list_skills(&client).await,
        ["skill://knots/SKILL.md", "skill://sails/SKILL.md"]
    );
    assert_eq!(
        read_file(&client, "skill://sails/a.md").await.unwrap()["text"],
        "A"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn files_next_to_a_dangling_definition_are_not_prompts() {
    let directory = TestDirectory::new(&["sails"]);
    directory.write_file("knots/a.md", "A");
    directory.create_symlink("knots/SKILL.md", "none");
    assert_eq!(directory.connect_client().list().await.unwrap().len(), 1);
}
