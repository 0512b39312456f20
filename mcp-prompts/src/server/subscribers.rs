//! The callers that listen for `list_changed`, so that a notification can be sent to some of them.

use std::sync::{Arc, Mutex, Weak};

use tokio::sync::Notify;

use crate::protocol::Caller;
use crate::sync::lock_mutex;

pub(crate) struct Subscriber {
    caller: Option<Caller>,
    /// Stores one permit, so notifications that are not yet sent are merged.
    pub notify: Notify,
}

#[derive(Default)]
pub(crate) struct SubscriberList(Mutex<Vec<Weak<Subscriber>>>);

impl SubscriberList {
    /// The subscriber is removed when the result is dropped.
    pub fn add_subscriber(&self, caller: Option<Caller>) -> Arc<Subscriber> {
        let subscriber = Arc::new(Subscriber {
            caller,
            notify: Notify::new(),
        });
        let mut subscribers = lock_mutex(&self.0);
        // Prune only when the vector is full, and then leave it half empty: amortized constant time.
        if subscribers.len() == subscribers.capacity() {
            subscribers.retain(|subscriber| subscriber.strong_count() > 0);
            let live_count = subscribers.len();
            subscribers.reserve(live_count);
        }
        subscribers.push(Arc::downgrade(&subscriber));
        subscriber
    }

    pub(super) fn notify_subscribers(&self, is_selected: &dyn Fn(Option<&Caller>) -> bool) {
        // `is_selected` is user code, so it runs without the lock.
        let subscribers = Vec::from_iter(lock_mutex(&self.0).iter().filter_map(Weak::upgrade));
        for subscriber in subscribers {
            if is_selected(subscriber.caller.as_ref()) {
                subscriber.notify.notify_one();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dropped_subscribers_do_not_accumulate() {
        let list = SubscriberList::default();
        let _live = list.add_subscriber(None);
        (0..1000).for_each(|_| drop(list.add_subscriber(None)));
        assert!(lock_mutex(&list.0).len() <= 8);
    }
}
