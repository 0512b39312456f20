//! Serves newline-delimited JSON on a pair of byte streams.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{Mutex, mpsc};

use super::connection::Connection;
use super::lines::{Line, LineReader, MAX_RETAINED_CAPACITY};
use crate::codec::RejectedMessage;
use crate::processor::{
    CompletedWork, OUTBOX_CAPACITY, OutgoingMessage, RequestTracker, RunningWork, spawn_task,
};
use crate::protocol::Peer;
use crate::server::Server;
use crate::sync::poll_once;

/// The responses to one read are sent in one write, unless they exceed this many bytes.
const FLUSH_THRESHOLD: usize = 256 << 10;

pub(crate) async fn serve_streams(
    server: &Server,
    reader: impl AsyncRead + Unpin,
    writer: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let (connection, receiver) = Connection::new(server, Peer::default());
    let tracker = connection.tracker.clone();
    let writer = Mutex::new(writer);
    let reading = read_requests(connection, reader, &writer);
    let writing = write_queued_messages(None, receiver, &writer);
    join_reader_and_writer(tracker, reading, writing).await
}

struct CancelAllOnDrop(Arc<RequestTracker>);

impl Drop for CancelAllOnDrop {
    fn drop(&mut self) {
        self.0.cancel_all_requests();
    }
}

/// Runs both futures. However they end, it cancels the requests that are still in flight.
pub(super) async fn join_reader_and_writer(
    tracker: Arc<RequestTracker>,
    reading: impl Future<Output = io::Result<()>>,
    writing: impl Future<Output = io::Result<()>>,
) -> io::Result<()> {
    let _cleanup = CancelAllOnDrop(tracker);
    match tokio::try_join!(reading, writing) {
        Err(error)
            if !matches!(
                error.kind(),
                ErrorKind::BrokenPipe | ErrorKind::ConnectionReset
            ) =>
        {
            Err(error)
        }
        _ => Ok(()),
    }
}

async fn flush_output(
    writer: &mut (impl AsyncWrite + Unpin),
    output: &mut Vec<u8>,
) -> io::Result<()> {
    if !output.is_empty() {
        writer.write_all(output).await?;
        writer.flush().await?;
        output.clear();
        output.shrink_to(MAX_RETAINED_CAPACITY);
    }
    Ok(())
}

/// Reads messages until the input ends. It writes inline responses and spawns deferred requests.
pub(super) async fn read_requests(
    connection: Connection,
    mut reader: impl AsyncRead + Unpin,
    writer: &Mutex<impl AsyncWrite + Unpin>,
) -> io::Result<()> {
    let limits = connection.server.get_settings().limits;
    let mut lines = LineReader::new(limits.max_message_size);
    let mut output = Vec::new();
    // A thread that is blocked in a read outlives a dropped `serve_stdio`, and must then stop.
    while lines.fill_buffer(&mut reader).await? && !connection.tracker.is_shutting_down() {
        // Holding the lock keeps a notification from preceding an earlier response, and stops
        // reading while the client does not accept output.
        let mut locked_writer = writer.lock().await;
        while let Some(line) = lines.take_line() {
            let previous_length = output.len();
            let work = match line {
                Line::Complete(message) => connection.process_message(message, &mut output),
                Line::TooLong(id) => {
                    connection.reject_message(RejectedMessage::too_large(id, &limits), &mut output);
                    None
                }
            };
            if output.len() > previous_length {
                output.push(b'\n');
            }
            if let Some(work) = work {
                let mut starting = pin!(connection.start_work(work));
                let running = match poll_once(starting.as_mut()) {
                    Some(running) => running,
                    None => {
                        // Permits are released as responses are written, which needs the lock.
                        flush_output(&mut *locked_writer, &mut output).await?;
                        drop(locked_writer);
                        let running = starting.await;
                        locked_writer = writer.lock().await;
                        running
                    }
                };
                complete_or_spawn(running, &connection, &mut output);
            }
            if output.len() >= FLUSH_THRESHOLD {
                flush_output(&mut *locked_writer, &mut output).await?;
            }
        }
        flush_output(&mut *locked_writer, &mut output).await?;
    }
    Ok(())
}

/// Polls `running` once, so that an async handler that never waits costs no task.
fn complete_or_spawn(mut running: RunningWork, connection: &Connection, output: &mut Vec<u8>) {
    let completed = match poll_once(running.as_mut()) {
        Some(None) => return,
        Some(Some(completed)) if !completed.must_use_outbox => {
            output.extend_from_slice(&completed.response);
            output.push(b'\n');
            return;
        }
        polled => polled.flatten(),
    };
    let outbox = connection.outbox.clone();
    let tracker = connection.tracker.clone();
    let reserve_bytes = move |mut completed: CompletedWork| {
        let response = std::mem::take(&mut completed.response);
        (
            OutgoingMessage::with_backpressure(response, &tracker),
            completed,
        )
    };
    // A completed response counts toward backpressure now, not when its task first runs.
    let reserved = completed.map(&reserve_bytes);
    spawn_task(Box::pin(async move {
        let reserved = match reserved {
            None => running.await.map(reserve_bytes),
            reserved => reserved,
        };
        if let Some((message, _permit)) = reserved {
            // If the client has disconnected, `write_queued_messages` reports it.
            let _ = outbox.send(message).await;
        }
    }));
}

/// Writes `first_message`, and then what deferred requests and subscriptions queue.
pub(super) async fn write_queued_messages(
    mut first_message: Option<OutgoingMessage>,
    mut receiver: mpsc::Receiver<OutgoingMessage>,
    writer: &Mutex<impl AsyncWrite + Unpin>,
) -> io::Result<()> {
    while let Some(message) = match first_message.take() {
        None => receiver.recv().await,
        message => message,
    } {
        let mut locked_writer = writer.lock().await;
        let mut output = message.into_bytes();
        output.push(b'\n');
        for _ in 1..OUTBOX_CAPACITY {
            if output.len() >= FLUSH_THRESHOLD {
                break;
            }
            let Ok(message) = receiver.try_recv() else {
                break;
            };
            output.extend_from_slice(&message.into_bytes());
            output.push(b'\n');
        }
        flush_output(&mut *locked_writer, &mut output).await?;
    }
    Ok(())
}
