//! Prints untrusted text safely. `anstream` removes colour from pipes, and if `NO_COLOR` is set.

use std::fmt::{self, Write as _};
use std::io::{self, BufWriter, Write};

use clap::builder::styling::{AnsiColor, Style};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIMMED: Style = Style::new().dimmed();
pub(super) const ERROR: Style = AnsiColor::Red.on_default().bold();
pub(super) const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub(super) fn lock_stdout() -> impl Write {
    BufWriter::new(anstream::stdout().lock())
}

pub(super) fn print_error(message: &str) {
    print_diagnostic(ERROR, "error", message);
}

pub(super) fn print_warning(message: &str) {
    print_diagnostic(WARNING, "warning", message);
}

fn print_diagnostic(style: Style, severity: &str, message: &str) {
    // A failure to write to stderr cannot be reported anywhere.
    let _ = writeln!(
        anstream::stderr(),
        "{style}{severity}:{style:#} {}",
        Escaped(message)
    );
}

/// Displays control characters as escape sequences, so that the terminal does not interpret them.
/// Tabs, LF and CRLF are kept.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0;
        let needs_escape = |character: char| character.is_control() && !"\n\t".contains(character);
        let mut written_length = 0;
        for (index, control) in text.match_indices(needs_escape) {
            if !text[index..].starts_with("\r\n") {
                write!(
                    formatter,
                    "{}{}",
                    &text[written_length..index],
                    control.escape_default()
                )?;
                written_length = index + control.len();
            }
        }
        formatter.write_str(&text[written_length..])
    }
}

/// Prints `json` on one line. JSON allows DEL, the C1 controls, U+2028 and U+2029 in a string, but
/// terminals and line readers interpret them, so they are escaped too.
pub(super) fn print_json(json: &serde_json::Value) -> io::Result<()> {
    let mut line = String::new();
    for character in json.to_string().chars() {
        if character.is_control() || matches!(character, '\u{2028}' | '\u{2029}') {
            let _ = write!(line, "\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    writeln!(io::stdout(), "{line}")
}
