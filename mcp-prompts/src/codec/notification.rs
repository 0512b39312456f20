//! Encodes the notifications that the server sends.

use super::ListKind;
use super::response::SUBSCRIPTION_ID_KEY;
use super::writer::{ObjectWriter, encode_object};
use crate::protocol::{RequestId, Revision, SubscriptionFilter};

pub(crate) fn encode_notification(
    method: &'static str,
    subscription_id: Option<&RequestId>,
    write_params: impl FnOnce(&mut ObjectWriter<'_>),
) -> Vec<u8> {
    encode_object(|json| {
        json.write_constant("jsonrpc", "2.0");
        json.write_constant("method", method);
        json.write_object("params", |json| {
            if let Some(id) = subscription_id {
                json.write_object("_meta", |json| json.write_id(SUBSCRIPTION_ID_KEY, id));
            }
            write_params(json);
        });
    })
}

pub(crate) fn encode_acknowledgement(
    subscription_id: &RequestId,
    filter: SubscriptionFilter,
) -> Vec<u8> {
    let method = "notifications/subscriptions/acknowledged";
    encode_notification(method, Some(subscription_id), |json| {
        json.write_object("notifications", |json| {
            if filter.prompts {
                json.write_value("promptsListChanged", &true);
            }
            if filter.tools {
                json.write_value("toolsListChanged", &true);
            }
            if filter.resources {
                json.write_value("resourcesListChanged", &true);
            }
        });
    })
}

pub(crate) fn encode_list_changed(kind: ListKind, subscription_id: Option<&RequestId>) -> Vec<u8> {
    let method = match kind {
        ListKind::Prompts => "notifications/prompts/list_changed",
        ListKind::Tools => "notifications/tools/list_changed",
        ListKind::Resources | ListKind::Templates | ListKind::Skills => {
            "notifications/resources/list_changed"
        }
    };
    encode_notification(method, subscription_id, |_| {})
}

pub(crate) fn encode_progress(
    token: &RequestId,
    progress: f64,
    total: Option<f64>,
    message: &str,
    revision: Revision,
) -> Vec<u8> {
    encode_notification("notifications/progress", None, |json| {
        json.write_id("progressToken", token);
        json.write_value("progress", &progress);
        if let Some(total) = total.filter(|total| total.is_finite()) {
            json.write_value("total", &total);
        }
        if !message.is_empty() && revision.supports_progress_message() {
            json.write_string("message", message);
        }
    })
}
