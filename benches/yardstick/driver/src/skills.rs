//! The workloads for servers of a directory of skills.

use std::path::Path;
use std::time::Duration;
use std::{fs, io, thread};

use fastrand::Rng;
use serde_json::json;

use crate::server_process::Transport;
use crate::source_text::{choose_length, generate_source};
use crate::workload::{Call, Client, Workload};

const GENERATED_SKILL_COUNT: usize = 400;

/// Writes skills with about 18 MB in total. As in public collections, most have only `SKILL.md`.
pub fn generate_skills(directory: &Path) -> io::Result<()> {
    let mut random = Rng::with_seed(13);
    for index in 0..GENERATED_SKILL_COUNT {
        let name = format!("review-{index:03}");
        let skill_directory = directory.join(&name);
        fs::create_dir_all(&skill_directory)?;
        let description = "Reviews a change and lists its defects, worst first. ".repeat(5);
        let body = generate_source(choose_length(2e3, 25e3, &mut random), &mut random);
        let text = format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n");
        fs::write(skill_directory.join("SKILL.md"), text)?;
        if index % 3 == 0 {
            let references = skill_directory.join("references");
            fs::create_dir(&references)?;
            for file_index in 0..random.usize(1..12) {
                let text = generate_source(choose_length(1e3, 70e3, &mut random), &mut random);
                fs::write(references.join(format!("topic-{file_index}.md")), text)?;
            }
        }
    }
    // A server that watches for edits reads a file again while its timestamp is recent.
    thread::sleep(Duration::from_secs(3));
    Ok(())
}

fn build_workload(name: &'static str, method: &'static str, calls: Vec<Call>) -> Workload {
    Workload {
        name,
        transport: Transport::Stdio,
        concurrency: 1,
        client: Client::Minimal,
        method,
        calls,
        marker: "skill://",
    }
}

/// Returns the workloads for the skills that are the children of `directory`. The first is the list.
pub fn list_skill_workloads(directory: &Path) -> io::Result<Vec<Workload>> {
    let mut skills = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if let Ok(text) = fs::read_to_string(entry.path().join("SKILL.md")) {
            skills.push((
                format!("skill://{}/SKILL.md", entry.file_name().display()),
                text,
            ));
        }
    }
    skills.sort();
    let (last_uri, _) = skills.last().ok_or(io::ErrorKind::NotFound)?;
    let list_call = Call {
        params: json!({}),
        expected: (
            format!("/result/skills/{}/uri", skills.len() - 1),
            json!(last_uri),
        ),
    };
    let get_calls = skills.iter().map(|(uri, _)| Call {
        params: json!({"uri": uri}),
        expected: ("/result/skill/uri".into(), json!(uri)),
    });
    let read_calls = skills.iter().map(|(uri, text)| Call {
        params: json!({"uri": uri}),
        expected: ("/result/contents/0/text".into(), json!(text)),
    });
    Ok(vec![
        build_workload("skills list", "skills/list", vec![list_call]),
        build_workload("skills get", "skills/get", get_calls.collect()),
        build_workload("skills read", "resources/read", read_calls.collect()),
    ])
}
