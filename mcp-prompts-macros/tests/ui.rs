//! Compile errors of the programs in `tests/ui`, where each erroneous line ends in `// mistake`.
//!
//! To update the `.stderr` files, run `TRYBUILD=overwrite cargo test -p mcp-prompts-macros` with
//! the compiler version in `rust-version`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;

const MANIFEST_DIRECTORY: &str = env!("CARGO_MANIFEST_DIR");

/// The numbers of the lines with a diagnostic, by program name.
type DiagnosticLines = BTreeMap<String, Vec<u64>>;

/// The wording and layout of diagnostics change between compiler versions.
#[test]
fn diagnostics_match_the_snapshots_on_the_pinned_compiler() {
    let compiler = env::var_os("RUSTC").unwrap_or("rustc".into());
    let output = Command::new(compiler).arg("--version").output().unwrap();
    let output = String::from_utf8(output.stdout).unwrap();
    let version = output.split_whitespace().nth(1).unwrap();
    let pinned_version = env!("CARGO_PKG_RUST_VERSION");
    let is_stable = !version.contains('-');
    if is_stable && format!("{version}.").starts_with(&format!("{pinned_version}.")) {
        copy_templates(&get_trybuild_directory().join(env!("CARGO_PKG_NAME")));
        trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
    } else {
        eprintln!("skipped: the snapshots are for Rust {pinned_version}, not {version}");
    }
}

#[test]
fn each_mistake_causes_one_error_on_its_line() {
    let programs = list_programs();
    let expected = DiagnosticLines::from_iter(programs.iter().map(|(name, path)| {
        let source = fs::read_to_string(path).unwrap();
        let lines = source.lines().zip(1..);
        let mistakes = lines.filter(|(line, _)| line.ends_with("// mistake"));
        (name.clone(), mistakes.map(|(_, number)| number).collect())
    }));
    assert!(!expected.is_empty());

    // trybuild does not expose the compiler's output, so compile the programs again with JSON
    // diagnostics.
    let output = check_package(&create_package("ui", &programs));
    let actual = parse_diagnostics(&String::from_utf8(output.stdout).unwrap(), &programs);
    let cargo_log = String::from_utf8_lossy(&output.stderr);
    assert_eq!(actual, expected, "{cargo_log}");
}

#[test]
fn editing_a_file_of_a_template_triggers_a_rebuild() {
    let program_path = Path::new(MANIFEST_DIRECTORY).join("tests/ui/valid/template.rs");
    let directory = create_package(
        "rebuild",
        &BTreeMap::from([("rebuild".into(), program_path)]),
    );
    let is_rebuilt = || {
        let output = check_package(&directory);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stderr).contains("rebuild v0.0.0")
    };
    assert!(is_rebuilt());
    assert!(!is_rebuilt());
    for name in ["_notes.txt", "_tone.md", "valid.md"] {
        fs::write(directory.join("prompts").join(name), "Edited.").unwrap();
        assert!(is_rebuilt(), "{name}");
    }
}

fn get_trybuild_directory() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild")
}

/// Shares trybuild's target directory, which avoids rebuilding the macros' dependencies.
fn check_package(directory: &Path) -> Output {
    Command::new(env!("CARGO"))
        .args(["check", "--bins", "--keep-going", "--offline"])
        .args(["--message-format=json", "--target-dir"])
        .arg(get_trybuild_directory())
        .current_dir(directory)
        .output()
        .unwrap()
}

/// A template's path is relative to the package that is compiled, which is a generated one.
fn copy_templates(package_directory: &Path) {
    let destination = package_directory.join("prompts");
    fs::create_dir_all(&destination).unwrap();
    for entry in fs::read_dir(Path::new(MANIFEST_DIRECTORY).join("tests/ui/prompts")).unwrap() {
        let entry = entry.unwrap();
        fs::write(
            destination.join(entry.file_name()),
            fs::read(entry.path()).unwrap(),
        )
        .unwrap();
    }
}

/// Returns the path of each program by name.
fn list_programs() -> BTreeMap<String, PathBuf> {
    let entries = fs::read_dir(Path::new(MANIFEST_DIRECTORY).join("tests/ui")).unwrap();
    let programs = entries.filter_map(|entry| {
        let path = entry.unwrap().path();
        let name = path.file_name()?.to_str()?.strip_suffix(".rs")?.to_owned();
        Some((name, path))
    });
    programs.collect()
}

/// Writes a package with one binary per program, and returns its directory.
fn create_package(package_name: &str, programs: &BTreeMap<String, PathBuf>) -> PathBuf {
    let workspace = Path::new(MANIFEST_DIRECTORY).parent().unwrap();
    let runtime_path = workspace.join("mcp-prompts");
    let mut manifest = format!(
        "package = {{ name = {package_name:?}, edition = \"2024\" }}\n\
         dependencies.mcp-prompts = {{ path = {runtime_path:?}, features = [\"ask\", \"files\"] }}\n\
         [workspace]\n"
    );
    for (name, path) in programs {
        manifest += &format!("[[bin]]\nname = {name:?}\npath = {path:?}\n");
    }
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(package_name);
    copy_templates(&directory);
    fs::write(directory.join("Cargo.toml"), manifest).unwrap();
    fs::copy(workspace.join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
    directory
}

/// Collects the errors and warnings of `programs` from cargo's JSON messages.
fn parse_diagnostics(output: &str, programs: &BTreeMap<String, PathBuf>) -> DiagnosticLines {
    let mut lines = DiagnosticLines::new();
    for line in output.lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        let diagnostic = &record["message"];
        if let Some(name) = record["target"]["name"].as_str()
            && let Some(path) = programs.get(name)
            && matches!(diagnostic["level"].as_str(), Some("error" | "warning"))
            && let Some(spans) = diagnostic["spans"].as_array()
            && let Some(span) = spans.iter().find(|span| span["is_primary"] == true)
        {
            let numbers = lines.entry(name.into()).or_default();
            numbers.push(find_source_line(span, path));
            numbers.sort_unstable();
        }
    }
    lines
}

/// Follows `span` out of macro expansions until it is in the file at `path`.
fn find_source_line(span: &Value, path: &Path) -> u64 {
    let file_name = span["file_name"].as_str();
    if Path::new(file_name.expect("the diagnostic is outside the program")) == path {
        span["line_start"].as_u64().unwrap()
    } else {
        find_source_line(&span["expansion"]["span"], path)
    }
}
