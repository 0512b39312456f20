//! Makes the executable in an exported plugin read the plugin's copies of its prompt directories.
//!
//! A program loads its directories in `build`, before it parses the command line, and their paths
//! may exist only on the machine that exported it. `export` therefore writes a `PluginSettings`
//! file next to its copy of the executable.

use std::fs;

use serde::{Deserialize, Serialize};

use super::ServerBuilder;

#[derive(Serialize, Deserialize)]
pub(crate) struct PluginSettings {
    /// The settings apply only to this server, because a program may build others.
    pub server_name: String,
    /// The prompt directories, relative to the directory of the executable.
    pub prompt_directories: Vec<String>,
}

impl PluginSettings {
    /// Appended, after a dot, to the file name of the executable.
    pub const FILE_EXTENSION: &str = "mcp-prompts.json";
}

impl ServerBuilder {
    /// Replaces the prompt directories if this executable is part of a plugin.
    pub(super) fn apply_plugin_settings(mut self) -> Self {
        let Ok(executable_path) = std::env::current_exe().and_then(fs::canonicalize) else {
            return self;
        };
        let settings_path = executable_path.with_added_extension(PluginSettings::FILE_EXTENSION);
        let Ok(bytes) = fs::read(&settings_path) else {
            return self;
        };
        match serde_json::from_slice::<PluginSettings>(&bytes) {
            Ok(settings) if settings.server_name == self.settings.server_info.name => {
                self.sources.retain(|source| !source.is_prompt_directory());
                for directory in settings.prompt_directories {
                    self = self.folder(executable_path.with_file_name(directory));
                }
            }
            Ok(_) => {}
            Err(error) => self.problems.push(format!(
                "invalid plugin settings in {settings_path:?}: {error}"
            )),
        }
        self
    }
}
