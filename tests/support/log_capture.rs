//! Captures the log of a test binary.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, Once};

use tracing_subscriber::filter::LevelFilter;

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Installs the global subscriber. Only the first call has an effect.
pub fn start_capture(max_level: LevelFilter) {
    static INIT_LOGGING: Once = Once::new();
    INIT_LOGGING.call_once(|| {
        let subscriber = tracing_subscriber::fmt().with_max_level(max_level);
        subscriber.with_writer(|| LogWriter).init();
    });
}

/// Returns the log lines that mention `temporary_directory`, whose name is unique.
pub fn read_lines(temporary_directory: &Path) -> Vec<String> {
    let unique_name = temporary_directory.file_name().unwrap().to_str().unwrap();
    let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
    let lines = log.lines().filter(|line| line.contains(unique_name));
    lines.map(Into::into).collect()
}
