//! Dispatches calls from Rust code, without JSON.

use std::sync::{Arc, OnceLock};

use super::{Dispatcher, OwnedRequest, create_span};
use crate::argument::RawArgument;
use crate::codec::Response;
use crate::completion::Completion;
use crate::content::Reply;
use crate::definition::Info;
use crate::handler::RequestContext;
use crate::processor::{RequestHandle, RequestTracker};
use crate::protocol::{
    CompleteParams, InvokeParams, ListParams, Params, Peer, Request, Revision, RpcError,
};
use crate::server::Server;

/// Calls `server` as `peer`, on the latest protocol version.
pub(crate) struct DirectCaller<'a> {
    server: &'a Server,
    peer: Peer,
}

fn convert_arguments<'a>(arguments: &[(&'a str, &'a str)]) -> Vec<RawArgument<'a>> {
    arguments
        .iter()
        .map(|(name, value)| RawArgument::new(*name, *value))
        .collect()
}

impl<'a> DirectCaller<'a> {
    pub fn new(server: &'a Server, peer: Peer) -> Self {
        Self { server, peer }
    }

    pub fn list_static_prompts(self) -> Vec<Info> {
        let request = Request::new(Params::ListPrompts(ListParams::default()));
        let snapshot = self.server.get_snapshot();
        let request_context =
            RequestContext::new(self.server, &self.peer, &request, Revision::LATEST, None);
        Dispatcher::new(request_context, &snapshot)
            .list_visible_prompts()
            .cloned()
            .collect()
    }

    /// Also returns the prompts of providers.
    pub async fn list_all_prompts(self) -> Result<Vec<Info>, RpcError> {
        let request = Request::new(Params::ListPrompts(ListParams::default()));
        let handle = self.create_handle();
        let dispatcher = Dispatcher {
            request_context: RequestContext::new(
                self.server,
                &self.peer,
                &request,
                Revision::LATEST,
                Some(&handle),
            ),
            snapshot: &self.server.get_snapshot(),
            merged_snapshot: Some(&OnceLock::new()),
        };
        let loaded = dispatcher.load_provided_prompts().await;
        loaded.map_err(|error| dispatcher.convert_cause(error.into_cause()))?;
        Ok(dispatcher.list_visible_prompts().cloned().collect())
    }

    fn create_handle(&self) -> Arc<RequestHandle> {
        let tracker = RequestTracker::new_shared(self.server.get_settings());
        RequestHandle::new(tracker, 0, None)
    }

    pub async fn get_prompt(
        self,
        name: &str,
        arguments: &[(&str, &str)],
    ) -> Result<Reply, RpcError> {
        let params = Params::GetPrompt(InvokeParams {
            name: Some(name.into()),
            arguments: convert_arguments(arguments),
            ..InvokeParams::default()
        });
        self.call_method(params, |response| match response {
            Response::Prompt {
                mut reply,
                default_description,
            } => {
                reply.description = reply.description.or(default_description.map(Into::into));
                Some(reply)
            }
            _ => None,
        })
        .await
    }

    pub async fn complete_argument(
        self,
        name: &str,
        argument: &str,
        partial_value: &str,
        other_arguments: &[(&str, &str)],
    ) -> Result<Completion, RpcError> {
        let mut params = CompleteParams::default();
        params.reference.name = Some(name.into());
        params.argument.name = Some(argument.into());
        params.argument.partial_value = Some(partial_value.into());
        params.context.arguments = convert_arguments(other_arguments);
        self.call_method(Params::Complete(params), |response| match response {
            Response::Completion(completion) => Some(completion),
            _ => None,
        })
        .await
    }

    async fn call_method<T>(
        self,
        params: Params<'_>,
        extract_result: fn(Response<'_>) -> Option<T>,
    ) -> Result<T, RpcError> {
        let request = Request::new(params).into_owned();
        let handle = self.create_handle();
        let owned = OwnedRequest {
            span: create_span(&request, &self.peer, Revision::LATEST),
            server: self.server.clone(),
            snapshot: self.server.get_snapshot(),
            peer: self.peer,
            request,
            revision: Revision::LATEST,
        };
        let result = owned
            .run_to_completion(&handle, |result| result.map(extract_result).transpose())
            .await;
        result
            .flatten()
            .expect("a direct call cannot be cancelled, and has one type of result")
    }
}
