//! Prevents path traversal through the variables of a resource's URI template.
//!
//! Handlers join these values to a directory. Rules that only Windows needs apply only there,
//! because values such as `a:1` and `aux` are valid identifiers and file names elsewhere.

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The rules by which the operating system interprets a path.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Platform {
    Unix,
    Windows,
}

impl Platform {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else {
        Self::Unix
    };
}

/// Returns whether joining `value` to a directory could name something outside that directory.
pub(super) fn escapes_directory(value: &str, platform: Platform) -> bool {
    // Parsers of typed arguments trim their input.
    let value = value.trim();
    let has_drive_root = matches!(
        value.as_bytes(),
        [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic()
    );
    let is_unsafe_segment = |segment: &str| {
        segment == ".." || platform == Platform::Windows && is_special_on_windows(segment)
    };
    has_drive_root
        || value.starts_with(SEPARATORS)
        || value.split(SEPARATORS).any(is_unsafe_segment)
}

/// Applies to every segment, since a handler may split the value and push each part.
fn is_special_on_windows(segment: &str) -> bool {
    // `Path::join` discards the directory if the value has a drive prefix, as in `C:secret.txt`.
    let has_drive_prefix = segment.chars().nth(1) == Some(':');
    // Windows removes trailing dots and spaces, so a variant of `..` may still name the parent.
    let is_parent = segment.starts_with("..") && segment.trim_end_matches(['.', ' ']).is_empty();
    has_drive_prefix || is_parent || is_device_name(segment)
}

/// A device name refers to the device in every directory, and before Windows 11 also when it has
/// an extension.
fn is_device_name(segment: &str) -> bool {
    let stem = segment.split(['.', ':']).next().unwrap_or(segment);
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    match stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        Some(port) => matches!(port.parse(), Ok('0'..='9' | '¹' | '²' | '³')),
        None => ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_verdicts(values: &[&str], on_unix: bool, on_windows: bool) {
        for value in values {
            let verdicts = [Platform::Unix, Platform::Windows]
                .map(|platform| escapes_directory(value, platform));
            assert_eq!(verdicts, [on_unix, on_windows], "{value}");
        }
    }

    #[test]
    fn parent_segments_and_absolute_paths_escape_on_every_platform() {
        assert_verdicts(&["..", "a/../b", r"a\..\b", " ../a"], true, true);
        assert_verdicts(&["/etc", " /etc", r"\a", r"C:\a", "c:/a"], true, true);
        assert_verdicts(&[r"\\server\share", r"\\?\C:\a", "//./nul"], true, true);
    }

    #[test]
    fn drive_prefixes_padded_parents_and_devices_escape_on_windows() {
        assert_verdicts(&["C:secret.txt", "c:", " D:..", "a/C:b"], false, true);
        assert_verdicts(&[".. /a", "a/.../b", r"a\.. .\b"], false, true);
        assert_verdicts(&["CON", "a/nul.txt", "Aux .md", "com1:"], false, true);
        assert_verdicts(&["LPT²", "conin$"], false, true);
    }

    #[test]
    fn relative_paths_and_identifiers_are_accepted() {
        assert_verdicts(&["a/b.txt", "./a", "..a", "a..b", "12:30"], false, false);
        assert_verdicts(&["console", "com", "com10", "null", "é"], false, false);
    }
}
