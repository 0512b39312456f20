//! Processes one HTTP request: origin check, authentication, rate limit, body, dispatch, response.

use std::convert::identity;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use http::header::ALLOW;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, Request, StatusCode};
use http_body::Body;
use tokio::sync::mpsc;

use super::accept::AcceptedFormats;
use super::auth::METADATA_PATH;
use super::event_stream::{encode_event, start_event_stream};
use super::headers::{check_content_type, check_mirrored_headers, check_version_header};
use super::list_version::ListVersion;
use super::origin::{add_cors_headers, check_host_and_origin, create_preflight_response};
use super::rate_limit::{QuotaExceeded, RateLimitKey, RateLimiter};
use super::request_body::{RequestBody, RequestBudget};
use super::response::{
    Rejection, create_empty_response, create_event_response, create_json_response,
};
use super::response_budget::ResponseBudget;
use super::session::{SESSION_HEADER, encode_session_id, get_list_version, restore_session};
use super::{HttpBody, HttpConfig, Response};
use crate::codec::{self, ListKind};
use crate::dispatch::ListChangeWatcher;
use crate::log;
use crate::processor::{
    DeferredWork, MessageProcessor, OUTBOX_CAPACITY, Outcome, RequestHandle, RequestTracker,
};
use crate::protocol::{Caller, Peer, RequestId, ResponseStatus, RpcError};
use crate::server::Server;

/// The state that all requests to one `HttpService` share.
pub(super) struct Endpoint {
    pub config: HttpConfig,
    pub tracker: Arc<RequestTracker>,
    server: Server,
    is_config_valid: bool,
    rate_limiter: Option<RateLimiter>,
    request_budget: RequestBudget,
    response_budget: Arc<ResponseBudget>,
    list_version: ListVersion,
}

impl Endpoint {
    pub fn new(server: Server, config: HttpConfig) -> Self {
        let is_config_valid = config
            .validate_settings()
            .inspect_err(|error| log::log_failure("invalid HttpConfig", &error.to_string()))
            .is_ok();
        let quotas = Some(config.rate_quotas.clone()).filter(|quotas| !quotas.is_empty());
        Self {
            tracker: RequestTracker::new_shared(server.get_settings()),
            is_config_valid,
            rate_limiter: quotas.map(RateLimiter::new),
            request_budget: RequestBudget::default(),
            response_budget: ResponseBudget::new(config.max_unwritten_bytes),
            list_version: ListVersion::new(&server),
            config,
            server,
        }
    }

    /// `remote_ip` is known only to the built-in listener.
    pub async fn handle_request(
        &self,
        request: Request<impl Body>,
        remote_ip: Option<IpAddr>,
    ) -> Response {
        if !self.is_config_valid {
            let message = "The server's `HttpConfig` is invalid; its log lists the settings";
            let error = RpcError::new(RpcError::INTERNAL, message);
            return Rejection::from_error(StatusCode::INTERNAL_SERVER_ERROR, &error)
                .into_response();
        }
        let (mut request, body) = request.into_parts();
        let origin = match check_host_and_origin(&request, &self.config) {
            Ok(origin) => origin,
            Err(rejection) => return rejection.into_response(),
        };
        let mut response = self
            .route_request(&mut request, body, remote_ip)
            .await
            .unwrap_or_else(Rejection::into_response);
        if let Some(origin) = origin {
            add_cors_headers(origin, response.headers_mut());
        }
        response
    }

    async fn route_request(
        &self,
        request: &mut Parts,
        body: impl Body,
        remote_ip: Option<IpAddr>,
    ) -> Result<Response, Rejection> {
        let headers = &request.headers;
        if request.method == Method::OPTIONS {
            return Ok(create_preflight_response(headers));
        }
        if request.uri.path().starts_with(METADATA_PATH) {
            return Ok(self.create_metadata_response());
        }
        let limits = &self.server.get_settings().limits;
        let caller = match &self.config.auth {
            // Boxed so that the future of an endpoint without authentication stays small.
            Some(auth) => {
                Some(Box::pin(auth.authenticate_request(headers, limits.handler_timeout)).await?)
            }
            None => request.extensions.get::<Caller>().cloned(),
        };
        self.check_rate_limit(caller.as_ref(), remote_ip)?;
        let (handshake, session) = restore_session(headers)?;
        let peer = Peer {
            transport: Some("tcp"),
            handshake,
            session,
            caller,
            has_credentials: Peer::carries_credentials(headers),
            extensions: std::mem::take(&mut request.extensions),
            ..Peer::default()
        };

        let formats = AcceptedFormats::from_headers(headers);
        match request.method {
            Method::POST if formats.json || formats.event_stream => {
                check_content_type(headers)?;
                let read_body = self.request_budget.read_body(body, limits);
                let body = tokio::time::timeout(self.config.read_timeout, read_body)
                    .await
                    .map_err(|_| self.reject_slow_body())??;
                self.handle_post(body, headers, &peer, remote_ip, formats)
                    .await
            }
            Method::POST => Err(Rejection::new(
                StatusCode::NOT_ACCEPTABLE,
                "The Accept header must allow application/json or text/event-stream",
            )),
            Method::GET if formats.event_stream && peer.session.is_some() => {
                self.open_notification_stream(peer)
            }
            _ => {
                check_version_header(headers)?;
                let message = "This is an MCP endpoint: POST JSON-RPC messages to it. Sessions \
                               are not stored, so DELETE is unnecessary";
                Err(Rejection::new(StatusCode::METHOD_NOT_ALLOWED, message)
                    .add_header(ALLOW, "POST"))
            }
        }
    }

    fn create_metadata_response(&self) -> Response {
        let scope_rules = &self.server.get_settings().scope_rules;
        let auth = self.config.auth.as_ref();
        match auth.and_then(|auth| auth.encode_metadata(scope_rules)) {
            Some(metadata) => create_json_response(StatusCode::OK, metadata.into()),
            None => create_empty_response(StatusCode::NOT_FOUND),
        }
    }

    fn reject_slow_body(&self) -> Rejection {
        let message = format!(
            "The request body was not received within {:?} (`read_timeout`)",
            self.config.read_timeout
        );
        Rejection::new(StatusCode::REQUEST_TIMEOUT, message)
    }

    fn check_rate_limit(
        &self,
        caller: Option<&Caller>,
        remote_ip: Option<IpAddr>,
    ) -> Result<(), QuotaExceeded> {
        let Some(rate_limiter) = &self.rate_limiter else {
            return Ok(());
        };
        rate_limiter.try_acquire(match caller {
            Some(caller) => RateLimitKey::Caller(caller.id.clone()),
            None => RateLimitKey::Anonymous(remote_ip),
        })
    }

    async fn handle_post(
        &self,
        body: RequestBody<'_>,
        headers: &HeaderMap,
        peer: &Peer,
        remote_ip: Option<IpAddr>,
        formats: AcceptedFormats,
    ) -> Result<Response, Rejection> {
        let processor = MessageProcessor {
            server: &self.server,
            tracker: &self.tracker,
            peer,
        };
        // The rate limiter has counted the first request. Each further one of a batch counts too.
        let is_first_request = AtomicBool::new(true);
        let check_request = |request: &mut crate::protocol::Request<'_>| {
            if !is_first_request.swap(false, Ordering::Relaxed) {
                self.check_rate_limit(peer.caller.as_ref(), remote_ip)
                    .map_err(|error| RpcError::invalid_request(error.to_string()))?;
            }
            check_mirrored_headers(headers, request)?;
            request.read_traceparent_header(headers);
            Ok(())
        };
        let mut output = Vec::with_capacity(1000);
        match processor.process_message(
            codec::trim_message(&body.bytes),
            &check_request,
            &mut output,
        ) {
            Outcome::Responded(status) => self.create_response(output, status, formats),
            Outcome::Initialized(handshake) => {
                let mut response = self.create_response(output, ResponseStatus::Ok, formats)?;
                let session_id = encode_session_id(&handshake, &self.list_version.get_current());
                if let Ok(session_id) = HeaderValue::try_from(session_id) {
                    response.headers_mut().insert(&SESSION_HEADER, session_id);
                }
                Ok(response)
            }
            Outcome::NoResponse => {
                check_version_header(headers)?;
                Ok(create_empty_response(StatusCode::ACCEPTED))
            }
            Outcome::UnexpectedResponse => Err(Rejection::new(
                StatusCode::BAD_REQUEST,
                "No pending elicitation of this session has the id of this response. It must \
                 reach the replica that sent the request, within `ask_timeout`",
            )),
            Outcome::Deferred(work) => Box::pin(self.run_deferred(work, body, formats)).await,
        }
    }

    /// Responds with JSON, unless `work` sends a notification or a request before its response.
    async fn run_deferred(
        &self,
        work: DeferredWork,
        body: RequestBody<'_>,
        formats: AcceptedFormats,
    ) -> Result<Response, Rejection> {
        let (outbox, mut messages) = mpsc::channel(OUTBOX_CAPACITY);
        let mut execution = work
            .start_running(&self.tracker, formats.event_stream.then_some(&outbox))
            .await;
        // From here on, the limit on in-flight requests accounts for the size of the request.
        drop(body);
        let first_message = tokio::select! {
            biased;
            result = &mut execution => match result {
                // A cancelled request needs JSON or a stream, and only a stream can be empty.
                None if formats.event_stream => {
                    return Ok(create_event_response(HttpBody::from_bytes(Bytes::new())));
                }
                None => return Ok(create_empty_response(StatusCode::ACCEPTED)),
                Some(finished) if messages.is_empty() => {
                    return self.create_response(finished.response, finished.status, formats);
                }
                result => {
                    execution = Box::pin(std::future::ready(result));
                    messages.try_recv().ok()
                }
            },
            message = messages.recv() => message,
        };
        Ok(start_event_stream(
            first_message,
            messages,
            async { execution.await.map(|finished| finished.response) },
            self.response_budget.clone(),
            self.config.keep_alive_interval,
        ))
    }

    /// Opens the GET stream, on which handshake protocol versions receive `list_changed`.
    fn open_notification_stream(&self, peer: Peer) -> Result<Response, Rejection> {
        let permit = self
            .tracker
            .acquire_subscription(0)
            .map_err(|error| Rejection::from_error(StatusCode::SERVICE_UNAVAILABLE, &error))?;
        let (outbox, messages) = mpsc::channel(OUTBOX_CAPACITY);
        let handle = RequestHandle::new(self.tracker.clone(), 0, Some(outbox));
        handle.replace_permit(Some(permit));

        // Subscribe before comparing the versions, so that no change falls between the two steps.
        let changes = ListChangeWatcher::for_all_lists(&self.server, peer.caller.clone());
        let session_version = peer.session.as_deref().and_then(get_list_version);
        // The prompts of providers have no version, so they may always have changed.
        let is_stale = self.server.get_settings().providers.is_some()
            || session_version != Some(&self.list_version.get_current());
        let server_info = &self.server.get_settings().server_info;
        let lists = [
            (ListKind::Prompts, true),
            (ListKind::Tools, server_info.offers_tools()),
            (ListKind::Resources, server_info.has_skills),
        ];

        let producer = async move {
            // A session must not receive one message on two streams, so a new stream cancels the
            // previous one. This id is not valid JSON, so no request has it.
            let stream_id = RequestId::Json("stream".into());
            handle.tracker.cancel_request(&peer, &stream_id);
            let _registration = handle.tracker.register_request(&peer, &stream_id, &handle);
            for (kind, is_offered) in lists {
                if is_stale && is_offered {
                    let notification = codec::encode_list_changed(kind, None);
                    handle.sender.send_message(notification).await;
                }
            }
            tokio::select! {
                () = changes.send_list_changed(&handle.sender, &handle.tracker, None) => {}
                () = handle.client_cancellation.wait_until_cancelled() => {}
            }
            None
        };
        Ok(start_event_stream(
            None,
            messages,
            producer,
            self.response_budget.clone(),
            self.config.keep_alive_interval,
        ))
    }

    /// Wraps the encoded JSON-RPC response `message` in an HTTP response.
    fn create_response(
        &self,
        message: Vec<u8>,
        status: ResponseStatus,
        formats: AcceptedFormats,
    ) -> Result<Response, Rejection> {
        let budget = &self.response_budget;
        let status_code = match status {
            ResponseStatus::Ok if !formats.json => {
                let event = budget
                    .charge_message(message, encode_event)
                    .map_err(Rejection::from_overload)?;
                return Ok(create_event_response(HttpBody::from_bytes(event)));
            }
            ResponseStatus::Ok => StatusCode::OK,
            ResponseStatus::BadRequest => StatusCode::BAD_REQUEST,
            ResponseStatus::MethodNotFound => StatusCode::NOT_FOUND,
        };
        let json = budget
            .charge_message(message, identity)
            .map_err(Rejection::from_overload)?;
        Ok(create_json_response(status_code, json))
    }
}
