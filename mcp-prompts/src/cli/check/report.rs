//! The result of `check`, as text and as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::cli::terminal::{self, BOLD, DIMMED, ERROR, Escaped, WARNING};
use crate::server::source::{Diagnostic, SourceReport};
use crate::server::{Server, Severity};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    diagnostic: Diagnostic,
    /// Whether the location of `diagnostic` is a path, and not the name of a prompt or the server.
    has_path: bool,
    prompt_name: Option<String>,
}

pub(super) struct Report {
    server_name: String,
    file_by_prompt: BTreeMap<String, String>,
    entries: BTreeSet<Entry>,
    /// Information that never fails the check.
    pub notes: Vec<String>,
    pub prompt_count: usize,
}

impl Report {
    /// Creates a report that contains the load errors and warnings of `server`.
    pub fn new(server: &Server) -> Self {
        let SourceReport {
            diagnostics,
            documentation_files,
            files,
            ..
        } = server.merge_source_reports();
        let prompt_by_file = BTreeMap::from_iter(files.iter().map(|(name, path)| (path, name)));
        let create_entry = |diagnostic: Diagnostic| Entry {
            has_path: true,
            prompt_name: prompt_by_file.get(&diagnostic.location).copied().cloned(),
            diagnostic,
        };
        let format_note = |path: String| {
            format!(
                "{path}: file is documentation; skipped. To serve it, give it a \"description\""
            )
            .replace('\n', "\\n")
        };
        Self {
            server_name: server.get_settings().server_info.name.clone(),
            entries: diagnostics.into_iter().map(create_entry).collect(),
            file_by_prompt: files,
            notes: documentation_files.into_iter().map(format_note).collect(),
            prompt_count: 0,
        }
    }

    pub fn is_file_prompt(&self, prompt_name: &str) -> bool {
        self.file_by_prompt.contains_key(prompt_name)
    }

    /// Adds a diagnostic about a prompt, or about the server if `prompt_name` is `None`.
    pub fn add_diagnostic(
        &mut self,
        severity: Severity,
        prompt_name: Option<&str>,
        message: impl Into<String>,
    ) {
        let path = prompt_name.and_then(|name| self.file_by_prompt.get(name));
        let location = path.map(String::as_str).or(prompt_name);
        let location = location.unwrap_or(&self.server_name);
        self.entries.insert(Entry {
            diagnostic: match severity {
                Severity::Error => Diagnostic::error(location, message),
                Severity::Warning => Diagnostic::warning(location, message),
            },
            has_path: path.is_some(),
            prompt_name: prompt_name.map(Into::into),
        });
    }

    pub fn has_diagnostics(&self) -> bool {
        !self.entries.is_empty()
    }

    pub fn count_diagnostics(&self, severity: Severity) -> usize {
        let has_severity = |entry: &&Entry| entry.diagnostic.get_severity() == severity;
        self.entries.iter().filter(has_severity).count()
    }

    pub fn print_text(&self) -> io::Result<()> {
        let mut output = terminal::lock_stdout();
        for Entry { diagnostic, .. } in &self.entries {
            let (style, label) = match diagnostic.get_severity() {
                Severity::Error => (ERROR, "error"),
                Severity::Warning => (WARNING, "warning"),
            };
            // A line break in a file name must not look like the start of another diagnostic.
            let message = diagnostic.to_string().replace('\n', "\\n");
            writeln!(output, "{style}{label}:{style:#} {}", Escaped(&message))?;
            if let Some((line_number, line)) = &diagnostic.line {
                let line = Escaped(line);
                writeln!(output, "{DIMMED}{line_number:>6} |{DIMMED:#} {line}")?;
            }
        }
        for note in &self.notes {
            writeln!(output, "{BOLD}note:{BOLD:#} {}", Escaped(note))?;
        }
        let counts = [
            (self.prompt_count, "prompt"),
            (self.count_diagnostics(Severity::Error), "error"),
            (self.count_diagnostics(Severity::Warning), "warning"),
        ];
        let format_count =
            |(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        writeln!(output, "{}", counts.map(format_count).join(", "))?;
        output.flush()
    }

    /// Prints each diagnostic with the keys of the public [`crate::Diagnostic`], and `prompt`.
    pub fn print_json(&self, has_passed: bool) -> io::Result<()> {
        let format_entry = |entry: &Entry| {
            let diagnostic = &entry.diagnostic;
            json!({
                "path": entry.has_path.then_some(&diagnostic.location),
                "line": diagnostic.get_line_number(),
                "severity": diagnostic.get_severity(),
                "message": diagnostic.message,
                "prompt": entry.prompt_name,
            })
        };
        terminal::print_json(&json!({
            "passed": has_passed,
            "promptCount": self.prompt_count,
            "errorCount": self.count_diagnostics(Severity::Error),
            "warningCount": self.count_diagnostics(Severity::Warning),
            "diagnostics": Value::from_iter(self.entries.iter().map(format_entry)),
            "notes": self.notes,
        }))
    }
}
