//! Serves the adapter on stdio, with the stream redirection of `Server::serve_stdio`.

use std::io::{self, ErrorKind};

use rmcp::service::{QuitReason, ServerInitializeError};
use rmcp::{ServerHandler, ServiceExt};
use tokio::io::{
    AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, DuplexStream, copy_buf, duplex,
};

use super::WithPrompts;
use crate::codec::escape_line_separators;
use crate::transport::standard_streams::{
    BlockingStream, DEFAULT_PIPE_CAPACITY, print_terminal_hint, redirect_standard_streams,
    run_on_thread,
};

impl<H: ServerHandler> WithPrompts<H> {
    /// Serves the host that started this process, until stdin ends or the host closes stdout. See
    /// [`Server::wrap_rmcp`](crate::Server::wrap_rmcp) for an example.
    ///
    /// Prefer it to `rmcp::transport::stdio()`, where a `println!` corrupts the protocol stream. On
    /// Unix, while this function runs, the output of the program and of its child processes goes to
    /// stderr, and their stdin is empty.
    ///
    /// # Errors
    /// If `rmcp` rejects the first message, or if I/O fails for a reason other than a disconnect.
    pub async fn serve_stdio(self) -> io::Result<()> {
        print_terminal_hint(&self.wrapped.get_info().server_info.name)?;
        let (stdin, stdout, _guard) = redirect_standard_streams()?;
        // `rmcp` needs non-blocking streams, so two threads copy to and from in-memory pipes.
        let (input_writer, input_reader) = duplex(DEFAULT_PIPE_CAPACITY);
        let (output_writer, output_reader) = duplex(DEFAULT_PIPE_CAPACITY);
        let copy_input = copy_input(BlockingStream::new(stdin), input_writer);
        let copy_input = run_on_thread("mcp-stdin", Box::pin(copy_input));
        let copy_output = copy_output(output_reader, BlockingStream::new(stdout));
        let copy_output = run_on_thread("mcp-stdout", Box::pin(copy_output));
        let serve_and_flush = async {
            let run_service = async { Ok(self.run_service(input_reader, output_writer).await) };
            // An error of the service must not prevent the output of its last message.
            tokio::try_join!(run_service, copy_output)?.0
        };
        // The service can end while stdin is open, so only an error of `copy_input` is awaited.
        let result = tokio::select! {
            result = serve_and_flush => result,
            Err(error) = async { ignore_disconnect(copy_input.await) } => Err(error),
        };
        ignore_disconnect(result)
    }

    async fn run_service(self, input: DuplexStream, output: DuplexStream) -> io::Result<()> {
        let service = match self.serve((input, output)).await {
            Ok(service) => service,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(error) => return Err(io::Error::other(error)),
        };
        match service.waiting().await {
            Ok(QuitReason::JoinError(error)) | Err(error) => Err(io::Error::other(error)),
            Ok(_) => Ok(()),
        }
    }
}

/// Copies until `reader` ends or either side disconnects, then drops both.
async fn copy_input(reader: impl AsyncRead + Unpin, mut writer: DuplexStream) -> io::Result<()> {
    // `tokio::io::copy` reads ahead while `writer` is full. With a blocking `reader`, that would
    // delay buffered data until more input arrives.
    let mut reader = BufReader::with_capacity(DEFAULT_PIPE_CAPACITY, reader);
    copy_buf(&mut reader, &mut writer).await.map(drop)
}

/// Like [`copy_input`], and escapes the line separators, which `rmcp` writes unescaped.
async fn copy_output(
    mut reader: DuplexStream,
    mut writer: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut buffer = Vec::with_capacity(DEFAULT_PIPE_CAPACITY);
    while reader.read_buf(&mut buffer).await? > 0 {
        // The bytes of a character that the read has split remain for the next iteration.
        let validation = str::from_utf8(&buffer);
        let complete_length = validation.map_or_else(|error| error.valid_up_to(), str::len);
        let remainder = buffer.split_off(complete_length);
        escape_line_separators(&mut buffer, 0);
        writer.write_all(&buffer).await?;
        writer.flush().await?;
        buffer.clear();
        buffer.extend(remainder);
    }
    Ok(())
}

fn ignore_disconnect(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| match error.kind() {
        ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => Ok(()),
        _ => Err(error),
    })
}
