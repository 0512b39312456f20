//! The server settings that select adaptations for a client.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Profile;

type ClientFilter = dyn Fn(&str) -> bool + Send + Sync;

#[derive(Default)]
pub(crate) struct HostSettings {
    /// Set by `disable_host_profiles`.
    pub disables_profiles: bool,
    /// One filter for each call of `flatten`.
    pub flatten_filters: Vec<Box<ClientFilter>>,
    /// Set by `--flatten`. It is atomic because the command line is parsed after `build`.
    pub flattens_all: AtomicBool,
}

impl HostSettings {
    /// Returns the profile for `client_name`, unless there is none or profiles are disabled.
    pub fn select_profile(&self, client_name: Option<&str>) -> Option<&'static Profile> {
        if self.disables_profiles {
            return None;
        }
        Profile::find_by_client_name(client_name?)
    }

    /// Whether `flatten` or `--flatten` applies to `client_name`.
    pub fn should_flatten(&self, client_name: Option<&str>) -> bool {
        self.flattens_all.load(Ordering::Relaxed)
            || self
                .flatten_filters
                .iter()
                .any(|filter| filter(client_name.unwrap_or_default()))
    }
}
