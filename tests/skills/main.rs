//! Tests of the skills extension, through the public API and the real file system.

mod adapter;
mod methods;
mod reload;
mod support;
mod validation;
mod visibility;
