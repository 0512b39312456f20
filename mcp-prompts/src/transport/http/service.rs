//! The endpoint as a `tower` and `hyper` service.

use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::Request;
use http_body::Body;

use super::endpoint::Endpoint;
use super::{HttpBody, HttpConfig};
use crate::handler::BoxFuture;
use crate::server::Server;

/// An MCP endpoint that implements the `Service` traits of `tower` and `hyper`. Clones share the
/// same limits.
///
/// ```
/// use mcp_prompts::{HttpConfig, Server};
///
/// let server = Server::builder("demo", "1.0.0").build()?;
/// let service = server.http_service(HttpConfig::new());
/// let app: axum::Router = axum::Router::new().route_service("/mcp", service);
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
///
/// Handlers read the request's extensions with [`Context::extension`](crate::Context::extension).
/// Without [`HttpConfig::auth`], a [`Caller`](crate::Caller) extension identifies the caller.
#[derive(Clone)]
pub struct HttpService(pub(super) Arc<Endpoint>);

impl Server {
    /// Returns a service that can be mounted in an axum or `hyper` application.
    ///
    /// If `config` is invalid, the errors are logged and every request receives status 500. Call
    /// [`HttpConfig::validate_settings`] first to handle them at startup.
    pub fn http_service(&self, config: HttpConfig) -> HttpService {
        HttpService(Arc::new(Endpoint::new(self.clone(), config)))
    }
}

impl HttpService {
    /// Permanently closes all subscriptions, notification streams and pending elicitations. Call it
    /// when the application starts a graceful shutdown, which would otherwise wait for them.
    pub fn close_streams(&self) {
        self.0.tracker.begin_shutdown();
    }
}

impl<B: Body<Data: Send, Error: Send> + Send + 'static> hyper::service::Service<Request<B>>
    for HttpService
{
    type Response = http::Response<HttpBody>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn call(&self, request: Request<B>) -> Self::Future {
        let endpoint = self.0.clone();
        Box::pin(async move { Ok(endpoint.handle_request(request, None).await) })
    }
}

impl<B: Body<Data: Send, Error: Send> + Send + 'static> tower_service::Service<Request<B>>
    for HttpService
{
    type Response = http::Response<HttpBody>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        hyper::service::Service::call(self, request)
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("HttpService")
            .field(&self.0.config)
            .finish()
    }
}
