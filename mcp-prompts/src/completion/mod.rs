//! Completers, and the ranking of their candidates.

mod closure;
mod completer;
mod matching;
mod ranking;

pub use ranking::Completion;
pub(crate) use ranking::Ranking;
