//! Runs a request on the native server, and relays its progress, elicitations and cancellation.

use std::collections::HashMap;
use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{
    ClientResult, JsonRpcMessage, JsonRpcRequest, RequestId, ServerJsonRpcMessage,
    ServerNotification, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::conversion::{convert_error, create_peer, log_conversion_error};
use super::request::{RmcpParams, convert_request};
use super::result::{ConvertResult, NativeResult};
use super::{Result, RmcpContext, WithPrompts};
use crate::processor::{
    DeferredRequest, MessageProcessor, OUTBOX_CAPACITY, OutgoingMessage, RequestTracker,
};
use crate::protocol::{Method, Peer, negotiate_revision};
use crate::server::Server;

#[derive(Clone)]
struct Relay {
    server: Server,
    tracker: Arc<RequestTracker>,
    peer: Arc<Peer>,
}

/// Dropping it cancels a pending elicitation.
type ElicitationGuard = oneshot::Sender<()>;

impl<H> WithPrompts<H> {
    /// Returns the result of the native server, converted with `convert_result`.
    pub(super) async fn relay_request<T>(
        &self,
        method: Method,
        params: &impl RmcpParams,
        context: &RmcpContext,
        convert_result: ConvertResult<T>,
    ) -> Result<T> {
        let settings = self.server.get_settings();
        let peer = create_peer(context);
        let mut buffer = Vec::new();
        let (mut request, size) =
            convert_request(&method, params, context, &settings.limits, &mut buffer)?;
        if let Some(http_request) = context.extensions.get::<http::request::Parts>() {
            request.read_traceparent_header(&http_request.headers);
        }
        let revision = negotiate_revision(&request, &peer).map_err(convert_error)?;
        let processor = MessageProcessor {
            server: &self.server,
            tracker: &self.tracker,
            peer: &peer,
        };
        let dispatched = processor.dispatch_request(request, revision, size, |_, result| {
            convert_result(NativeResult {
                result,
                server_info: &settings.server_info,
                revision,
            })
        });
        let deferred = match dispatched {
            Ok(result) => return result,
            Err(deferred) => deferred,
        };
        let relay = Relay {
            server: self.server.clone(),
            tracker: self.tracker.clone(),
            peer: Arc::new(peer),
        };
        // Boxing keeps the future of a request that is answered inline small.
        let running = Box::pin(relay.run_deferred(deferred, context, convert_result));
        let result = context.ct.run_until_cancelled(running).await.flatten();
        // `rmcp` discards the response to a cancelled request, so the client never sees this error.
        result.ok_or_else(|| ErrorData::internal_error("The request was cancelled", None))?
    }
}

impl Relay {
    fn create_processor(&self) -> MessageProcessor<'_> {
        MessageProcessor {
            server: &self.server,
            tracker: &self.tracker,
            peer: &self.peer,
        }
    }

    /// Returns `None` if the request is cancelled.
    async fn run_deferred<T>(
        &self,
        deferred: Box<DeferredRequest>,
        context: &RmcpContext,
        convert_result: ConvertResult<T>,
    ) -> Option<Result<T>> {
        let (outbox, messages) = mpsc::channel(OUTBOX_CAPACITY);
        let permit = deferred.acquire_permit(&self.tracker, Some(&outbox)).await;
        drop(outbox);
        let execution = async move {
            let running = deferred.run_with_permit(&permit, |result| {
                convert_result(NativeResult {
                    result,
                    server_info: &self.server.get_settings().server_info,
                    revision: deferred.request.revision,
                })
            });
            running.await
        };
        tokio::join!(execution, self.forward_messages(messages, context)).0
    }

    /// Forwards the notifications and requests of a running handler to the client.
    async fn forward_messages(
        &self,
        mut messages: mpsc::Receiver<OutgoingMessage>,
        context: &RmcpContext,
    ) {
        let mut elicitations = HashMap::new();
        while let Some(message) = messages.recv().await {
            match serde_json::from_slice::<ServerJsonRpcMessage>(&message.into_bytes()) {
                Ok(JsonRpcMessage::Request(JsonRpcRequest { id, request, .. })) => {
                    let guard = self.send_elicitation(id.clone(), request, context).await;
                    elicitations.insert(id, guard);
                }
                Ok(JsonRpcMessage::Notification(message)) => match message.notification {
                    // `rmcp` assigned its own id to the elicitation, so it must send this itself.
                    ServerNotification::CancelledNotification(cancellation) => {
                        if let Some(id) = cancellation.params.request_id {
                            elicitations.remove(&id);
                        }
                    }
                    // Sending fails only after a disconnect, which also cancels the request.
                    notification => _ = context.peer.send_notification(notification).await,
                },
                Ok(_) => {}
                Err(error) => _ = log_conversion_error(error),
            }
        }
    }

    /// Sends `request` from the current task, because `rmcp` selects the HTTP stream by task. A new
    /// task waits for the response.
    async fn send_elicitation(
        &self,
        id: RequestId,
        request: ServerRequest,
        context: &RmcpContext,
    ) -> ElicitationGuard {
        let relay = self.clone();
        let (guard, guard_dropped) = oneshot::channel();
        let send_result = context
            .peer
            .send_cancellable_request(request, PeerRequestOptions::no_options())
            .await;
        tokio::spawn(async move {
            let Ok(mut pending_request) = send_result else {
                return relay.deliver_response(&id, None);
            };
            tokio::select! {
                biased;
                response = &mut pending_request.rx => {
                    relay.deliver_response(&id, response.ok().and_then(|result| result.ok()));
                }
                // This closes the user's form and removes the request from `rmcp`'s pending table.
                _ = guard_dropped => pending_request.cancel(None).await.unwrap_or_default(),
            }
        });
        guard
    }

    /// Passes the client's `result` to the handler that waits for `id`. `None` is an error.
    fn deliver_response(&self, id: &RequestId, result: Option<ClientResult>) {
        let (key, value) = match result {
            Some(result) => ("result", json!(result)),
            None => ("error", json!({})),
        };
        let response = format!(r#"{{"jsonrpc":"2.0","id":{},"{key}":{value}}}"#, json!(id));
        self.create_processor()
            .process_message(response.as_bytes(), &|_| Ok(()), &mut Vec::new());
    }
}
