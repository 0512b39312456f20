//! Tests the `service` example: two replicas on loopback listeners that share one database.

mod editing;
mod isolation;
mod operations;
mod repositories;
mod support;

#[path = "../../examples/service/main.rs"]
#[allow(dead_code)]
mod example;
