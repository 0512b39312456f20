//! Sends `list_changed`: unsolicited on handshake protocol versions, and by subscription on
//! stateless ones.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rmcp::model::{ServerNotification, SubscriptionFilter};
use rmcp::service::SubscriptionContext;
use rmcp::{Peer, RoleServer, ServerHandler};
use tokio::sync::{mpsc, watch};

use super::conversion::{convert_error, create_peer};
use super::{Result, RmcpContext, WithPrompts};
use crate::dispatch::ListChangeWatcher;
use crate::processor::{MessageSender, RequestTracker};
use crate::sync::lock_mutex;

/// `rmcp` has no future for a client's disconnect, and one handler can outlive its clients.
const DISCONNECT_POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The state of one clone of the handler. `rmcp` creates a clone for each client, so cloning
/// returns an empty state.
#[derive(Default)]
pub(super) struct NotificationState {
    /// Dropping this sender stops the tasks of `spawn_notification_task`.
    shutdown: watch::Sender<()>,
    /// `rmcp` acknowledges a subscription before it calls `listen`. This records the changes
    /// between the two steps.
    pending_changes: Mutex<Option<ListChangeWatcher>>,
}

impl Clone for NotificationState {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Passes a notification for each of `changes` to `send_notification`, until it is dropped.
async fn forward_changes<F: Future>(
    changes: ListChangeWatcher,
    tracker: Arc<RequestTracker>,
    send_notification: impl Fn(ServerNotification) -> F,
) {
    let (outbox, mut messages) = mpsc::channel(1);
    let sender = MessageSender::new(Some(outbox));
    let forward_messages = async {
        while let Some(message) = messages.recv().await {
            if let Ok(notification) = serde_json::from_slice(&message.into_bytes()) {
                send_notification(notification).await;
            }
        }
    };
    tokio::join!(
        changes.send_list_changed(&sender, &tracker, None),
        forward_messages
    );
}

async fn wait_for_disconnect(client: &Peer<RoleServer>) {
    while !client.is_transport_closed() {
        tokio::time::sleep(DISCONNECT_POLL_INTERVAL).await;
    }
}

impl<H: ServerHandler> WithPrompts<H> {
    /// Notifies the client of changes until it disconnects or this handler is dropped.
    pub(super) fn spawn_notification_task(&self, context: RmcpContext) {
        let changes = ListChangeWatcher::for_all_lists(&self.server, create_peer(&context).caller);
        let client = context.peer;
        let tracker = self.tracker.clone();
        let mut shutdown = self.notifications.shutdown.subscribe();
        tokio::spawn(async move {
            let send_notification = |notification| client.send_notification(notification);
            tokio::select! {
                () = forward_changes(changes, tracker, send_notification) => {}
                _ = shutdown.changed() => {}
                () = wait_for_disconnect(&client) => {}
            }
        });
    }

    /// Returns the part of `requested` that either server supports.
    pub(super) fn accept_subscription(&self, requested: &SubscriptionFilter) -> SubscriptionFilter {
        lock_mutex(&self.notifications.pending_changes)
            .get_or_insert_with(|| ListChangeWatcher::for_all_lists(&self.server, None));
        let mut supported = self
            .wrapped
            .accepted_subscription_filter(requested)
            .unwrap_or_default();
        supported.prompts_list_changed = Some(true);
        if self.server.get_settings().server_info.offers_tools() {
            supported.tools_list_changed = Some(true);
        }
        if self.server.get_settings().server_info.has_skills {
            supported.resources_list_changed = Some(true);
        }
        supported.intersection(requested)
    }

    pub(super) async fn serve_subscription(&self, context: SubscriptionContext) -> Result<()> {
        let changes = lock_mutex(&self.notifications.pending_changes)
            .take()
            .unwrap_or_else(|| ListChangeWatcher::for_all_lists(&self.server, None))
            .with_caller(&self.server, create_peer(context.request_context()).caller);
        let _permit = self
            .tracker
            .acquire_subscription(0)
            .map_err(convert_error)?;
        // The sink discards the notifications that the client did not subscribe to.
        let sink = context.sink().clone();
        let send_notification = |notification| sink.send(notification);
        tokio::select! {
            result = self.serve_wrapped_subscription(context) => result,
            () = forward_changes(changes, self.tracker.clone(), send_notification) => Ok(()),
        }
    }

    /// Calls the wrapped handler's `listen` only if it accepts part of the filter. Otherwise it may
    /// return immediately, which would also end the native notifications.
    async fn serve_wrapped_subscription(&self, context: SubscriptionContext) -> Result<()> {
        let is_subscribed = self
            .wrapped
            .accepted_subscription_filter(context.requested())
            .is_some_and(|filter| {
                filter.intersection(context.accepted()) != SubscriptionFilter::new()
            });
        if is_subscribed {
            return self.wrapped.listen(context).await;
        }
        context.cancelled().await;
        Ok(())
    }
}
