//! Tests of the runtime through its public API and a real process. CI also runs them without the
//! optional features, so a test that needs a feature has a `cfg` attribute.

mod arguments;
mod backpressure;
mod changes;
mod completion;
mod computed_defaults;
mod content;
#[cfg(feature = "ask")]
mod elicitation;
mod hosts;
mod limits;
mod malformed;
#[cfg(target_os = "linux")]
mod memory;
mod policy;
mod process;
mod protocol;
mod resources;
mod setup;
mod slow_handlers;
mod support;
mod tracing;
mod wire_format;
