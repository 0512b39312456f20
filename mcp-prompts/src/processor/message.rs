//! The path of one message on every transport: decode, dispatch, encode.

use std::sync::Arc;

use super::batch::BatchResponse;
use super::deferred::DeferredRequest;
use super::{DeferredWork, RequestTracker};
use crate::codec::{self, RejectedMessage, Response};
use crate::dispatch::{self, Dispatcher, OwnedRequest};
use crate::handler::RequestContext;
use crate::protocol::{
    ClientResponse, Handshake, IncomingMessage, Notification, Params, Peer, Request,
    ResponseStatus, Revision, RpcError, negotiate_revision,
};
use crate::server::Server;

pub(crate) struct MessageProcessor<'a> {
    pub server: &'a Server,
    pub tracker: &'a Arc<RequestTracker>,
    pub peer: &'a Peer,
}

/// A transport's own check of each request. It may also add metadata to the request.
type RequestCheck<'c> = &'c dyn Fn(&mut Request<'_>) -> Result<(), RpcError>;

pub(crate) enum Outcome {
    /// The response is in the output buffer.
    Responded(ResponseStatus),
    /// The response to `initialize` is in the output buffer.
    Initialized(Handshake),
    /// The message needs no response.
    NoResponse,
    /// The message is a response to a request that is not pending here.
    UnexpectedResponse,
    /// The transport must start the work and send its response.
    Deferred(DeferredWork),
}

impl MessageProcessor<'_> {
    /// Processes `message`, which [`codec::trim_message`] has trimmed. A response that requires no
    /// waiting is appended to `output`.
    pub fn process_message(
        &self,
        message: &[u8],
        check: RequestCheck<'_>,
        output: &mut Vec<u8>,
    ) -> Outcome {
        if message.first() == Some(&b'[') {
            self.process_batch(message, check, output)
        } else {
            self.process_single_message(message, check, output)
        }
    }

    /// Appends the error response for `rejected` to `output`.
    pub fn reject_message(&self, rejected: RejectedMessage, output: &mut Vec<u8>) -> Outcome {
        let RejectedMessage { id, error } = rejected;
        tracing::debug!(target: "mcp_prompts", code = error.code, "rejected a message");
        // A malformed response to an elicitation must not leave its handler waiting.
        if let Some(id) = &id
            && self
                .tracker
                .elicitations
                .deliver_response(self.peer, id, None)
        {
            return Outcome::NoResponse;
        }
        codec::encode_error(
            output,
            id.as_ref(),
            &error,
            self.peer.get_handshake_revision(),
        );
        Outcome::Responded(ResponseStatus::BadRequest)
    }

    fn process_single_message(
        &self,
        message: &[u8],
        check: RequestCheck<'_>,
        output: &mut Vec<u8>,
    ) -> Outcome {
        match codec::decode_message(message, &self.server.get_settings().limits) {
            Ok(IncomingMessage::Request(request)) => {
                self.handle_request(request, message.len(), check, output)
            }
            Ok(IncomingMessage::Notification(notification)) => {
                self.handle_notification(notification)
            }
            Ok(IncomingMessage::Response(response)) => self.handle_response(response),
            Err(rejected) => self.reject_message(rejected, output),
        }
    }

    #[inline]
    fn handle_request(
        &self,
        mut request: Request<'_>,
        message_size: usize,
        check: RequestCheck<'_>,
        output: &mut Vec<u8>,
    ) -> Outcome {
        let negotiated = check(&mut request).and_then(|()| negotiate_revision(&request, self.peer));
        let revision = match negotiated {
            Ok(revision) => revision,
            Err(error) => {
                let id = Some(request.id);
                return self.reject_message(RejectedMessage { id, error }, output);
            }
        };
        let dispatched =
            self.dispatch_request(request, revision, message_size, |request, result| {
                let server_info = &self.server.get_settings().server_info;
                let status =
                    codec::encode_response(output, &request.id, &result, server_info, revision);
                match (&request.params, result) {
                    (Params::Initialize(params), Ok(_)) => {
                        Outcome::Initialized(Handshake::new(revision, &params.client))
                    }
                    _ => Outcome::Responded(status),
                }
            });
        dispatched.unwrap_or_else(|deferred| Outcome::Deferred(DeferredWork::Single(deferred)))
    }

    /// Passes the result of `request` to `convert_result`, or returns the request if it must wait.
    #[inline]
    pub fn dispatch_request<T>(
        &self,
        request: Request<'_>,
        revision: Revision,
        message_size: usize,
        convert_result: impl FnOnce(&Request<'_>, Result<Response<'_>, RpcError>) -> T,
    ) -> Result<T, Box<DeferredRequest>> {
        let snapshot = self.server.get_snapshot();
        let span = dispatch::create_span(&request, self.peer, revision);
        let dispatcher = Dispatcher::new(
            RequestContext::new(self.server, self.peer, &request, revision, None),
            &snapshot,
        );
        if let Some(result) = dispatcher.try_respond_inline(&span) {
            return Ok(convert_result(&request, result));
        }
        let request = OwnedRequest {
            server: self.server.clone(),
            snapshot,
            peer: self.peer.clone(),
            request: request.into_owned(),
            revision,
            span,
        };
        Err(Box::new(DeferredRequest {
            request,
            message_size,
        }))
    }

    fn handle_notification(&self, notification: Notification) -> Outcome {
        match notification {
            Notification::Cancelled(id) => {
                tracing::debug!(target: "mcp_prompts", "a request was cancelled");
                self.tracker.cancel_request(self.peer, &id);
            }
            Notification::Ignored => {}
        }
        Outcome::NoResponse
    }

    fn handle_response(&self, response: ClientResponse<'_>) -> Outcome {
        let elicitations = &self.tracker.elicitations;
        match response.id {
            Some(id) if elicitations.deliver_response(self.peer, &id, response.result) => {
                Outcome::NoResponse
            }
            _ => Outcome::UnexpectedResponse,
        }
    }

    fn process_batch(
        &self,
        message: &[u8],
        check: RequestCheck<'_>,
        output: &mut Vec<u8>,
    ) -> Outcome {
        let limits = &self.server.get_settings().limits;
        let members = match codec::split_batch(message, self.peer.get_handshake_revision(), limits)
        {
            Ok(members) => members,
            Err(rejected) => return self.reject_message(rejected, output),
        };
        let check_member = |request: &mut Request<'_>| match request.params {
            Params::Initialize(_) | Params::Listen(_) => Err(RpcError::invalid_request(
                "This method cannot be in a batch",
            )),
            _ => check(request),
        };
        let response =
            BatchResponse::new(self.tracker.get_batch_byte_count(), limits.max_message_size);
        let mut requests = Vec::new();
        for member in members {
            let mut member_output = Vec::new();
            match self.process_single_message(
                member.get().as_bytes(),
                &check_member,
                &mut member_output,
            ) {
                Outcome::Deferred(DeferredWork::Single(request)) => requests.push(*request),
                _ => response.add_response(&member_output),
            }
        }
        if response.is_empty() && requests.is_empty() {
            Outcome::NoResponse
        } else {
            Outcome::Deferred(DeferredWork::Batch { response, requests })
        }
    }
}
