//! What generated code calls: converts the arguments of a request to the typed parameters of a
//! function, and its return value to a result.
//!
//! A generated function takes its parameters from [`Parameters`] one by one. `ServerBuilder::build`
//! runs it once without a request, which records what each parameter needs and stops before the
//! user's code. The resolved type therefore decides what is listed, and type aliases work.

mod choices;
mod context;
mod extract;
mod item_probe;
mod latency;
pub(crate) mod output;
mod parameters;
mod shared_arguments;
mod signature;
mod slot;
mod state;

pub use choices::format_choices;
pub use context::Context;
pub(crate) use context::RequestContext;
pub(crate) use latency::LatencyMonitor;
pub(crate) use output::HandlerFn;
pub use output::{BoxFuture, ExecutionMode, HandlerOutput, IntoHandlerResult};
pub use parameters::Parameters;
pub(crate) use parameters::{
    Receiver, compute_defaults, describe_signature, invoke_function, validate_arguments,
};
pub use shared_arguments::Arguments;
pub(crate) use signature::Requirements;
pub use state::State;
pub(crate) use state::States;
