//! Converts a panic in user code to an error.

use std::any::Any;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::Poll;

use super::{Error, ErrorKind, Result};

pub(crate) fn convert_panic(payload: &(dyn Any + Send)) -> Error {
    let literal = payload.downcast_ref::<&str>().copied();
    let message = literal.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
    Error::from(format!("panicked: {}", message.unwrap_or("no message")))
        .with_kind(ErrorKind::Panic)
}

pub(crate) fn catch_panics<T>(
    mut work: impl Future<Output = Result<T>> + Unpin,
) -> impl Future<Output = Result<T>> {
    poll_fn(move |task| {
        let polled = catch_unwind(AssertUnwindSafe(|| Pin::new(&mut work).poll(task)));
        polled.unwrap_or_else(|payload| Poll::Ready(Err(convert_panic(&*payload))))
    })
}
