//! The `elicitation` module of a build without feature `ask`, in which nothing is ever elicited.

use std::time::Duration;

use crate::argument::RawArgument;
use crate::definition::PromptDefinition;
use crate::error::Result;
use crate::handler::Context;
use crate::protocol::{Peer, RequestId};

#[derive(Clone, Default)]
pub(crate) struct ElicitationSettings {
    pub elicits_missing_arguments: bool,
}

#[derive(Default)]
pub(crate) struct ElicitationState {}

impl ElicitationState {
    pub fn get_paused_duration(&self) -> Duration {
        Duration::ZERO
    }

    pub fn is_paused(&self) -> bool {
        false
    }
}

pub(crate) struct PendingElicitations;

impl PendingElicitations {
    pub fn new(_settings: &ElicitationSettings) -> Self {
        Self
    }

    pub fn deliver_response(&self, _peer: &Peer, _id: &RequestId, _result: Option<&str>) -> bool {
        false
    }
}

pub(crate) fn resume_round(_context: Context<'_>) -> Result<()> {
    Ok(())
}

pub(crate) fn take_input_required(_context: Context<'_>) -> Option<Result<Vec<u8>>> {
    None
}

pub(crate) async fn elicit_missing_arguments(
    _prompt: &PromptDefinition,
    _context: Context<'_>,
) -> Result<Option<Vec<RawArgument<'static>>>> {
    Ok(None)
}
