//! Exclusive, blocking access to the stdin and stdout of the process.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

pub(super) use platform::redirect_standard_streams;

use crate::handler::BoxFuture;

/// Inline handlers get the same stack size as on the main thread.
const STACK_SIZE: usize = 8 << 20;
pub(super) const DEFAULT_PIPE_CAPACITY: usize = 64 << 10;

/// Tells a user who started the server in a terminal why it appears to hang.
pub(super) fn print_terminal_hint(server_name: &str) -> io::Result<()> {
    if !io::stdin().is_terminal() {
        return Ok(());
    }
    writeln!(
        io::stderr(),
        "{server_name} is waiting for an MCP host to send JSON-RPC on stdin. Add it to a host, or \
         end it with Ctrl-C."
    )
}

/// Runs `task` on a new thread. Tokio's blocking pool is unsuitable, because the runtime's shutdown
/// would wait for a read that may never return.
pub(super) async fn run_on_thread(
    thread_name: &str,
    task: BoxFuture<'static, io::Result<()>>,
) -> io::Result<()> {
    let runtime = Handle::current();
    let (result_sender, result_receiver) = oneshot::channel();
    let subscriber = tracing::dispatcher::get_default(Clone::clone);
    let run_task = move || {
        // Propagate a subscriber that is the default only on the calling thread.
        let _default_guard = (!subscriber.is::<tracing::subscriber::NoSubscriber>())
            .then(|| tracing::dispatcher::set_default(&subscriber));
        let _ = result_sender.send(runtime.block_on(task));
    };
    std::thread::Builder::new()
        .name(thread_name.into())
        .stack_size(STACK_SIZE)
        .spawn(run_task)?;
    result_receiver
        .await
        .map_err(|_| io::Error::other(format!("the thread {thread_name} panicked")))?
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read,
    Write,
}

/// Platform-specific operations on a standard stream, with portable defaults.
pub(super) trait PlatformStream: Unpin {
    fn wait_until_ready(&self, _direction: Direction) {
        std::thread::yield_now();
    }

    fn grow_pipe_buffer(&self) {}
}

/// An async stream that blocks its thread instead of returning `Poll::Pending`. Use it only inside
/// [`run_on_thread`].
pub(super) struct BlockingStream<T> {
    stream: T,
    has_grown_pipe: bool,
}

impl<T: PlatformStream> BlockingStream<T> {
    pub fn new(stream: T) -> Self {
        Self {
            stream,
            has_grown_pipe: false,
        }
    }

    /// Also retries after `WouldBlock`, because the parent process may pass a non-blocking
    /// file descriptor.
    fn retry_operation<R>(
        &mut self,
        direction: Direction,
        mut operation: impl FnMut(&mut T) -> io::Result<R>,
    ) -> Poll<io::Result<R>> {
        loop {
            match operation(&mut self.stream) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.stream.wait_until_ready(direction);
                }
                result => return Poll::Ready(result),
            }
        }
    }

    /// Grows the pipe once a transfer fills it, because each full pipe costs a context switch in
    /// both processes.
    fn grow_pipe_for(&mut self, byte_count: usize) {
        if byte_count >= DEFAULT_PIPE_CAPACITY && !self.has_grown_pipe {
            self.has_grown_pipe = true;
            self.stream.grow_pipe_buffer();
        }
    }
}

impl<T: PlatformStream + Read> AsyncRead for BlockingStream<T> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.retry_operation(Direction::Read, |stream| {
            stream.read(buffer.initialize_unfilled())
        })
        .map_ok(|byte_count| {
            self.grow_pipe_for(byte_count);
            buffer.advance(byte_count);
        })
    }
}

impl<T: PlatformStream + Write> AsyncWrite for BlockingStream<T> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.grow_pipe_for(bytes.len());
        self.retry_operation(Direction::Write, |stream| stream.write(bytes))
    }

    fn poll_flush(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.retry_operation(Direction::Write, Write::flush)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}

#[cfg(unix)]
mod platform {
    use std::fs::File;
    use std::io::{self, Write};
    use std::os::fd::AsFd;
    use std::sync::Arc;

    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::stdio::{dup2_stdin, dup2_stdout};

    use super::{Direction, PlatformStream};

    impl PlatformStream for Arc<File> {
        fn wait_until_ready(&self, direction: Direction) {
            let flags = match direction {
                Direction::Read => PollFlags::IN,
                Direction::Write => PollFlags::OUT,
            };
            // The subsequent read or write reports any error.
            let _ = poll(&mut [PollFd::new(self, flags)], None);
        }

        #[cfg(target_os = "linux")]
        fn grow_pipe_buffer(&self) {
            // 1 MiB is the default of `fs.pipe-max-size`. Failure leaves the stream unchanged.
            let _ = rustix::pipe::fcntl_setpipe_size(self, 1 << 20);
        }
    }

    /// Restores the original stdin and stdout when dropped.
    pub struct RedirectionGuard {
        input: Arc<File>,
        output: Arc<File>,
    }

    impl Drop for RedirectionGuard {
        fn drop(&mut self) {
            // Flush first, so that a buffered partial line of stray output goes to stderr.
            let _ = io::stdout().flush();
            let _ = dup2_stdin(&self.input);
            let _ = dup2_stdout(&self.output);
        }
    }

    /// Returns private close-on-exec duplicates of stdin and stdout. Until the guard is dropped,
    /// descriptor 0 reads from `/dev/null` and descriptor 1 writes to stderr.
    pub fn redirect_standard_streams() -> io::Result<(Arc<File>, Arc<File>, RedirectionGuard)> {
        let input = Arc::new(File::from(io::stdin().as_fd().try_clone_to_owned()?));
        let output = Arc::new(File::from(io::stdout().as_fd().try_clone_to_owned()?));
        let guard = RedirectionGuard {
            input: input.clone(),
            output: output.clone(),
        };
        dup2_stdin(File::open("/dev/null")?)?;
        dup2_stdout(io::stderr())?;
        Ok((input, output, guard))
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io::{self, Stdin, Stdout};

    use super::PlatformStream;

    impl PlatformStream for Stdin {}
    impl PlatformStream for Stdout {}

    /// Returns the streams without redirecting them, which would need `unsafe` on this platform.
    pub fn redirect_standard_streams() -> io::Result<(Stdin, Stdout, ())> {
        Ok((io::stdin(), io::stdout(), ()))
    }
}
