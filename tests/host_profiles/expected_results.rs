//! Ordinary commands for `examples/team` and for prompt files, in every host that takes a line.

use crate::simulation::Host;
use crate::{assert_contains, build_file_server, team};

const HOSTS: [Host; 4] = [Host::ClaudeCode, Host::GeminiCli, Host::Opencode, Host::Zed];

#[tokio::test]
async fn team_commands_reach_the_model_intact() {
    let server = team::server().unwrap();
    let cases: [(&str, &[&str]); 5] = [
        (
            "db_query_help how many orders today",
            &[
                "CREATE TABLE orders",
                "<question>how many orders today</question>",
            ],
        ),
        ("code_review let x = 1", &["```rust\nlet x = 1\n```"]),
        (
            "explain_error disk is full",
            &["<error>\ndisk is full\n</error>", ">not stated<"],
        ),
        (
            "draft_release_notes 1.2 fixed a bug",
            &[
                "<version>1.2</version>",
                "<commits>\nfixed a bug\n</commits>",
            ],
        ),
        (
            "commit_message fix the login bug",
            &["timeout: 30", "total >= limit", "fix the login bug"],
        ),
    ];
    for host in HOSTS {
        for (command, fragments) in cases {
            let text = host.run_command(&server, command).await;
            for fragment in fragments {
                assert_contains(&text, fragment);
            }
        }
    }
}

#[tokio::test]
async fn dialogue_keeps_its_roles() {
    let server = team::server().unwrap();
    for host in [Host::ClaudeCode, Host::GeminiCli, Host::Opencode] {
        let text = host.run_command(&server, "commit_message fix it").await;
        assert_eq!(text.matches("<assistant>\n").count(), 2, "{host:?}: {text}");
        assert!(text.ends_with("fix it\n```\n</user>"), "{host:?}: {text}");
    }
}

#[tokio::test]
async fn typed_argument_is_parsed_or_gives_the_fallback() {
    let server = team::server().unwrap();
    for host in HOSTS {
        let text = host.run_command(&server, "summarize_incident 41").await;
        if host == Host::Opencode {
            assert_contains(&text, "\"summarize_incident\"");
            assert_contains(&text, "--prompts-as-tools");
            assert!(text.ends_with("input:\n41"), "{text}");
        } else {
            assert_contains(&text, "<log>");
        }
    }
}

#[tokio::test]
async fn prompt_files_receive_all_words() {
    let positions = "First $ARGUMENTS[0], then $ARGUMENTS[1].";
    let cases = [
        (
            "Explain $ARGUMENTS.",
            "the borrow checker",
            "Explain the borrow checker.",
        ),
        (positions, "red green", "First red, then green."),
        (
            "---\narguments: [id]\n---\n$id: $ARGUMENTS",
            "7 is urgent",
            "7: 7 is urgent",
        ),
    ];
    for (content, line, expected) in cases {
        let (server, _directory) = build_file_server(content);
        for host in HOSTS {
            let text = host.run_command(&server, &format!("file {line}")).await;
            assert_eq!(text, expected, "{host:?}");
        }
    }
    let (server, _directory) = build_file_server(positions);
    for host in [Host::ClaudeCode, Host::Opencode, Host::Zed] {
        let text = host.run_command(&server, "file \"dark red\" green").await;
        assert_eq!(text, "First dark red, then green.", "{host:?}");
    }
}

#[tokio::test]
async fn named_file_arguments_are_filled_by_position() {
    let content = "---\narguments: [issue, branch]\n---\nFix $issue on $branch.";
    let (server, _directory) = build_file_server(content);
    for host in HOSTS {
        let text = host.run_command(&server, "file 41 main").await;
        assert_eq!(text, "Fix 41 on main.", "{host:?}");
    }
}
