//! The builder's elicitation settings.

use std::sync::Arc;
use std::time::Duration;

use super::cipher::StateCipher;
use crate::dispatch::MiddlewareStage;
use crate::server::ServerBuilder;

const MIN_SECRET_LENGTH: usize = 32;

#[derive(Clone)]
pub(crate) struct ElicitationSettings {
    pub elicits_missing_arguments: bool,
    pub(super) cipher: Arc<StateCipher>,
    pub(super) timeout: Duration,
    pub(super) max_pending_requests: usize,
}

impl Default for ElicitationSettings {
    fn default() -> Self {
        Self {
            elicits_missing_arguments: false,
            cipher: Arc::default(),
            timeout: Duration::from_secs(600),
            max_pending_requests: 1024,
        }
    }
}

/// Elicitation: requests for input from the user.
///
/// ```
/// use std::time::Duration;
///
/// mcp_prompts::Server::builder("demo", "1.0.0")
///     .ask_for_missing_arguments()
///     .ask_secret("read this from the environment, and keep it secret")
///     .ask_timeout(Duration::from_secs(120))
///     .max_open_questions(100)
///     .build()?;
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
impl ServerBuilder {
    /// Elicits missing required arguments with a form, if the client supports forms, instead of
    /// returning a validation error.
    #[doc(alias = "elicit_missing_arguments")]
    pub fn ask_for_missing_arguments(mut self) -> Self {
        self.settings.elicitation.elicits_missing_arguments = true;
        self.settings.middleware_stage = Some(MiddlewareStage::new());
        self
    }

    /// Sets the `secret`, of at least 32 random bytes, that encrypts `requestState`. Replicas must
    /// share it. By default each server generates its own.
    #[doc(alias = "elicitation_secret")]
    pub fn ask_secret(mut self, secret: impl AsRef<[u8]>) -> Self {
        let secret = secret.as_ref();
        if secret.len() < MIN_SECRET_LENGTH {
            let problem = format!("ask_secret must be at least {MIN_SECRET_LENGTH} bytes long");
            self.problems.push(problem);
        }
        self.settings.elicitation.cipher = Arc::new(StateCipher::from_secret(secret));
        self
    }

    /// Sets how long the user has to respond to an elicitation. The default is 10 minutes.
    #[doc(alias = "elicitation_timeout")]
    pub fn ask_timeout(mut self, timeout: Duration) -> Self {
        self.settings.elicitation.timeout = timeout;
        self
    }

    /// Sets how many requests can be eliciting at once on handshake versions. The default is 1024.
    #[doc(alias = "max_pending_elicitations")]
    pub fn max_open_questions(mut self, request_count: usize) -> Self {
        self.settings.elicitation.max_pending_requests = request_count;
        self
    }
}
