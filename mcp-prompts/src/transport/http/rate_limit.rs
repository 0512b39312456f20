//! A per-caller rate limiter that uses the generic cell rate algorithm (GCRA).

use std::collections::HashMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use http::StatusCode;
use http::header::RETRY_AFTER;

use super::response::Rejection;
use crate::sync::lock_mutex;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum RateLimitKey {
    Caller(String),
    Anonymous(Option<IpAddr>),
}

/// Allows `request_count` requests per `period`. Validation ensures that neither is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quota {
    pub request_count: u32,
    pub period: Duration,
}

impl Quota {
    /// Returns the theoretical arrival time after one more request, relative to `now`. The request
    /// conforms if the result is at most `period`.
    fn compute_backlog(self, arrival_time: Duration, now: Duration) -> Duration {
        let emission_interval = self.period / self.request_count;
        arrival_time
            .saturating_sub(now)
            .saturating_add(emission_interval)
    }
}

impl fmt::Display for Quota {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} requests per {:?}",
            self.request_count, self.period
        )
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct QuotaExceeded {
    quota: Quota,
    retry_after: Duration,
}

impl fmt::Display for QuotaExceeded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "The caller exceeded {} (`rate_limit`)",
            self.quota
        )
    }
}

impl From<QuotaExceeded> for Rejection {
    fn from(error: QuotaExceeded) -> Self {
        let seconds = error.retry_after.as_secs_f64().ceil();
        Self::new(StatusCode::TOO_MANY_REQUESTS, error.to_string())
            .add_header(RETRY_AFTER, &seconds.to_string())
    }
}

pub(super) struct RateLimiter {
    quotas: Vec<Quota>,
    start_time: Instant,
    /// Maps each key to its theoretical arrival time for each quota, relative to `start_time`. An
    /// entry whose times are all in the past is equivalent to no entry.
    arrival_times: Mutex<HashMap<RateLimitKey, Vec<Duration>>>,
}

impl RateLimiter {
    pub fn new(quotas: Vec<Quota>) -> Self {
        Self {
            quotas,
            start_time: Instant::now(),
            arrival_times: Mutex::default(),
        }
    }

    /// Counts one request of `key` against every quota, or against none if it exceeds one.
    pub fn try_acquire(&self, key: RateLimitKey) -> Result<(), QuotaExceeded> {
        self.try_acquire_at(key, self.start_time.elapsed())
    }

    fn try_acquire_at(&self, key: RateLimitKey, now: Duration) -> Result<(), QuotaExceeded> {
        let mut entries = lock_mutex(&self.arrival_times);
        // Evict expired entries before the map grows. Reserving as many slots as remain in use
        // keeps the amortized cost of the scan constant.
        if entries.len() == entries.capacity() {
            entries.retain(|_, times| times.iter().any(|time| *time > now));
            let entry_count = entries.len();
            entries.reserve(entry_count);
        }
        let times = entries
            .entry(key)
            .or_insert_with(|| vec![Duration::ZERO; self.quotas.len()]);
        let longest_delay = std::iter::zip(&self.quotas, &*times)
            .map(|(&quota, &time)| QuotaExceeded {
                quota,
                retry_after: quota
                    .compute_backlog(time, now)
                    .saturating_sub(quota.period),
            })
            .max_by_key(|error| error.retry_after);
        if let Some(error) = longest_delay.filter(|error| !error.retry_after.is_zero()) {
            return Err(error);
        }
        for (quota, time) in std::iter::zip(&self.quotas, times) {
            *time = now.saturating_add(quota.compute_backlog(*time, now));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each quota is a request count and a period in seconds.
    fn create_limiter(quotas: &[(u32, u64)]) -> RateLimiter {
        let quotas = quotas.iter().map(|&(request_count, seconds)| Quota {
            request_count,
            period: Duration::from_secs(seconds),
        });
        RateLimiter::new(quotas.collect())
    }

    /// Returns the retry delay in seconds if the request is rejected.
    fn send_request(limiter: &RateLimiter, caller: &str, second: u64) -> Result<(), u64> {
        limiter
            .try_acquire_at(
                RateLimitKey::Caller(caller.into()),
                Duration::from_secs(second),
            )
            .map_err(|error| error.retry_after.as_secs())
    }

    #[test]
    fn burst_is_followed_by_one_request_per_emission_interval() {
        let limiter = create_limiter(&[(2, 10)]);
        let results = [0, 0, 0, 4, 5, 5].map(|second| send_request(&limiter, "a", second));
        assert_eq!(results, [Ok(()), Ok(()), Err(5), Err(1), Ok(()), Err(5)]);
        assert_eq!(send_request(&limiter, "b", 5), Ok(()));
    }

    #[test]
    fn idle_time_does_not_increase_burst_size() {
        let limiter = create_limiter(&[(2, 10)]);
        let results = [0, 900, 900, 900].map(|second| send_request(&limiter, "a", second));
        assert_eq!(results, [Ok(()), Ok(()), Ok(()), Err(5)]);
    }

    #[test]
    fn all_quotas_apply_and_rejected_request_consumes_none() {
        let limiter = create_limiter(&[(2, 100), (1, 1)]);
        let results = [0, 0, 1, 1].map(|second| send_request(&limiter, "a", second));
        assert_eq!(results, [Ok(()), Err(1), Ok(()), Err(49)]);
    }

    #[test]
    fn expired_entries_are_evicted() {
        let limiter = create_limiter(&[(1, 1)]);
        for second in 0..1000 {
            send_request(&limiter, &second.to_string(), second).unwrap();
        }
        assert!(lock_mutex(&limiter.arrival_times).len() < 16);
    }
}
