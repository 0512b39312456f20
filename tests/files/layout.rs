//! File selection, prompt names, encodings and path confinement.

use mcp_prompts::{Prompt, Server};

use crate::support::{TestDirectory, build_template_file, get_text, list_names};

#[test]
fn names_come_from_paths() {
    let served = [
        "git/clean.md",
        "db/clean.md",
        "a.prompt.md",
        "LOUD.MD",
        "My notes/Résumé (v2).md",
        "cafe\u{301}.md",
    ];
    let skipped = [
        ".hidden.md",
        ".git/x.md",
        "_part.md",
        "_parts/x.md",
        "a.md~",
        "#a.md#",
        "a.md.swp",
        "~$a.md",
        "a.txt",
    ];
    let directory = TestDirectory::new(&Vec::from_iter(
        served.iter().chain(&skipped).map(|path| (*path, "Text")),
    ));
    directory.write_file("обзор.md", "Text");
    assert_eq!(
        list_names(&directory.start_server()),
        [
            "LOUD",
            "My-notes.Resume-v2",
            "a",
            "cafe",
            "db.clean",
            "git.clean",
            "obzor"
        ]
    );
    assert!(!directory.has_logged(&["ERROR"]));
}

#[tokio::test]
async fn encoding_and_line_endings_do_not_change_the_result() {
    let clean = "---\ndescription: Café\narguments:\n  - name: v\n    choices: [a, b]\n---\n{% if v %}\nÀ\n{% endif %}\n{{ v }}\n";
    let directory = TestDirectory::new(&[
        ("clean.md", clean),
        ("crlf.md", &clean.replace('\n', "\r\n")),
        ("cr.md", &clean.replace('\n', "\r")),
        ("bom.md", &format!("\u{feff}{clean}")),
        (
            "spaces.md",
            &clean.replace("%}\n", "%}  \n").replace("---\n", "--- \n"),
        ),
        ("pasted.md", &clean.replacen(' ', "\u{a0}", 11)),
        ("no-final-newline.md", clean.trim_end()),
    ]);
    directory.write_file(
        "utf16.md",
        Vec::from_iter(
            format!("\u{feff}{clean}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        ),
    );
    let server = directory.start_server();
    assert_eq!(server.list().len(), 8, "{:#?}", directory.read_log());
    for info in server.list() {
        assert_eq!(info.description.as_deref(), Some("Café"), "{}", info.name);
        assert_eq!(
            get_text(&server, &info.name, &[("v", "b")]).await,
            "À\nb",
            "{}",
            info.name
        );
    }
}

#[test]
fn invalid_files_are_logged_and_valid_files_are_served() {
    let directory =
        TestDirectory::new(&[("good.md", "Good"), ("empty.md", ""), ("nul.md", "a\0b")]);
    directory.write_file("latin.md", b"caf\xe9");
    directory.write_file("huge.md", "x".repeat(2 << 20));
    assert_eq!(list_names(&directory.start_server()), ["good"]);
    for cause in [
        "nul.md: file contains NUL",
        "latin.md: file is not valid UTF-8",
        "huge.md: file exceeds the size limit of 1 MiB",
    ] {
        directory.assert_logged(&[cause]);
    }
}

#[test]
fn missing_directory_fails_the_build() {
    let directory = TestDirectory::new(&[("file.md", "Text")]);
    for path in ["missing", "file.md"] {
        let error = Server::builder("test", "1.0.0")
            .folder(directory.join_path(path))
            .build()
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("cannot read the prompt directory") && error.contains(path),
            "{error}"
        );
    }
}

#[tokio::test]
async fn name_conflict_is_logged() {
    let directory = TestDirectory::new(&[
        ("rust.md", "File"),
        ("a.md", "First"),
        ("a.prompt.md", "Second"),
        ("b.md", "B"),
    ]);
    let rust = Prompt::builder("rust").handler(|_, _| "Function");
    let server = Server::builder("test", "1.0.0")
        .folder(directory.get_root())
        .prompts([rust])
        .build()
        .unwrap();
    assert_eq!(list_names(&server), ["a", "b", "rust"]);
    assert_eq!(
        [
            get_text(&server, "rust", &[]).await,
            get_text(&server, "a", &[]).await
        ],
        ["Function", "First"]
    );
    directory.assert_logged(&["rust.md: the name", "another prompt"]);
    directory.assert_logged(&["a.prompt.md: the name", "a.md"]);
}

#[test]
fn template_paths_cannot_leave_the_directory() {
    let directory = TestDirectory::new(&[
        ("../outside.txt", "Secret"),
        (".env", "Secret"),
        ("sub/good.md", "Good"),
    ]);
    let absolute = directory
        .get_parent()
        .join("outside.txt")
        .display()
        .to_string()
        .replace('\\', "/");
    for (index, path) in ["../outside.txt", "sub/../../outside.txt", &absolute, ".env"]
        .into_iter()
        .enumerate()
    {
        directory.write_file(
            &format!("embed{index}.md"),
            build_template_file("", &format!("{{{{ embed('{path}') }}}}")),
        );
        directory.write_file(
            &format!("text{index}.md"),
            build_template_file("", &format!("{{{{ file_text('{path}') }}}}")),
        );
        directory.write_file(
            &format!("include{index}.md"),
            build_template_file("", &format!("{{% include '{path}' %}}")),
        );
    }
    assert_eq!(list_names(&directory.start_server()), ["sub.good"]);
    directory.assert_logged(&["embed0.md:4", "cannot start with `/` or contain `..`"]);
    directory.assert_logged(&["text3.md:4", "hidden files"]);
}

#[cfg(unix)]
#[test]
fn symlinks_are_followed_only_within_the_directory() {
    let directory = TestDirectory::new(&[("../outside/secret.md", "Secret"), ("real/a.md", "A")]);
    directory.write_file(
        "embed.md",
        build_template_file("", "{{ embed('_out/secret.md') }}"),
    );
    directory.create_symlink("alias.md", "real/a.md");
    directory.create_symlink("file.md", "../outside/secret.md");
    directory.create_symlink("out", "../outside");
    directory.create_symlink("_out", "../outside");
    directory.create_symlink("real/cycle", "..");
    directory.create_symlink("dangling.md", "nowhere");
    directory.create_symlink(".#lock.md", "an editor's lock");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(directory.join_path("pipe.md"))
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(list_names(&directory.start_server()), ["alias", "real.a"]);
    for location in ["file.md:", "out:", "embed.md:4"] {
        directory.assert_logged(&[location, "outside the prompt directory"]);
    }
    for message in [
        "cycle: symbolic link cycle",
        "dangling.md: No such file",
        "pipe.md: not a regular file",
    ] {
        directory.assert_logged(&[message]);
    }
    assert!(!directory.has_logged(&["lock.md"]));
}
