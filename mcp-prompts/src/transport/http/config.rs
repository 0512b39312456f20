//! The settings of an HTTP endpoint, and their validation.

use std::time::Duration;

use super::Auth;
use super::origin::{is_host_pattern, is_origin_pattern};
use super::rate_limit::Quota;
use crate::error::SetupError;

/// A longer timeout overflows the `TCP_USER_TIMEOUT` socket option, and eventually `hyper`'s timer.
const MAX_READ_TIMEOUT: Duration = Duration::from_millis(i32::MAX as u64);
/// `TCP_USER_TIMEOUT` has millisecond resolution, and the value 0 disables it.
const MIN_READ_TIMEOUT: Duration = Duration::from_millis(1);
/// A shorter interval floods each event stream with comments.
const MIN_KEEP_ALIVE_INTERVAL: Duration = Duration::from_millis(10);

/// The settings of an HTTP endpoint. The defaults accept only loopback hosts.
///
/// ```
/// use std::time::Duration;
/// use mcp_prompts::{Auth, HttpConfig};
///
/// let config = HttpConfig::new()
///     .allow_host("prompts.example.com")
///     .allow_origin("https://app.example.com")
///     .auth(Auth::token("read this from the environment"))
///     .rate_limit(100, Duration::from_secs(10))
///     .max_connections(1000)
///     .limit_unwritten_bytes(64 << 20)
///     .read_timeout(Duration::from_secs(10))
///     .keep_alive(Duration::from_secs(30))
///     .drain_timeout(Duration::from_secs(20));
/// config.validate_settings()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct HttpConfig {
    pub(super) allowed_hosts: Vec<String>,
    pub(super) allowed_origins: Vec<String>,
    pub(super) auth: Option<Auth>,
    has_duplicate_auth: bool,
    pub(super) allows_anonymous: bool,
    pub(super) rate_quotas: Vec<Quota>,
    pub(super) max_connections: usize,
    pub(super) max_unwritten_bytes: usize,
    pub(super) read_timeout: Duration,
    pub(super) keep_alive_interval: Duration,
    pub(super) drain_timeout: Duration,
}

impl Default for HttpConfig {
    fn default() -> Self {
        Self {
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            auth: None,
            has_duplicate_auth: false,
            allows_anonymous: false,
            rate_quotas: Vec::new(),
            max_connections: 8192,
            max_unwritten_bytes: 256 << 20,
            read_timeout: Duration::from_secs(30),
            keep_alive_interval: Duration::from_secs(15),
            drain_timeout: Duration::from_secs(4),
        }
    }
}

impl HttpConfig {
    /// Returns the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Accepts a `Host` header in addition to the loopback hosts: `name` for any port, `name:port`
    /// for one port, or `*` for every host. Repeated calls add hosts.
    pub fn allow_host(mut self, host: impl Into<String>) -> Self {
        self.allowed_hosts.push(host.into());
        self
    }

    /// Accepts cross-origin (CORS) requests from `origin`, such as `https://app.example.com`, or
    /// from every origin with `*`. Repeated calls add origins.
    ///
    /// The endpoint's own host is always accepted, as is a loopback origin on a loopback host.
    pub fn allow_origin(mut self, origin: impl Into<String>) -> Self {
        let origin = origin.into().trim_end_matches('/').into();
        self.allowed_origins.push(origin);
        self
    }

    /// Requires a bearer token in every request. A second call makes the configuration invalid,
    /// because it would discard the checks of the first.
    #[doc(alias = "authentication")]
    pub fn auth(mut self, auth: Auth) -> Self {
        self.has_duplicate_auth |= self.auth.is_some();
        self.auth = Some(auth);
        self
    }

    /// Lets the built-in listener bind a non-loopback address without [`auth`](Self::auth).
    pub fn allow_anonymous(mut self) -> Self {
        self.allows_anonymous = true;
        self
    }

    /// Limits each caller to `requests` per `period`; further requests receive status 429. Repeated
    /// calls add limits, and all of them apply.
    ///
    /// The built-in listener counts anonymous callers by IP address. A mounted service counts them
    /// as one caller.
    pub fn rate_limit(mut self, requests: u32, period: Duration) -> Self {
        self.rate_quotas.push(Quota {
            request_count: requests,
            period,
        });
        self
    }

    /// Sets the maximum number of concurrent connections of the built-in listener: 8192 by default.
    /// Further connections wait in the accept queue.
    pub fn max_connections(mut self, max_connections: usize) -> Self {
        self.max_connections = max_connections;
        self
    }

    /// Limits the total size of the responses that clients have not read yet: 256 MiB by default.
    ///
    /// A response is accepted if at least twice its size is free, or if no other response is
    /// counted. Otherwise the client receives status 503, or a JSON-RPC error if its event stream
    /// has started. Responses of at most 16 KiB are neither counted nor rejected.
    pub fn limit_unwritten_bytes(mut self, max_bytes: usize) -> Self {
        self.max_unwritten_bytes = max_bytes;
        self
    }

    /// Sets the timeout for receiving a request body: 30 seconds by default, and at least 1 ms.
    ///
    /// The built-in listener also applies it to request headers, to idle connections and, on Linux,
    /// to a client that stops reading.
    pub fn read_timeout(mut self, read_timeout: Duration) -> Self {
        self.read_timeout = read_timeout.min(MAX_READ_TIMEOUT);
        self
    }

    /// Sets the interval at which an idle event stream receives a comment, so that proxies keep it
    /// open: 15 seconds by default, and at least 10 ms. `Duration::MAX` disables the comments.
    pub fn keep_alive(mut self, keep_alive: Duration) -> Self {
        self.keep_alive_interval = keep_alive;
        self
    }

    /// Sets how long the built-in listener waits for in-flight requests during shutdown: 4 seconds
    /// by default.
    pub fn drain_timeout(mut self, drain_timeout: Duration) -> Self {
        self.drain_timeout = drain_timeout;
        self
    }

    /// Validates all settings. The built-in listener does this when it starts. Call it before
    /// [`Server::http_service`](crate::Server::http_service) to fail at startup there too.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// let config = mcp_prompts::HttpConfig::new().keep_alive(Duration::ZERO);
    /// let error = config.validate_settings().unwrap_err();
    /// assert_eq!(error.problems(), ["keep_alive must be at least 10ms, but is 0ns"]);
    /// ```
    ///
    /// # Errors
    /// Lists each setting that is out of range, malformed or in conflict with another.
    pub fn validate_settings(&self) -> Result<(), SetupError> {
        let mut errors = Vec::new();
        for (name, value, minimum) in [
            (
                "keep_alive",
                self.keep_alive_interval,
                MIN_KEEP_ALIVE_INTERVAL,
            ),
            ("read_timeout", self.read_timeout, MIN_READ_TIMEOUT),
        ] {
            if value < minimum {
                errors.push(format!(
                    "{name} must be at least {minimum:?}, but is {value:?}"
                ));
            }
        }
        for (name, value) in [
            ("max_connections", self.max_connections),
            ("limit_unwritten_bytes", self.max_unwritten_bytes),
        ] {
            if value == 0 {
                errors.push(format!("{name} must be at least 1"));
            }
        }
        for quota in &self.rate_quotas {
            if quota.request_count == 0 || quota.period.is_zero() {
                errors.push(format!(
                    "rate_limit needs at least 1 request and a non-zero period, but is {quota}"
                ));
            }
        }
        for host in self
            .allowed_hosts
            .iter()
            .filter(|host| !is_host_pattern(host))
        {
            errors.push(format!(
                "allow_host takes `name`, `name:port` or `*`, but was given {host:?}"
            ));
        }
        for origin in self
            .allowed_origins
            .iter()
            .filter(|origin| !is_origin_pattern(origin))
        {
            errors.push(format!(
                "allow_origin takes `scheme://name`, `scheme://name:port` or `*`, but was given \
                 {origin:?}"
            ));
        }
        if self.has_duplicate_auth {
            errors.push("auth was called twice; combine the checks in one `Auth::bearer`".into());
        }
        if let Some(auth) = &self.auth {
            errors.extend_from_slice(&auth.setup_errors);
        }
        SetupError::check_problems(errors)
    }
}
