//! The built-in HTTP/1.1 listener.

use std::convert::Infallible;
use std::io::{self, ErrorKind, Write};
use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::header::CONNECTION;
use http::{HeaderValue, Request, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream, ToSocketAddrs};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::auth::METADATA_PATH;
use super::endpoint::Endpoint;
use super::response::Rejection;
use super::{HttpConfig, HttpService, Response};
use crate::log;
use crate::server::Server;

const ENDPOINT_PATH: &str = "/mcp";
const ACCEPT_BACKLOG: u32 = 4096;
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(250);
/// After shutdown starts, a request in transit on an open connection has this long to arrive.
const SHUTDOWN_GRACE_PERIOD: Duration = Duration::from_millis(250);
/// How long a client may continue to send the body of a rejected request.
const LINGER_TIMEOUT: Duration = Duration::from_secs(2);

impl Server {
    /// Serves HTTP at `/mcp` until Ctrl-C or SIGTERM, and prints the URL to stderr.
    ///
    /// ```no_run
    /// use mcp_prompts::{HttpConfig, Result, Server};
    ///
    /// #[tokio::main]
    /// async fn main() -> Result<()> {
    ///     let server = Server::builder("demo", "1.0.0").build()?;
    ///     Ok(server.serve_http("127.0.0.1:8080", HttpConfig::new()).await?)
    /// }
    /// ```
    ///
    /// # Errors
    /// If `address` cannot be bound, and in the cases listed for [`HttpService::listen`].
    pub async fn serve_http(
        &self,
        address: impl ToSocketAddrs,
        config: HttpConfig,
    ) -> io::Result<()> {
        // Prefer IPv4: of the addresses of `localhost`, it is the one that every client tries.
        let address = tokio::net::lookup_host(address)
            .await?
            .min_by_key(SocketAddr::is_ipv6)
            .ok_or_else(|| io::Error::new(ErrorKind::NotFound, "the host has no IP address"))?;
        check_config(address, &config)?;
        let listener = bind_listener(address).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on {address}: {error}"))
        })?;
        let shutdown = register_shutdown_signals()?;
        let _ = writeln!(
            io::stderr(),
            "{} is serving at http://{}{ENDPOINT_PATH}",
            self.get_settings().server_info.name,
            listener.local_addr()?
        );
        self.http_service(config).listen(listener, shutdown).await
    }
}

fn bind_listener(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(ACCEPT_BACKLOG)
}

/// Checks that `config` is valid, and that it does not expose `address` unintentionally.
fn check_config(address: SocketAddr, config: &HttpConfig) -> io::Result<()> {
    config
        .validate_settings()
        .map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))?;
    let is_loopback = address.ip().to_canonical().is_loopback();
    if is_loopback || config.auth.is_some() || config.allows_anonymous {
        return Ok(());
    }
    let message = format!(
        "anyone on the network could use {address}: set `HttpConfig::auth` (`--token-env`), or \
         `HttpConfig::allow_anonymous` (`--allow-anonymous`)"
    );
    Err(io::Error::new(ErrorKind::InvalidInput, message))
}

/// Returns a future that resolves on SIGINT or SIGTERM.
#[cfg(unix)]
fn register_shutdown_signals() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Returns a future that resolves on Ctrl-C.
#[cfg(not(unix))]
fn register_shutdown_signals() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

impl HttpService {
    /// Serves HTTP/1.1 at `/mcp` until `shutdown` resolves. It then closes the event streams and
    /// waits up to [`HttpConfig::drain_timeout`] for in-flight requests.
    ///
    /// ```
    /// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
    /// use mcp_prompts::{HttpConfig, Server};
    ///
    /// let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    /// let service = Server::builder("demo", "1.0.0").build()?.http_service(HttpConfig::new());
    /// service.listen(listener, tokio::time::sleep(std::time::Duration::from_millis(10))).await?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If [`HttpConfig::validate_settings`] fails, or if `listener` has a non-loopback address and
    /// neither [`HttpConfig::auth`] nor [`HttpConfig::allow_anonymous`] is set.
    pub async fn listen(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let endpoint = &self.0;
        let max_connections = endpoint.config.max_connections;
        check_config(listener.local_addr()?, &endpoint.config)?;
        let mut shutdown = pin!(shutdown);
        let mut connections = JoinSet::new();
        loop {
            let accepted = tokio::select! {
                biased;
                () = &mut shutdown => break,
                Some(_) = connections.join_next() => continue,
                accepted = listener.accept(), if connections.len() < max_connections => accepted,
            };
            match accepted {
                Ok((stream, address)) => {
                    connections.spawn(serve_connection(endpoint.clone(), stream, address.ip()));
                }
                Err(error) if error.kind() == ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    // The usual cause is file descriptor exhaustion, so an immediate retry fails.
                    log::log_failure("cannot accept a connection", &error.to_string());
                    sleep(ACCEPT_RETRY_DELAY).await;
                }
            }
        }

        self.close_streams();
        for (stream, address) in drain_accept_queue(listener, max_connections)? {
            connections.spawn(serve_connection(endpoint.clone(), stream, address.ip()));
        }
        let join_connections = async { while connections.join_next().await.is_some() {} };
        let _ = timeout(endpoint.config.drain_timeout, join_connections).await;
        Ok(())
    }
}

/// Closes `listener` and returns up to `max_count` connections from its accept queue, which the
/// kernel would otherwise reset with their requests unread.
fn drain_accept_queue(
    listener: TcpListener,
    max_count: usize,
) -> io::Result<Vec<(TcpStream, SocketAddr)>> {
    let listener = listener.into_std()?;
    let connections = std::iter::from_fn(|| listener.accept().ok())
        .take(max_count)
        .filter_map(|(stream, address)| {
            stream.set_nonblocking(true).ok()?;
            Some((TcpStream::from_std(stream).ok()?, address))
        });
    Ok(connections.collect())
}

async fn serve_connection(endpoint: Arc<Endpoint>, mut stream: TcpStream, remote_ip: IpAddr) {
    let _ = stream.set_nodelay(true);
    // `hyper` has no write timeout for a client that has stopped reading or is unreachable.
    #[cfg(target_os = "linux")]
    let _ =
        socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(endpoint.config.read_timeout));
    // A connection error is caused by the client and affects only that connection.
    let result = serve_requests(&endpoint, &mut stream, remote_ip).await;
    if result.is_ok() && !endpoint.tracker.is_shutting_down() {
        // Closing a socket with unread data resets it, and the client would lose the response.
        let mut sink = tokio::io::sink();
        let _ = timeout(LINGER_TIMEOUT, tokio::io::copy(&mut stream, &mut sink)).await;
    }
}

/// Serves the requests on `stream` until the client closes it or the listener shuts down.
async fn serve_requests(
    endpoint: &Endpoint,
    stream: &mut TcpStream,
    remote_ip: IpAddr,
) -> hyper::Result<()> {
    let service = service_fn(|request: Request<Incoming>| async move {
        let mut response = if is_served_path(request.uri().path()) {
            endpoint.handle_request(request, Some(remote_ip)).await
        } else {
            let message = format!("The MCP endpoint is at {ENDPOINT_PATH}");
            Rejection::new(StatusCode::NOT_FOUND, message).into_response()
        };
        if is_body_unread(&response) || endpoint.tracker.is_shutting_down() {
            let headers = response.headers_mut();
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        Ok::<_, Infallible>(response)
    });
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(endpoint.config.read_timeout);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        result = &mut connection => return result,
        () = endpoint.tracker.wait_for_shutdown() => {}
    }
    if let Ok(result) = timeout(SHUTDOWN_GRACE_PERIOD, &mut connection).await {
        return result;
    }
    connection.as_mut().graceful_shutdown();
    connection.await
}

fn is_served_path(path: &str) -> bool {
    path.strip_suffix('/').unwrap_or(path) == ENDPOINT_PATH || path.starts_with(METADATA_PATH)
}

/// Whether `response` was created before the end of the request body was read.
fn is_body_unread(response: &Response) -> bool {
    matches!(
        response.status(),
        StatusCode::PAYLOAD_TOO_LARGE | StatusCode::REQUEST_TIMEOUT
    )
}
