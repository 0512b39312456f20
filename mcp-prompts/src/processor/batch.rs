//! Collects the responses to a JSON-RPC batch.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use crate::codec;
use crate::protocol::RpcError;
use crate::sync::lock_mutex;

/// Replacing a response of at most this many bytes with an error would save no memory.
const SMALL_RESPONSE_SIZE: usize = 256;

/// A batch's responses are buffered until the last one is complete, so their size is limited.
pub(crate) struct BatchResponse {
    json: Mutex<Vec<u8>>,
    /// The bytes buffered by this batch and by the others that share `byte_limit`.
    byte_count: Arc<AtomicUsize>,
    byte_limit: usize,
}

impl BatchResponse {
    pub(super) fn new(byte_count: Arc<AtomicUsize>, byte_limit: usize) -> Arc<Self> {
        Arc::new(Self {
            json: Mutex::default(),
            byte_count,
            byte_limit,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        lock_mutex(&self.json).is_empty()
    }

    /// Appends `response`, or an error with the same ID if the limit is exceeded.
    pub(super) fn add_response(&self, response: &[u8]) {
        if response.is_empty() {
            return;
        }
        let mut json = lock_mutex(&self.json);
        let previous_length = json.len();
        json.push(if previous_length == 0 { b'[' } else { b',' });
        if response.len() > SMALL_RESPONSE_SIZE
            && self.byte_count.load(Relaxed) > self.byte_limit
            && let Some(id) = codec::find_id(response)
        {
            let error = RpcError::invalid_request(
                "The responses to unfinished batches exceed `max_message_size`; \
                 send this request alone",
            );
            codec::encode_error(&mut json, Some(&id), &error, None);
        } else {
            json.extend_from_slice(response);
        }
        self.byte_count
            .fetch_add(json.len() - previous_length, Relaxed);
    }

    /// Returns the JSON array, or `None` if no request had a response.
    pub(super) fn finish_array(&self) -> Option<Vec<u8>> {
        let mut json = self.take_buffer();
        if json.is_empty() {
            return None;
        }
        json.push(b']');
        Some(json)
    }

    fn take_buffer(&self) -> Vec<u8> {
        let json = std::mem::take(&mut *lock_mutex(&self.json));
        self.byte_count.fetch_sub(json.len(), Relaxed);
        json
    }
}

impl Drop for BatchResponse {
    fn drop(&mut self) {
        self.take_buffer();
    }
}
