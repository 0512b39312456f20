//! Limits the total size of the responses that are encoded but not yet written to a socket.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use serde_json::value::RawValue;

use crate::codec;
use crate::protocol::{RequestId, RpcError};

/// A message of at most this many bytes is neither counted nor rejected.
const MAX_UNCOUNTED_SIZE: usize = 16 << 10;

pub(super) struct ResponseBudget {
    max_bytes: usize,
    reserved_bytes: AtomicUsize,
}

/// Returns its bytes to the budget when dropped.
struct Reservation {
    budget: Arc<ResponseBudget>,
    size: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let reserved_bytes = &self.budget.reserved_bytes;
        reserved_bytes.fetch_sub(self.size, Ordering::Relaxed);
    }
}

/// The owner of a `Bytes`. The HTTP server drops the body before it has written the last frame,
/// so the reservation must belong to the buffer and not to the body.
struct ReservedBuffer {
    buffer: Vec<u8>,
    _reservation: Reservation,
}

impl AsRef<[u8]> for ReservedBuffer {
    fn as_ref(&self) -> &[u8] {
        &self.buffer
    }
}

impl ResponseBudget {
    pub fn new(max_bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            max_bytes,
            reserved_bytes: AtomicUsize::new(0),
        })
    }

    /// Returns `encode(message)` as a buffer that is charged to the budget until its last slice is
    /// dropped. If `message` does not fit, returns the JSON-RPC error to send instead.
    ///
    /// It does not wait for capacity, because `message` would occupy memory during the wait.
    pub fn charge_message(
        self: &Arc<Self>,
        message: Vec<u8>,
        encode: impl FnOnce(Vec<u8>) -> Vec<u8>,
    ) -> Result<Bytes, Vec<u8>> {
        if message.len() <= MAX_UNCOUNTED_SIZE {
            return Ok(encode(message).into());
        }
        match self.try_reserve(message.len()) {
            Some(reservation) => Ok(Bytes::from_owner(ReservedBuffer {
                buffer: encode(message),
                _reservation: reservation,
            })),
            None => Err(self.encode_overload_error(&message)),
        }
    }

    /// A reservation must leave another `size` bytes free, so that large responses cannot exhaust
    /// the capacity for smaller ones. An unused budget accepts any size, so that no response is
    /// rejected permanently.
    fn try_reserve(self: &Arc<Self>, size: usize) -> Option<Reservation> {
        let add_size = |reserved_bytes: usize| {
            let free_bytes = self.max_bytes.saturating_sub(reserved_bytes);
            (reserved_bytes == 0 || size <= free_bytes / 2).then(|| reserved_bytes + size)
        };
        self.reserved_bytes
            .try_update(Ordering::Relaxed, Ordering::Relaxed, add_size)
            .ok()?;
        Some(Reservation {
            budget: self.clone(),
            size,
        })
    }

    /// Encodes an error for the request that `message` responds to, or for each one of a batch.
    #[cold]
    fn encode_overload_error(&self, message: &[u8]) -> Vec<u8> {
        let text = format!(
            "Unwritten responses would exceed {} bytes (`limit_unwritten_bytes`); retry later",
            self.max_bytes
        );
        let error = RpcError::new(RpcError::INTERNAL, text);
        let encode_error = |response: &[u8]| {
            let mut output = Vec::new();
            codec::encode_error(
                &mut output,
                find_response_id(response).as_ref(),
                &error,
                None,
            );
            output
        };
        let output = match serde_json::from_slice::<Vec<&RawValue>>(message) {
            Ok(batch) => {
                let responses = batch.iter().map(|response| response.get().as_bytes());
                let errors: Vec<_> = responses.map(encode_error).collect();
                [b"[", &errors.join(&b',')[..], b"]"].concat()
            }
            Err(_) => encode_error(message),
        };
        if output.len() <= MAX_UNCOUNTED_SIZE {
            output
        } else {
            // The error is not counted, so very long request ids are omitted from it.
            encode_error(b"")
        }
    }
}

/// Returns the id of `message` if it is a response. A request of the server also has an id, but an
/// error with that id would not correspond to any request of the client.
fn find_response_id(message: &[u8]) -> Option<RequestId> {
    #[derive(serde::Deserialize)]
    struct Envelope {
        method: Option<serde::de::IgnoredAny>,
    }
    let envelope: Envelope = serde_json::from_slice(message).ok()?;
    codec::find_id(message).filter(|_| envelope.method.is_none())
}

#[cfg(test)]
mod tests {
    use std::convert::identity;

    use serde_json::{Value, json};

    use super::*;

    const MEBIBYTE: usize = 1 << 20;

    fn charge_bytes(budget: &Arc<ResponseBudget>, size: usize) -> Option<Bytes> {
        budget.charge_message(vec![b' '; size], identity).ok()
    }

    fn encode_response(id: &str, size: usize) -> String {
        format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":"{}"}}"#,
            "x".repeat(size)
        )
    }

    fn get_overload_error(message: String) -> Value {
        let budget = ResponseBudget::new(1);
        let _unwritten = charge_bytes(&budget, MEBIBYTE);
        let error = budget.charge_message(message.into(), identity).unwrap_err();
        serde_json::from_slice(&error).unwrap()
    }

    #[test]
    fn large_responses_leave_capacity_for_smaller_ones() {
        let budget = ResponseBudget::new(10 * MEBIBYTE);
        let unwritten: Vec<_> =
            std::iter::from_fn(|| charge_bytes(&budget, 2 * MEBIBYTE)).collect();
        assert_eq!(unwritten.len(), 4);
        assert!(charge_bytes(&budget, MEBIBYTE).is_some());
    }

    #[test]
    fn reservation_lasts_until_last_slice_is_dropped() {
        let budget = ResponseBudget::new(MEBIBYTE);
        let last_slice = charge_bytes(&budget, MEBIBYTE)
            .unwrap()
            .slice(MEBIBYTE - 1..);
        assert!(charge_bytes(&budget, MEBIBYTE).is_none());
        drop(last_slice);
        assert!(charge_bytes(&budget, MEBIBYTE).is_some());
    }

    #[test]
    fn oversized_response_blocks_only_counted_messages() {
        let budget = ResponseBudget::new(1);
        let _unwritten = charge_bytes(&budget, MEBIBYTE).unwrap();
        assert!(charge_bytes(&budget, MAX_UNCOUNTED_SIZE).is_some());
        assert!(charge_bytes(&budget, MAX_UNCOUNTED_SIZE + 1).is_none());
    }

    #[test]
    fn overload_error_has_id_of_each_response() {
        let first = encode_response("7", MEBIBYTE);
        let second = encode_response(r#""b""#, 1);
        let errors = get_overload_error(format!("[{first},{second}]"));
        assert_eq!(
            [&errors[0]["id"], &errors[1]["id"]],
            [&json!(7), &json!("b")]
        );
        assert_eq!(get_overload_error(first)["id"], 7);
    }

    #[test]
    fn overload_error_omits_oversized_id_and_server_request_id() {
        let id = format!("{:?}", "i".repeat(MEBIBYTE));
        assert!(get_overload_error(encode_response(&id, 1))["id"].is_null());
        let request = encode_response("7", MEBIBYTE).replace("result", "method");
        assert!(get_overload_error(request)["id"].is_null());
    }
}
