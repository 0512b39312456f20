//! Changes on disk reach a running server.

use std::cell::Cell;
use std::fs;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mcp_prompts::{Prompt, Server, Session};
use tokio::time::{sleep, timeout};

use crate::support::{TIMEOUT, TestDirectory, build_template_file, list_names, wait_until};

/// The server's debounce interval after a file is removed or truncated.
const REMOVAL_DEBOUNCE: Duration = Duration::from_millis(250);
/// Longer than two normal debounce intervals, and shorter than `REMOVAL_DEBOUNCE`.
const SLOW_SAVE_DURATION: Duration = Duration::from_millis(190);

struct ReloadClient {
    server: Server,
    session: Session,
    /// An edit took longer than `REMOVAL_DEBOUNCE`, so the server may report it as two changes.
    has_stalled: Cell<bool>,
}

impl ReloadClient {
    async fn new(server: Server) -> Self {
        let session = server.session();
        let initialize_request = br#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#;
        session.handle(initialize_request).await.unwrap();
        session
            .handle(br#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#)
            .await;
        Self {
            server,
            session,
            has_stalled: Cell::default(),
        }
    }

    fn apply_edit(&self, steps: impl FnOnce()) {
        let start = Instant::now();
        steps();
        self.has_stalled
            .set(self.has_stalled.get() || start.elapsed() >= REMOVAL_DEBOUNCE);
    }

    /// Asserts the state at the next notification, so an extra notification fails as stale state.
    async fn assert_change(&self, steps: impl FnOnce(), expected: &[&str]) {
        self.apply_edit(steps);
        loop {
            let message = timeout(TIMEOUT, self.session.outgoing())
                .await
                .expect("a notification");
            assert!(
                String::from_utf8(message)
                    .unwrap()
                    .contains("notifications/prompts/list_changed")
            );
            let served = self.render_prompts().await;
            if served == expected || !self.has_stalled.get() {
                return assert_eq!(served, expected);
            }
        }
    }

    async fn assert_no_notification(&self) {
        let outcome = timeout(Duration::from_millis(600), self.session.outgoing()).await;
        assert!(outcome.is_err() || self.has_stalled.get());
    }

    async fn render_prompts(&self) -> Vec<String> {
        let mut served = Vec::new();
        for name in list_names(&self.server) {
            let reply = self.server.get(&name, &[]).await;
            served.extend(
                reply.map(|reply| format!("{name}: {}", reply.messages[0].text().unwrap())),
            );
        }
        served
    }
}

#[tokio::test]
async fn add_edit_rename_and_delete_are_reloaded() {
    let directory = TestDirectory::new(&[]);
    let client = ReloadClient::new(directory.start_server()).await;
    client
        .assert_change(
            || directory.write_file("new/deep/a.md", "one"),
            &["new.deep.a: one"],
        )
        .await;
    client
        .assert_change(
            || directory.write_file("new/deep/a.md", "two"),
            &["new.deep.a: two"],
        )
        .await;
    client
        .assert_change(
            || directory.rename_path("new", "moved"),
            &["moved.deep.a: two"],
        )
        .await;
    client
        .assert_change(
            || fs::remove_file(directory.join_path("moved/deep/a.md")).unwrap(),
            &[],
        )
        .await;
    client.assert_no_notification().await;
}

#[tokio::test]
async fn repeated_saves_by_rename_are_reloaded() {
    let directory = TestDirectory::new(&[("a.md", "0")]);
    let client = ReloadClient::new(directory.start_server()).await;
    for (version, pause) in [
        ("1", Duration::ZERO),
        ("2", SLOW_SAVE_DURATION),
        ("3", Duration::ZERO),
    ] {
        directory.write_file(".a.md.tmp", version);
        let save = || {
            directory.rename_path("a.md", "a.md~");
            std::thread::sleep(pause);
            directory.rename_path(".a.md.tmp", "a.md");
        };
        client
            .assert_change(save, &[&format!("a: {version}")])
            .await;
    }
}

#[tokio::test]
async fn truncated_partial_is_not_served_during_a_save() {
    let directory = TestDirectory::new(&[
        (
            "a.md",
            &build_template_file("", "Rule {% include '_rule.md' %}"),
        ),
        ("_rule.md", "one"),
    ]);
    let client = ReloadClient::new(directory.start_server()).await;
    let save = || {
        directory.write_file("_rule.md", "");
        std::thread::sleep(SLOW_SAVE_DURATION);
        directory.write_file("_rule.md", "two");
    };
    client.assert_change(save, &["a: Rule two"]).await;
    client
        .assert_change(|| directory.write_file("_rule.md", ""), &["a: Rule"])
        .await;
}

#[tokio::test]
async fn irrelevant_change_sends_no_notification() {
    let directory = TestDirectory::new(&[("a.md", "Same")]);
    let client = ReloadClient::new(directory.start_server()).await;
    for path in ["a.md", ".a.md.swp", "_unused.md", "notes.txt"] {
        directory.write_file(path, "Same");
    }
    client.assert_no_notification().await;
}

#[tokio::test]
async fn edit_recompiles_only_dependent_prompts() {
    let dependent = build_template_file("", "{% include '_outer.md' %}");
    let directory = TestDirectory::new(&[
        ("a.md", &dependent),
        ("b.md", &dependent),
        ("c.md", "C"),
        ("data.txt", "one"),
    ]);
    directory.write_file("_outer.md", "{{ file_text('data.txt') }}");
    let client = ReloadClient::new(directory.start_server()).await;
    // Overwrite without truncating, because a truncated file may be compiled twice.
    let overwrite = |path, text| {
        fs::File::options()
            .write(true)
            .open(directory.join_path(path))?
            .write_all(text)
    };
    client
        .assert_change(
            || overwrite("data.txt", b"two").unwrap(),
            &["a: two", "b: two", "c: C"],
        )
        .await;
    wait_until(|| directory.has_logged(&["prompt_count=3 compiled_count=2"]));
    overwrite("c.md", b"D").unwrap();
    wait_until(|| directory.has_logged(&["prompt_count=3 compiled_count=1"]));
}

#[tokio::test]
async fn invalid_edit_keeps_the_last_valid_version() {
    let directory = TestDirectory::new(&[("a.md", &build_template_file("", "Good"))]);
    let client = ReloadClient::new(directory.start_server()).await;
    directory.write_file("a.md", build_template_file("", "{% include '_later.md' %}"));
    wait_until(|| directory.has_logged(&["a.md:4: cannot use"]));
    assert_eq!(client.render_prompts().await, ["a: Good"]);
    client
        .assert_change(|| directory.write_file("_later.md", "Fixed"), &["a: Fixed"])
        .await;
    assert_eq!(
        directory
            .read_log()
            .iter()
            .filter(|line| line.contains("cannot use"))
            .count(),
        1
    );
}

#[tokio::test]
async fn name_conflict_keeps_the_current_owner() {
    let directory = TestDirectory::new(&[("a.prompt.md", "Old"), ("b.md", "File")]);
    let client = ReloadClient::new(directory.start_server()).await;
    let function = Prompt::builder("b").handler(|_, _| "Function");
    client
        .assert_change(
            || client.server.replace(function).unwrap(),
            &["a: Old", "b: Function"],
        )
        .await;
    directory.write_file("a.md", "New");
    wait_until(|| directory.has_logged(&["a.md: the name"]));
    assert_eq!(client.render_prompts().await, ["a: Old", "b: Function"]);
    client
        .assert_change(
            || fs::remove_file(directory.join_path("a.prompt.md")).unwrap(),
            &["a: New", "b: Function"],
        )
        .await;
}

#[tokio::test]
async fn recreated_directory_is_reloaded() {
    let directory = TestDirectory::new(&[("a.md", "one")]);
    let client = ReloadClient::new(directory.start_server()).await;
    fs::rename(directory.get_root(), directory.get_parent().join("away")).unwrap();
    wait_until(|| directory.has_logged(&["cannot read the prompt directory"]));
    assert_eq!(client.render_prompts().await, ["a: one"]);
    client
        .assert_change(|| directory.write_file("a.md", "two"), &["a: two"])
        .await;

    // `git checkout` does this when it removes the last file of a directory.
    let checkout = || {
        fs::remove_dir_all(directory.get_root()).unwrap();
        directory.write_file("b.md", "three");
    };
    client.assert_change(checkout, &["b: three"]).await;
    client
        .assert_change(|| directory.write_file("b.md", "four"), &["b: four"])
        .await;
}

#[cfg(unix)]
#[tokio::test]
async fn kubernetes_symlink_swap_is_one_change() {
    let directory = TestDirectory::new(&[("..v0/a.md", "0"), ("..v0/b.md", "0")]);
    directory.create_symlink("..data", "..v0");
    directory.create_symlink("a.md", "..data/a.md");
    directory.create_symlink("b.md", "..data/b.md");
    let client = ReloadClient::new(directory.start_server()).await;
    for (old, new) in [("0", "1"), ("1", "2")] {
        let swap = || {
            directory.write_file(&format!("..v{new}/a.md"), new);
            directory.write_file(&format!("..v{new}/b.md"), new);
            directory.create_symlink("..data_tmp", &format!("..v{new}"));
            directory.rename_path("..data_tmp", "..data");
            fs::remove_dir_all(directory.join_path(format!("..v{old}"))).unwrap();
        };
        client
            .assert_change(swap, &[&format!("a: {new}"), &format!("b: {new}")])
            .await;
    }
    client.assert_no_notification().await;
}

#[cfg(unix)]
#[tokio::test]
async fn ancestor_symlink_swap_is_reloaded() {
    let directory = TestDirectory::new(&[("v1/sub/a.md", "one"), ("v2/sub/a.md", "two")]);
    directory.create_symlink("current", "v1");
    let client = ReloadClient::new(
        Server::builder("test", "1.0.0")
            .folder(directory.join_path("current/sub"))
            .build()
            .unwrap(),
    )
    .await;
    directory.create_symlink("next", "v2");
    client
        .assert_change(|| directory.rename_path("next", "current"), &["a: two"])
        .await;
    client
        .assert_change(
            || directory.write_file("v2/sub/a.md", "three"),
            &["a: three"],
        )
        .await;
}

#[tokio::test]
async fn watcher_does_not_keep_the_server_alive() {
    let directory = TestDirectory::new(&[("a.md", "Text")]);
    let state = Arc::new(());
    drop(
        Server::builder("test", "1.0.0")
            .state(state.clone())
            .folder(directory.get_root())
            .build()
            .unwrap(),
    );
    wait_until(|| Arc::strong_count(&state) == 1);
    directory.write_file("broken.md", "\0");
    sleep(Duration::from_millis(600)).await;
    assert!(!directory.has_logged(&["broken.md"]));
}
