//! The body of an HTTP response.

use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};

use super::event_stream::EventStream;

/// The maximum size of a body frame. A compression layer, or `hyper` on a connection without
/// vectored writes, copies each frame and drops the original. A message sent as one frame would
/// then leave the response budget while its copy is still unwritten.
const MAX_FRAME_SIZE: usize = 256 << 10;

/// The body of a response from an [`HttpService`](super::HttpService): JSON or an event stream.
pub struct HttpBody {
    /// The part of the current message that has not been returned as a frame.
    remaining: Bytes,
    event_stream: Option<EventStream>,
}

impl HttpBody {
    pub(super) fn from_bytes(bytes: Bytes) -> Self {
        Self {
            remaining: bytes,
            event_stream: None,
        }
    }

    pub(super) fn from_event_stream(first_event: Bytes, event_stream: EventStream) -> Self {
        Self {
            remaining: first_event,
            event_stream: Some(event_stream),
        }
    }
}

impl Body for HttpBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let body = self.get_mut();
        if body.remaining.is_empty() {
            let event = match &mut body.event_stream {
                Some(event_stream) => ready!(event_stream.poll_event(context)),
                None => None,
            };
            let Some(event) = event else {
                return Poll::Ready(None);
            };
            body.remaining = event;
        }
        let data = if body.remaining.len() > MAX_FRAME_SIZE {
            body.remaining.split_to(MAX_FRAME_SIZE)
        } else {
            std::mem::take(&mut body.remaining)
        };
        Poll::Ready(Some(Ok(Frame::data(data))))
    }

    fn is_end_stream(&self) -> bool {
        self.remaining.is_empty() && self.event_stream.is_none()
    }

    fn size_hint(&self) -> SizeHint {
        match self.event_stream {
            Some(_) => SizeHint::new(),
            None => SizeHint::with_exact(self.remaining.len() as u64),
        }
    }
}

impl fmt::Debug for HttpBody {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HttpBody")
            .field("is_stream", &self.event_stream.is_some())
            .finish_non_exhaustive()
    }
}
