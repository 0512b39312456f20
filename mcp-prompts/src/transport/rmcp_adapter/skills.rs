//! Routes requests for a skill, and for its files and directories, by URI.

use rmcp::ServerHandler;
use serde::de::DeserializeOwned;

use super::request::RmcpParams;
use super::result::convert_result;
use super::routing::is_resource_not_found;
use super::{Result, RmcpContext, WithPrompts, is_unimplemented};
use crate::protocol::Method;

impl<H: ServerHandler> WithPrompts<H> {
    /// Whether `uri` is inside a native skill that the caller may see, or contains one.
    pub(super) fn is_native_skill_uri(
        &self,
        uri: &str,
        method: &Method,
        params: &impl RmcpParams,
        context: &RmcpContext,
    ) -> Result<bool> {
        let snapshot = self.server.get_snapshot();
        let catalog = snapshot.get_skills();
        Ok(catalog.contains_uri(uri, None)
            && self.check_visibility(method, params, context, |cx| {
                catalog.contains_uri(uri, Some(cx))
            })?)
    }

    /// Answers `skills/get` or `resources/directory/read`. As for resources, the native server takes
    /// precedence, and `call_wrapped` runs only if it does not have the URI.
    pub(super) async fn route_skill_request<
        T: DeserializeOwned + Send,
        F: Future<Output = Result<T>>,
    >(
        &self,
        method: Method,
        params: &impl RmcpParams,
        context: &RmcpContext,
        call_wrapped: impl FnOnce() -> F,
    ) -> Result<T> {
        if !self.server.get_settings().server_info.has_skills {
            return call_wrapped().await;
        }
        let native_error = match self
            .relay_request(method, params, context, convert_result)
            .await
        {
            Err(error) if is_resource_not_found(&error) => error,
            result => return result,
        };
        let result = call_wrapped().await;
        if is_unimplemented(&result) {
            return Err(native_error);
        }
        result
    }
}
