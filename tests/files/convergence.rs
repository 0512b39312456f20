//! Live reload converges on the state of the disk, with bounded resource use.

use std::fs;
use std::time::Duration;

use mcp_prompts::{Prompt, Server};

use crate::support::{TestDirectory, build_template_file, get_text, list_names, wait_until};

/// Returns a command file whose description identifies its version.
fn build_version(version: &str) -> String {
    format!("---\ndescription: {version}\n---\nText")
}

#[track_caller]
fn wait_for_version(server: &Server, name: &str, version: &str) {
    wait_until(|| {
        server
            .list()
            .iter()
            .any(|info| info.name == name && info.description.as_deref() == Some(version))
    });
}

/// Edits `marker.md` and waits for the reload, which also publishes all earlier edits.
#[track_caller]
fn force_reload(directory: &TestDirectory, server: &Server, version: &str) {
    directory.replace_file("marker.md", build_version(version));
    wait_for_version(server, "marker", version);
}

#[tokio::test]
async fn removed_prompt_stays_removed_until_its_own_file_changes() {
    let review = build_template_file("", "{% include '_tone.md' %}");
    let directory = TestDirectory::new(&[
        ("review.md", &review),
        ("review.prompt.md", "Shadowed"),
        ("_tone.md", "one"),
    ]);
    let server = directory.start_server();
    assert!(server.remove("review"));
    directory.replace_file("_tone.md", "two");
    for version in ["1", "2"] {
        force_reload(&directory, &server, version);
        assert_eq!(list_names(&server), ["marker"]);
    }
    directory.replace_file("review.md", format!("{review} edited"));
    wait_until(|| list_names(&server) == ["marker", "review"]);
    assert_eq!(get_text(&server, "review", &[]).await, "two edited");
}

#[test]
fn removing_a_replacement_does_not_restore_the_file_prompt() {
    let directory = TestDirectory::new(&[("review.md", "File")]);
    let server = directory.start_server();
    let replacement = Prompt::builder("review").handler(|_, _| "Function");
    server.replace(replacement).unwrap();
    force_reload(&directory, &server, "1");
    assert!(server.remove("review"));
    force_reload(&directory, &server, "2");
    assert_eq!(list_names(&server), ["marker"]);
}

#[test]
fn emptied_file_is_withdrawn() {
    let directory = TestDirectory::new(&[("a.md", "A"), ("b.md", "B"), ("c.md", "C")]);
    let server = directory.start_server();
    directory.write_file("a.md", "");
    directory.write_file("b.md", " \n");
    directory.write_file("c.md", "---\ndescription: C\n---\n");
    wait_until(|| server.list().is_empty());
    directory.write_file("a.md", "A");
    wait_until(|| list_names(&server) == ["a"]);
}

#[test]
fn recovery_of_an_invalid_file_is_logged() {
    let directory = TestDirectory::new(&[("a.md", "Valid"), ("b.md", "Valid")]);
    let _server = directory.start_server();
    directory.replace_file("a.md", build_template_file("", "{{ undefined }}"));
    wait_until(|| directory.has_logged(&["ERROR", "a.md:4"]));
    directory.replace_file("a.md", "Valid");
    wait_until(|| directory.has_logged(&["INFO", "loaded again", "a.md"]));
    assert!(!directory.has_logged(&["b.md"]));
}

/// An edit through a hard link sends no event to the directory, like an edit on a network mount.
#[test]
fn edit_without_a_file_event_is_found_by_the_periodic_rescan() {
    let directory = TestDirectory::new(&[("a.md", &build_version("1"))]);
    let hard_link = directory.get_parent().join("hard-link");
    fs::hard_link(directory.join_path("a.md"), &hard_link).unwrap();
    let server = directory.start_server();
    force_reload(&directory, &server, "1");
    std::thread::sleep(Duration::from_millis(500));
    fs::write(hard_link, build_version("2")).unwrap();
    wait_for_version(&server, "a", "2");
}

#[test]
fn unrelated_files_trigger_no_rescan() {
    let paths = [
        ".log",
        "server.log",
        ".venv/a.md",
        "node_modules/a/a.md",
        "_unused/a.md",
    ];
    let directory = TestDirectory::new(&paths.map(|path| (path, "Text")));
    let server = directory.start_server();
    assert!(server.list().is_empty());
    let line_count = directory.read_log().len();
    for _ in 0..10 {
        for path in paths {
            directory.write_file(path, "Edited");
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_eq!(directory.read_log()[line_count..], [""; 0]);
    force_reload(&directory, &server, "1");
    directory.assert_logged(&["file event"]);
}

#[cfg(unix)]
#[test]
fn dangling_symlink_is_withdrawn() {
    let directory = TestDirectory::new(&[("_targets/a.md", &build_version("1"))]);
    directory.create_symlink("a.md", "_targets/a.md");
    let server = directory.start_server();
    directory.write_file("_targets/a.md", build_version("2"));
    wait_for_version(&server, "a", "2");
    fs::remove_file(directory.join_path("_targets/a.md")).unwrap();
    wait_until(|| server.list().is_empty());
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::Write;
    use std::os::unix::fs::MetadataExt;
    use std::process::Command;

    use super::*;

    /// Returns whether this process has an inotify watch on `path`.
    fn is_watched(directory: &TestDirectory, path: &str) -> bool {
        let inode = fs::metadata(directory.join_path(path)).unwrap().ino();
        fs::read_dir("/proc/self/fdinfo")
            .unwrap()
            .filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok())
            .any(|info| info.contains(&format!(" ino:{inode:x} ")))
    }

    /// Runs the current test again in a child process that is limited to 64 file descriptors.
    /// Returns `false` in that child, and `true` in the parent after the child has passed.
    fn delegate_to_child_process() -> bool {
        const CHILD_VARIABLE: &str = "MCP_PROMPTS_TEST_CHILD";
        if std::env::var_os(CHILD_VARIABLE).is_some() {
            return false;
        }
        let output = Command::new("sh")
            .args(["-c", r#"ulimit -n 64 && exec "$0" --exact "$1""#])
            .arg(std::env::current_exe().unwrap())
            .arg(std::thread::current().name().unwrap())
            .env(CHILD_VARIABLE, "1")
            .output()
            .unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert!(stdout.contains("ok. 1 passed"), "{stdout}");
        true
    }

    fn read_resident_kib() -> usize {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let (_, rest) = status.split_once("RssAnon:").unwrap();
        rest.split_whitespace().next().unwrap().parse().unwrap()
    }

    #[test]
    fn only_scanned_and_used_directories_are_watched() {
        let directory = TestDirectory::new(&[
            (
                "git/a.md",
                &build_template_file("", "{% include '_used/a.md' %}"),
            ),
            ("_used/a.md", "Text"),
            (".venv/lib/a.md", "Text"),
            ("node_modules/a/a.md", "Text"),
        ]);
        let server = directory.start_server();
        force_reload(&directory, &server, "1");
        wait_until(|| is_watched(&directory, "git") && is_watched(&directory, "_used"));
        for path in [".venv", ".venv/lib", "node_modules", "node_modules/a"] {
            assert!(!is_watched(&directory, path), "{path}");
        }
    }

    #[test]
    fn replaced_subdirectory_is_watched_again() {
        let directory = TestDirectory::new(&[
            ("a/b/c.md", &build_version("1")),
            ("../new/b/c.md", &build_version("2")),
        ]);
        let server = directory.start_server();
        wait_until(|| is_watched(&directory, "a/b"));
        directory.rename_path("a", "../old");
        directory.rename_path("../new", "a");
        wait_for_version(&server, "a.b.c", "2");
        wait_until(|| is_watched(&directory, "a/b"));
    }

    #[test]
    fn failed_read_keeps_prompts_and_is_retried() {
        if delegate_to_child_process() {
            return;
        }
        let directory = TestDirectory::new(&[("git/a.md", "A"), ("b.md", &build_version("1"))]);
        let server = directory.start_server();
        wait_until(|| is_watched(&directory, "git"));
        let mut file = fs::File::options()
            .write(true)
            .open(directory.join_path("b.md"))
            .unwrap();
        std::thread::sleep(Duration::from_millis(500));

        // One free descriptor is enough to list the root directory, but not a subdirectory.
        let mut descriptors = Vec::from_iter(std::iter::from_fn(|| file.try_clone().ok()));
        descriptors.pop();
        file.write_all(build_version("2").as_bytes()).unwrap();
        wait_until(|| directory.has_logged(&["not loaded", "Too many open files"]));
        assert_eq!(list_names(&server), ["b", "git.a"]);

        descriptors.clear();
        wait_for_version(&server, "b", "2");
        wait_until(|| directory.has_logged(&["loaded again"]));
        assert_eq!(list_names(&server), ["b", "git.a"]);
    }

    #[test]
    fn edited_prompts_share_one_copy_of_an_asset() {
        const ASSET_KIB: usize = 2048;
        const PROMPT_COUNT: usize = 14;
        const WARM_UP_COUNT: usize = 2;
        if delegate_to_child_process() {
            return;
        }
        let build_file = |version: &str| {
            format!("---\ndescription: {version}\narguments: []\n---\n{{{{ embed('_a.png') }}}}")
        };
        let directory = TestDirectory::new(&[]);
        directory.write_file("_a.png", vec![1; ASSET_KIB << 10]);
        for index in 0..PROMPT_COUNT {
            directory.write_file(&format!("p{index}.md"), build_file("1"));
        }
        let server = directory.start_server();
        let mut baseline_kib = 0;
        for index in 0..PROMPT_COUNT {
            if index == WARM_UP_COUNT {
                baseline_kib = read_resident_kib();
            }
            directory.replace_file(&format!("p{index}.md"), build_file("2"));
            wait_for_version(&server, &format!("p{index}"), "2");
        }
        let growth_kib = read_resident_kib().saturating_sub(baseline_kib);
        assert!(growth_kib < 5 * ASSET_KIB, "grew by {growth_kib} KiB");
    }
}
