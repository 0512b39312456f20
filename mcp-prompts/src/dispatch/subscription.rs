//! `subscriptions/listen`, and the `list_changed` notifications of all protocol versions.

use std::sync::{Arc, Weak};

use tokio::sync::watch;

use super::{Dispatcher, require_task};
use crate::codec::{self, ListKind, Response};
use crate::error::{Error, Result};
use crate::processor::{MessageSender, RequestTracker};
use crate::protocol::{Caller, ListenParams, RequestId, RpcError, SubscriptionFilter};
use crate::server::{Server, Snapshot, Subscriber};
use crate::skills::SkillCatalog;

/// Observes the changes to the prompts since its creation. Changes that occur faster than they can
/// be sent are merged into one notification.
pub(crate) struct ListChangeWatcher {
    snapshots: watch::Receiver<Arc<Snapshot>>,
    /// Receives the notifications of `Server::notify_list_changed`.
    subscriber: Arc<Subscriber>,
    filter: SubscriptionFilter,
    /// The files of skills are the only resources that can change.
    skills_version: Weak<SkillCatalog>,
}

impl ListChangeWatcher {
    fn new(server: &Server, caller: Option<Caller>, mut filter: SubscriptionFilter) -> Self {
        filter.tools &= server.get_settings().server_info.offers_tools();
        filter.resources &= server.get_settings().server_info.has_skills;
        let snapshots = server.get_registry().subscribe_to_changes();
        let skills_version = snapshots.borrow().get_skills_version();
        Self {
            snapshots,
            skills_version,
            subscriber: server.get_subscribers().add_subscriber(caller),
            filter,
        }
    }

    /// For a client of a handshake version, which receives the notifications without subscribing.
    pub fn for_all_lists(server: &Server, caller: Option<Caller>) -> Self {
        Self::new(
            server,
            caller,
            SubscriptionFilter {
                prompts: true,
                tools: true,
                resources: true,
            },
        )
    }

    /// For a watcher that had to be created before its caller was known.
    #[cfg(feature = "rmcp")]
    pub fn with_caller(self, server: &Server, caller: Option<Caller>) -> Self {
        Self {
            subscriber: server.get_subscribers().add_subscriber(caller),
            ..self
        }
    }

    /// Sends notifications until the client disconnects or `tracker` shuts down.
    pub async fn send_list_changed(
        mut self,
        sender: &MessageSender,
        tracker: &RequestTracker,
        subscription_id: Option<&RequestId>,
    ) {
        loop {
            tokio::select! {
                biased;
                Ok(()) = self.snapshots.changed() => {}
                () = self.subscriber.notify.notified() => {}
                () = tracker.wait_for_shutdown() => return,
            }
            let skills_version = self.snapshots.borrow().get_skills_version();
            let has_new_skills = !skills_version.ptr_eq(&self.skills_version);
            self.skills_version = skills_version;
            let lists = [
                (ListKind::Prompts, self.filter.prompts),
                (ListKind::Tools, self.filter.tools),
                (ListKind::Resources, self.filter.resources && has_new_skills),
            ];
            for (kind, is_subscribed) in lists {
                if is_subscribed
                    && !sender
                        .send_message(codec::encode_list_changed(kind, subscription_id))
                        .await
                {
                    return;
                }
            }
        }
    }
}

impl Dispatcher<'_> {
    pub(super) async fn serve_subscription(
        &self,
        params: &ListenParams,
    ) -> Result<Response<'static>> {
        let handle = require_task(self.get_context()).await;
        if !handle.sender.can_send() {
            let message = "subscriptions/listen needs a client that accepts a stream";
            return Err(Error::from_rpc_error(RpcError::invalid_request(message)));
        }
        let _permit = handle
            .tracker
            .acquire_subscription(handle.message_size)
            .map_err(Error::from_rpc_error)?;
        let id = &self.request_context.request.id;
        let caller = self.get_context().caller().cloned();
        let watcher = ListChangeWatcher::new(self.request_context.server, caller, params.filter);
        if handle
            .sender
            .send_message(codec::encode_acknowledgement(id, watcher.filter))
            .await
        {
            // From here the request counts toward `max_subscriptions`, not `max_in_flight`.
            handle.replace_permit(None);
            watcher
                .send_list_changed(&handle.sender, &handle.tracker, Some(id))
                .await;
        }
        Ok(Response::SubscriptionEnded)
    }
}
