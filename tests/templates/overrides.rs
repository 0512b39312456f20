//! `override_templates`.

use std::fs;

use mcp_prompts::{Context, Reply, Result, Severity, Template, prompt};

use crate::rendering::REVIEW;
use crate::support::{OverrideDirectory, create_builder, get_text, wait_for_text};

#[tokio::test]
async fn override_is_created_edited_and_removed_while_the_server_runs() {
    let directory = OverrideDirectory::new(&[]);
    let server = directory.start_server(REVIEW);
    let embedded = get_text(&server, "review").await;
    assert!(embedded.starts_with("Review these changes"));

    directory.write_file(
        "review.md",
        "Check {{ environment }}. {% include '_partials/tone.md' %}",
    );
    wait_for_text(&server, "review", "Check staging. Be brief.").await;
    directory.write_file("_partials/tone.md", "{% include '_new.md' %}");
    directory.wait_for_log("_new.md does not exist");
    directory.write_file("_new.md", "Count {{ files | length }}.");
    wait_for_text(&server, "review", "Check staging. Count 1.").await;
    fs::remove_file(directory.join_path("review.md")).unwrap();
    wait_for_text(
        &server,
        "review",
        &embedded.replace("Be brief.", "Count 1."),
    )
    .await;
    fs::remove_dir_all(directory.get_root().join("tests")).unwrap();
    wait_for_text(&server, "review", &embedded).await;
}

#[tokio::test]
async fn invalid_edit_keeps_the_last_valid_version() {
    let directory = OverrideDirectory::new(&[("review.md", "Check {{ environment }}.")]);
    let server = directory.start_server(REVIEW);
    for (template, expected) in [
        (
            "a\n{{ enviroment }}",
            r#"review.md:2: unknown variable "enviroment" (did you mean "environment"?)"#,
        ),
        ("{% if files %}\na", "close this `if` with `{% endif %}`"),
        (
            "---\ntitle: a\n---\nb",
            "review.md:1: a typed template has no front matter",
        ),
        ("{{ files != none }}", "write `is none` or `is not none`"),
        (
            "{{ file_text('../a.md') }}",
            "cannot start with `/` or contain `..`",
        ),
        ("", "review.md: the template has no text"),
    ] {
        directory.write_file("review.md", template);
        directory.wait_for_log(expected);
        assert_eq!(get_text(&server, "review").await, "Check staging.");
    }
    directory.write_file("review.md", "Corrected.");
    wait_for_text(&server, "review", "Corrected.").await;
    assert_eq!(server.list_diagnostics(), []);
}

#[tokio::test]
async fn invalid_override_is_reported_before_the_first_request() {
    let directory = OverrideDirectory::new(&[("review.md", "{{ other }}")]);
    let server = directory.start_server(REVIEW);
    assert!(
        directory
            .read_log()
            .contains(r#"review.md:1: unknown variable "other""#)
    );
    assert!(
        get_text(&server, "review")
            .await
            .starts_with("Review these changes")
    );
}

#[test]
fn diagnostics_list_invalid_and_misplaced_overrides() {
    let directory = OverrideDirectory::new(&[("_partials/tone.md", "a\n{{ other }}")]);
    for name in ["review.md", "README.md"] {
        fs::write(directory.get_root().join(name), "Text.").unwrap();
    }
    let diagnostics = directory.start_server(REVIEW).list_diagnostics();
    let [warning, error] = &diagnostics[..] else {
        panic!("{diagnostics:#?}");
    };
    assert_eq!(warning.severity, Severity::Warning);
    assert_eq!(warning.path, directory.get_root().join("review.md"));
    assert!(
        warning
            .message
            .contains(r#"did you mean "tests/templates/prompts/review.md"?"#)
    );
    assert_eq!(error.severity, Severity::Error);
    assert_eq!(error.path, directory.join_path("_partials/tone.md"));
    assert_eq!(error.line, Some(2));
}

#[tokio::test]
async fn override_applies_only_to_its_server() {
    let directory = OverrideDirectory::new(&[("review.md", "Replaced.")]);
    let overridden = directory.start_server(REVIEW);
    let plain = create_builder([REVIEW]).build().unwrap();
    assert_eq!(get_text(&overridden, "review").await, "Replaced.");
    assert!(
        get_text(&plain, "review")
            .await
            .starts_with("Review these changes")
    );
}

#[tokio::test]
async fn template_that_a_handler_renders_is_overridden_from_the_first_request() {
    #[derive(Template)]
    #[template(path = "tests/templates/prompts/chosen.md")]
    struct Chosen {
        name: &'static str,
    }
    #[prompt]
    fn choose(cx: Context<'_>) -> Result<Reply> {
        Chosen { name: "Ada" }.render_for_request(cx)
    }
    let directory = OverrideDirectory::new(&[("chosen.md", "Second version for {{ name }}.")]);
    let server = directory.start_server(CHOOSE);
    assert_eq!(get_text(&server, "choose").await, "Second version for Ada.");
    directory.write_file("chosen.md", "Third version.");
    wait_for_text(&server, "choose", "Third version.").await;
}

#[tokio::test]
async fn unreadable_directory_keeps_the_overrides() {
    let directory = OverrideDirectory::new(&[("review.md", "Replaced.")]);
    let server = directory.start_server(REVIEW);
    let destination = tempfile::tempdir().unwrap();
    fs::rename(directory.get_root(), destination.path().join("moved")).unwrap();
    directory.wait_for_log("cannot read the override directory");
    assert_eq!(get_text(&server, "review").await, "Replaced.");
}

#[cfg(unix)]
#[tokio::test]
async fn link_that_leaves_the_directory_is_rejected() {
    let outside = OverrideDirectory::new(&[("review.md", "Outside.")]);
    let directory = OverrideDirectory::new(&[("other.txt", "")]);
    std::os::unix::fs::symlink(
        outside.join_path("review.md"),
        directory.join_path("review.md"),
    )
    .unwrap();
    let server = directory.start_server(REVIEW);
    assert!(directory.read_log().contains("the link target is outside"));
    assert!(
        get_text(&server, "review")
            .await
            .starts_with("Review these changes")
    );
}

#[test]
fn build_rejects_a_missing_or_second_directory() {
    let directory = OverrideDirectory::new(&[]);
    let create_overridden = |path| create_builder([REVIEW]).override_templates(path);
    let error = create_overridden(directory.join_path("absent"))
        .build()
        .unwrap_err();
    assert!(
        error
            .to_string()
            .starts_with("cannot read the override directory"),
        "{error}"
    );
    let builder = create_overridden(directory.get_root().into());
    let error = builder
        .override_templates(directory.get_root())
        .build()
        .unwrap_err();
    assert!(error.to_string().contains("called twice"), "{error}");
}
