//! Prometheus metrics of the requests for prompts.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use mcp_prompts::{Context, Reply, Result};
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

/// Tenants can create and delete any number of names over time. Further names share one label.
const MAX_PROMPT_LABELS: usize = 1000;

#[derive(Clone, Debug, Hash, PartialEq, Eq, EncodeLabelSet)]
struct Labels {
    prompt: String,
    outcome: &'static str,
}

pub struct Metrics {
    registry: Registry,
    durations: Family<Labels, Histogram>,
    prompt_labels: Mutex<HashSet<String>>,
}

impl Metrics {
    pub fn new() -> Self {
        let durations: Family<Labels, Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)));
        let mut registry = Registry::default();
        let help = "The duration of requests for prompts";
        registry.register_with_unit("prompt_duration", help, Unit::Seconds, durations.clone());
        Self {
            registry,
            durations,
            prompt_labels: Mutex::default(),
        }
    }

    /// Middleware that labels each request with its resolved prompt and its error kind. A round of
    /// elicitation has the outcome `input_required`, which is not a failure.
    pub async fn record_request(
        self: Arc<Self>,
        cx: Context<'_>,
        next: impl Future<Output = Result<Reply>>,
    ) -> Result<Reply> {
        let start_time = Instant::now();
        let result = next.await;
        // `cx.name()` is the client's text, so each misspelling would create a series.
        let prompt = cx.get_prompt_info().map_or("(unknown)", |info| &info.name);
        let labels = Labels {
            prompt: self.select_label(prompt).to_owned(),
            outcome: result
                .as_ref()
                .map_or_else(|error| error.get_kind().as_str(), |_| "ok"),
        };
        let duration = start_time.elapsed().as_secs_f64();
        self.durations.get_or_create(&labels).observe(duration);
        result
    }

    pub fn encode_text(&self) -> anyhow::Result<String> {
        let mut output = String::new();
        text::encode(&mut output, &self.registry)?;
        Ok(output)
    }

    fn select_label<'a>(&self, prompt: &'a str) -> &'a str {
        let mut labels = self.prompt_labels.lock().unwrap();
        if labels.len() < MAX_PROMPT_LABELS {
            labels.insert(prompt.to_owned());
        }
        if labels.contains(prompt) {
            prompt
        } else {
            "(other)"
        }
    }
}
