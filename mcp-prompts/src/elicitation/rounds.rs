//! Elicitation on stateless versions. A round is one run of the handler; `requestState` carries the
//! accepted responses from one round to the next.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::codec;
use crate::error::{Error, Result};
use crate::handler::Context;
use crate::protocol::RpcError;
use crate::server::MAX_ARGUMENTS;
use crate::sync::lock_mutex;

/// The elicitations of one round, each as JSON under its key.
#[derive(Default)]
pub(super) struct RoundState {
    /// The responses that arrived with the request.
    received: BTreeMap<String, String>,
    /// The responses that the handler accepted, which the next round needs again.
    pub accepted: BTreeMap<String, String>,
    /// The requests to return to the client.
    pub input_requests: Vec<(String, Vec<u8>)>,
    key_use_counts: HashMap<String, usize>,
}

impl RoundState {
    /// Returns a unique key for this use of `key`, and the response under it if there is one. A key
    /// that is used again, as in a loop, denotes a new elicitation.
    pub fn take_response(&mut self, key: &str) -> (String, Option<String>) {
        let use_count = self.key_use_counts.entry(key.into()).or_default();
        *use_count += 1;
        let unique_key = match use_count {
            1 => key.into(),
            _ => format!("{key}#{use_count}"),
        };
        let response = self.received.remove(&unique_key);
        (unique_key, response)
    }
}

/// The plaintext of `requestState`.
#[derive(Serialize, Deserialize)]
struct RequestState {
    /// The expiry time, since the Unix epoch.
    expires: Duration,
    answers: BTreeMap<String, String>,
}

fn get_unix_time() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Encodes what must be equal in every round. The order of the arguments may differ.
fn encode_associated_data(context: Context<'_>) -> Vec<u8> {
    let request = context.inner.request;
    let arguments = request
        .get_arguments()
        .iter()
        .map(|argument| (&argument.name, &argument.text));
    let data = (
        &context.get_settings().server_info.name,
        request.params.get_method_name(),
        request.get_target(),
        context.inner.peer.get_caller_id(),
        BTreeMap::from_iter(arguments),
    );
    serde_json::to_vec(&data).unwrap_or_default()
}

/// Makes the responses of this round and of earlier rounds available to the handler.
pub(crate) fn resume_round(context: Context<'_>) -> Result<()> {
    let (Some(handle), Some(continuation)) = (
        context.inner.handle,
        context.inner.request.get_continuation(),
    ) else {
        return Ok(());
    };
    if !continuation.is_retry() || context.revision().has_handshake() {
        return Ok(());
    }
    let mut received = BTreeMap::new();
    let input_responses = continuation.input_responses.as_deref().unwrap_or("{}");
    codec::for_each_member(input_responses, |key, response| {
        if received.len() < MAX_ARGUMENTS {
            received.insert(key.into_owned(), response.to_owned());
        }
    });
    if let Some(encrypted) = &continuation.request_state {
        received.extend(decrypt_request_state(encrypted, context)?.answers);
    }
    lock_mutex(&handle.elicitation.round).received = received;
    Ok(())
}

fn decrypt_request_state(encrypted: &str, context: Context<'_>) -> Result<RequestState> {
    let cipher = &context.get_settings().elicitation.cipher;
    let plaintext = cipher.decrypt_state(encrypted, &encode_associated_data(context));
    let state = plaintext.and_then(|json| serde_json::from_slice::<RequestState>(&json).ok());
    let cause = match state {
        Some(state) if state.expires > get_unix_time() => return Ok(state),
        Some(_) => "it has expired (`ask_timeout`); start again without it",
        None => {
            "it was changed, is from another request or caller, or was encrypted with another key. \
             Replicas and restarts must share one `ask_secret`"
        }
    };
    Err(Error::from_rpc_error(RpcError::invalid_params(format!(
        "Invalid requestState: {cause}"
    ))))
}

/// Returns the members of an `InputRequiredResult` as an encoded object, if this round ended with
/// elicitations that have no response.
pub(crate) fn take_input_required(context: Context<'_>) -> Option<Result<Vec<u8>>> {
    let mut round = lock_mutex(&context.inner.handle?.elicitation.round);
    if round.input_requests.is_empty() {
        return None;
    }
    Some(encode_input_required(std::mem::take(&mut *round), context))
}

fn encode_input_required(round: RoundState, context: Context<'_>) -> Result<Vec<u8>> {
    let settings = &context.get_settings().elicitation;
    let plaintext = serde_json::to_vec(&RequestState {
        expires: get_unix_time().saturating_add(settings.timeout),
        answers: round.accepted,
    })?;
    let encrypted = settings
        .cipher
        .encrypt_state(&plaintext, &encode_associated_data(context));
    let request_state = encrypted.ok_or("requestState could not be encrypted")?;
    Ok(codec::encode_object(|json| {
        json.write_object("inputRequests", |json| {
            for (key, request) in &round.input_requests {
                json.write_escaped_key(key).extend_from_slice(request);
            }
        });
        json.write_string("requestState", &request_state);
    }))
}

#[cfg(test)]
mod tests {
    use super::RoundState;

    #[test]
    fn repeated_key_denotes_a_new_elicitation() {
        let mut round = RoundState::default();
        round.received.insert("item#2".into(), "{}".into());
        assert_eq!(round.take_response("item"), ("item".into(), None));
        assert_eq!(
            round.take_response("item"),
            ("item#2".into(), Some("{}".into()))
        );
    }
}
