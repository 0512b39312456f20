//! Replaces `skills.rs` without the feature `skills`.

use super::{Dispatcher, create_method_not_found};
use crate::codec::Response;
use crate::error::Result;
use crate::protocol::ListParams;

impl<'a> Dispatcher<'a> {
    pub(super) fn answer_skill_request(&self) -> Result<Response<'a>> {
        Err(create_method_not_found(
            &self.request_context.request.params,
        ))
    }

    pub(super) fn list_resources_with_skills(
        &self,
        _params: &ListParams<'_>,
    ) -> Option<Result<Response<'a>>> {
        None
    }

    pub(super) async fn read_skill_file(&self, _uri: &'a str) -> Result<Option<Response<'a>>> {
        Ok(None)
    }
}
