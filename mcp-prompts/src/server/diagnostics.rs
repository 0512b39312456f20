//! The load errors and warnings of a running server.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::Server;
use super::source::{self, SourceReport};

/// An error or a warning about a file that the server loads. See [`Server::list_diagnostics`].
///
/// It serializes as an object with the keys `path`, `line`, `severity` and `message`, and displays
/// as `path:line: message`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The path of the file or directory. It starts with the path that the program specified.
    pub path: PathBuf,
    /// The 1-based line number, unless the diagnostic applies to the whole file.
    pub line: Option<usize>,
    /// Whether the file failed to load.
    pub severity: Severity,
    /// The description of the problem, without the path and the line number.
    pub message: String,
}

/// The severity of a [`Diagnostic`]. It serializes as `"warning"` or `"error"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The file loaded, but probably contains a mistake.
    Warning,
    /// The file failed to load. The server may still serve its last valid version.
    Error,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(formatter, ":{line}")?;
        }
        write!(formatter, ": {}", self.message)
    }
}

impl source::Diagnostic {
    pub(crate) fn get_severity(&self) -> Severity {
        if self.is_error {
            Severity::Error
        } else {
            Severity::Warning
        }
    }

    pub(crate) fn get_line_number(&self) -> Option<usize> {
        self.line.as_ref().map(|(line_number, _)| *line_number)
    }
}

impl Server {
    /// Returns the errors and warnings from the most recent load of each directory, sorted by path
    /// and line. It reads no files and runs no handlers, so a health check can call it.
    ///
    /// ```
    /// use mcp_prompts::{Server, Severity};
    ///
    /// fn is_healthy(server: &Server) -> bool {
    ///     let diagnostics = server.list_diagnostics();
    ///     diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
    /// }
    ///
    /// assert!(is_healthy(&Server::builder("demo", "1.0.0").build()?));
    /// # Ok::<(), mcp_prompts::Error>(())
    /// ```
    pub fn list_diagnostics(&self) -> Vec<Diagnostic> {
        let convert_diagnostic = |diagnostic: source::Diagnostic| Diagnostic {
            line: diagnostic.get_line_number(),
            severity: diagnostic.get_severity(),
            path: diagnostic.location.into(),
            message: diagnostic.message,
        };
        let mut diagnostics = BTreeSet::new();
        for source in self.get_sources() {
            diagnostics.extend(source.get_report().diagnostics.iter().cloned());
        }
        diagnostics.into_iter().map(convert_diagnostic).collect()
    }

    pub(crate) fn merge_source_reports(&self) -> SourceReport {
        let mut merged = SourceReport::default();
        for source in self.get_sources() {
            let report = Arc::unwrap_or_clone(source.get_report());
            merged.diagnostics.extend(report.diagnostics);
            merged.files.extend(report.files);
            merged
                .documentation_files
                .extend(report.documentation_files);
        }
        merged
    }
}
