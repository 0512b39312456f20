//! Reads request bodies, with limits on the size of each and on their total size.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::{Buf, BufMut, Bytes};
use http::StatusCode;
use http::header::RETRY_AFTER;
use http_body::Body;

use super::response::Rejection;
use crate::codec;
use crate::server::Limits;

/// This many bytes of each body are not counted, so that large bodies cannot starve small ones.
const UNCOUNTED_SIZE: usize = 128 << 10;
/// The limit on the total size of all bodies, as a multiple of `max_message_size`.
const TOTAL_SIZE_FACTOR: usize = 16;

/// Counts the bytes of all request bodies in memory.
#[derive(Default)]
pub(super) struct RequestBudget {
    reserved_bytes: AtomicUsize,
}

/// A request body, which is charged to its budget until it is dropped.
pub(super) struct RequestBody<'a> {
    pub bytes: Bytes,
    budget: &'a RequestBudget,
    reserved_bytes: usize,
}

impl Drop for RequestBody<'_> {
    fn drop(&mut self) {
        if self.reserved_bytes > 0 {
            let total = &self.budget.reserved_bytes;
            total.fetch_sub(self.reserved_bytes, Ordering::Relaxed);
        }
    }
}

impl RequestBody<'_> {
    /// Extends the reservation to cover a body of `size` bytes.
    fn grow_reservation(&mut self, size: usize, limits: &Limits) -> Result<(), Rejection> {
        check_body_size(size, limits)?;
        let increase = size.saturating_sub(UNCOUNTED_SIZE) - self.reserved_bytes;
        if increase == 0 {
            return Ok(());
        }
        self.reserved_bytes += increase;
        let max_total = limits.max_message_size.saturating_mul(TOTAL_SIZE_FACTOR);
        if self
            .budget
            .reserved_bytes
            .fetch_add(increase, Ordering::Relaxed)
            > max_total
        {
            let message = format!(
                "Concurrent request bodies exceed {max_total} bytes ({TOTAL_SIZE_FACTOR} times \
                 `max_message_size`); retry later"
            );
            let rejection = Rejection::new(StatusCode::SERVICE_UNAVAILABLE, message);
            return Err(rejection.add_header(RETRY_AFTER, "1"));
        }
        Ok(())
    }
}

fn check_body_size(size: usize, limits: &Limits) -> Result<(), Rejection> {
    if size <= limits.max_message_size {
        return Ok(());
    }
    let error = codec::RejectedMessage::too_large(None, limits).error;
    Err(Rejection::from_error(StatusCode::PAYLOAD_TOO_LARGE, &error))
}

impl RequestBudget {
    pub async fn read_body(
        &self,
        body: impl Body,
        limits: &Limits,
    ) -> Result<RequestBody<'_>, Rejection> {
        let declared_size = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        check_body_size(declared_size, limits)?;
        let mut body = pin!(body);
        let mut buffer = Vec::new();
        let mut request_body = RequestBody {
            bytes: Bytes::new(),
            budget: self,
            reserved_bytes: 0,
        };
        while !body.is_end_stream() {
            let Some(frame) = poll_fn(|context| body.as_mut().poll_frame(context)).await else {
                break;
            };
            let frame = frame.map_err(|_| {
                Rejection::new(StatusCode::BAD_REQUEST, "The request body is incomplete")
            })?;
            let Ok(mut data) = frame.into_data() else {
                continue;
            };
            request_body.grow_reservation(buffer.len() + data.remaining(), limits)?;
            // A body that consists of one frame is used without copying.
            if buffer.is_empty() && body.is_end_stream() {
                request_body.bytes = data.copy_to_bytes(data.remaining());
                return Ok(request_body);
            }
            // `declared_size` is untrusted, so only the uncounted part is preallocated.
            buffer.reserve(
                declared_size
                    .min(UNCOUNTED_SIZE)
                    .saturating_sub(buffer.len()),
            );
            buffer.put(data);
        }
        request_body.bytes = buffer.into();
        Ok(request_body)
    }
}
