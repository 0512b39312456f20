//! Runs minijinja's recursive compiler on a stack that is large enough.

use std::{panic, thread};

use minijinja::{Error, ErrorKind};

/// The deepest template that is compiled on the calling thread, which can have a 2 MiB stack.
const MAX_INLINE_DEPTH: usize = 48;
/// Enough for the deepest template that passes validation, in a debug build.
const STACK_SIZE: usize = 8 << 20;

/// Calls `compile`. `depth` is the `TagSummary::max_depth` of the templates that it compiles.
pub(crate) fn run_compiler(
    depth: usize,
    compile: impl FnOnce() -> Result<(), Error> + Send,
) -> Result<(), Error> {
    if depth <= MAX_INLINE_DEPTH {
        return compile();
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_SIZE);
        let handle = builder.spawn_scoped(scope, compile).map_err(|error| {
            let message = format!("cannot start a thread for the compiler: {error}");
            Error::new(ErrorKind::InvalidOperation, message)
        })?;
        handle
            .join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
