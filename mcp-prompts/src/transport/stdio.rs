//! Serves standard input and output, each on its own thread with blocking system calls. An inline
//! response then costs one read and one write, and never changes threads.

use std::io;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::connection::Connection;
use super::standard_streams::{
    BlockingStream, print_terminal_hint, redirect_standard_streams, run_on_thread,
};
use super::stream::{join_reader_and_writer, read_requests, write_queued_messages};
use crate::handler::BoxFuture;
use crate::protocol::Peer;
use crate::server::Server;

/// An async function is compiled in the crate that awaits it. A boxed one is compiled once, here.
#[inline(never)]
pub(crate) fn serve_stdio(server: &Server) -> BoxFuture<'_, io::Result<()>> {
    Box::pin(run_stdio_threads(server))
}

async fn run_stdio_threads(server: &Server) -> io::Result<()> {
    print_terminal_hint(&server.get_settings().server_info.name)?;
    let (input, output, _guard) = redirect_standard_streams()?;
    let peer = Peer {
        transport: Some("pipe"),
        ..Peer::default()
    };
    let (connection, mut receiver) = Connection::new(server, peer);
    let tracker = connection.tracker.clone();
    let writer = Arc::new(Mutex::new(BlockingStream::new(output)));
    let inline_writer = writer.clone();
    let read_input =
        async move { read_requests(connection, BlockingStream::new(input), &inline_writer).await };
    let reading = run_on_thread("mcp-stdin", Box::pin(read_input));
    let writing = async move {
        // Most servers send only inline responses, so this thread starts with the first queued message.
        let Some(first_message) = receiver.recv().await else {
            return Ok(());
        };
        let write_output =
            async move { write_queued_messages(Some(first_message), receiver, &writer).await };
        run_on_thread("mcp-stdout", Box::pin(write_output)).await
    };
    join_reader_and_writer(tracker, reading, writing).await
}
