//! Responses that are streams of server-sent events.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use tokio::time::{Sleep, sleep};

use super::response::{Rejection, create_event_response};
use super::response_budget::ResponseBudget;
use super::{HttpBody, Response};
use crate::processor::{OUTBOX_CAPACITY, OutgoingMessage};

const KEEP_ALIVE_COMMENT: Bytes = Bytes::from_static(b":\n\n");

/// Encoded JSON contains no line breaks, so `message` fits in one `data` line.
pub(super) fn encode_event(message: Vec<u8>) -> Vec<u8> {
    [b"event: message\ndata: ", &message[..], b"\n\n"].concat()
}

/// The receiving half of an event stream.
pub(super) struct EventStream {
    events: mpsc::Receiver<Bytes>,
    keep_alive_interval: Duration,
    keep_alive_timer: Pin<Box<Sleep>>,
    /// Aborted on drop, so that a client's disconnect cancels its request.
    producer_task: AbortHandle,
}

impl EventStream {
    /// Returns the next event, or a comment after `keep_alive_interval` without one.
    pub fn poll_event(&mut self, context: &mut Context<'_>) -> Poll<Option<Bytes>> {
        let event = match self.events.poll_recv(context) {
            Poll::Ready(event) => event,
            Poll::Pending => {
                ready!(self.keep_alive_timer.as_mut().poll(context));
                Some(KEEP_ALIVE_COMMENT)
            }
        };
        self.keep_alive_timer.set(sleep(self.keep_alive_interval));
        Poll::Ready(event)
    }
}

impl Drop for EventStream {
    fn drop(&mut self) {
        self.producer_task.abort();
    }
}

/// Creates a response that streams `first_message`, then `messages` until all of its senders are
/// dropped, then the JSON-RPC response that `producer` returns, if any.
///
/// Every message is charged to `budget`. If a message does not fit, an error is sent instead and
/// the stream ends.
pub(super) fn start_event_stream(
    first_message: Option<OutgoingMessage>,
    mut messages: mpsc::Receiver<OutgoingMessage>,
    producer: impl Future<Output = Option<Vec<u8>>> + Send + 'static,
    budget: Arc<ResponseBudget>,
    keep_alive_interval: Duration,
) -> Response {
    let first_event = match first_message {
        Some(message) => budget.charge_message(message.into_bytes(), encode_event),
        // Some proxies buffer the response headers until the body starts.
        None => Ok(KEEP_ALIVE_COMMENT),
    };
    let first_event = match first_event {
        Ok(event) => event,
        Err(error) => return Rejection::from_overload(error).into_response(),
    };
    let (sender, events) = mpsc::channel(OUTBOX_CAPACITY);
    let producer_task = tokio::spawn(async move {
        let forward_messages = async {
            while let Some(message) = messages.recv().await {
                let event = budget.charge_message(message.into_bytes(), encode_event)?;
                // Sending fails only after the stream was dropped, which aborts this task.
                let _ = sender.send(event).await;
            }
            Ok(())
        };
        // The response is charged as soon as it exists, even if earlier events are still queued.
        let produce_response = async {
            let response = producer.await;
            Ok(response.map(|message| budget.charge_message(message, encode_event)))
        };
        let last_event = match tokio::try_join!(forward_messages, produce_response) {
            Ok(((), None)) => return,
            Ok(((), Some(Ok(event)))) => event,
            Ok(((), Some(Err(error)))) | Err(error) => encode_event(error).into(),
        };
        let _ = sender.send(last_event).await;
    });
    let event_stream = EventStream {
        events,
        keep_alive_interval,
        keep_alive_timer: Box::pin(sleep(keep_alive_interval)),
        producer_task: producer_task.abort_handle(),
    };
    create_event_response(HttpBody::from_event_stream(first_event, event_stream))
}
