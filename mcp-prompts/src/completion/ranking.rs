//! Filters and orders completion candidates.

use std::fmt::{Display, Write};

use super::matching::{MatchQuality, MatchRank, Matcher};
use crate::argument::{Argument, Kind, split_at_commas};

/// The protocol's limit on the number of values in a completion result.
const MAX_VALUES: usize = 100;
/// The maximum length in bytes of a list's preceding items, which every value repeats.
const MAX_LIST_PREFIX_LENGTH: usize = 4096;

/// The suggestions for a partly typed argument. See [`Server::complete`](crate::Server::complete).
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[non_exhaustive]
pub struct Completion {
    /// At most 100 values, with the best match first.
    pub values: Vec<String>,
    /// The total number of matches.
    pub total: usize,
}

impl Completion {
    /// Returns whether there are more matches than `values` holds.
    pub fn has_more(&self) -> bool {
        self.total > self.values.len()
    }
}

/// Keeps the best [`MAX_VALUES`] of any number of candidates. Ties keep their input order.
pub struct Ranking<'a> {
    /// The preceding items of a list, including the last comma.
    list_prefix: &'a str,
    argument: &'a Argument,
    /// Matches against the item that is being completed.
    matcher: Matcher,
    /// The argument's default, if it was put first in `best_matches`.
    default: Option<&'a str>,
    best_matches: Vec<(MatchRank, String)>,
    match_count: usize,
}

/// Returns the suffix of `partial_value` that is being completed.
pub(super) fn get_last_item<'a>(argument: &Argument, partial_value: &'a str) -> &'a str {
    match partial_value.rsplit_once(',') {
        Some((_, last_item)) if argument.is_list => last_item.trim_start(),
        _ => partial_value.trim_start(),
    }
}

impl<'a> Ranking<'a> {
    pub(crate) fn new(argument: &'a Argument, partial_value: &'a str) -> Self {
        let last_item = get_last_item(argument, partial_value);
        let list_prefix = if argument.is_list {
            &partial_value[..partial_value.len() - last_item.len()]
        } else {
            ""
        };
        let default = argument.shown_default.as_deref();
        let default = default.filter(|text| partial_value.is_empty() && !text.is_empty());
        let best_matches =
            Vec::from_iter(default.map(|text| (MatchQuality::Exact.into(), text.into())));
        Self {
            list_prefix,
            argument,
            matcher: Matcher::new(last_item.trim_end()),
            default,
            match_count: best_matches.len(),
            best_matches,
        }
    }

    /// Returns the best matches among `candidates`.
    pub(crate) fn rank_candidates(
        mut self,
        candidates: impl IntoIterator<Item: Display>,
    ) -> Completion {
        if self.list_prefix.len() > MAX_LIST_PREFIX_LENGTH {
            return Completion::default();
        }
        let mut text = String::new();
        for candidate in candidates {
            text.clear();
            if write!(text, "{candidate}").is_ok() {
                self.add_candidate(&text);
            }
        }
        let values = self.best_matches.into_iter().map(|(_, value)| value);
        Completion {
            values: values.collect(),
            total: self.match_count,
        }
    }

    fn add_candidate(&mut self, candidate: &str) {
        let Some(rank) = self.match_candidate(candidate) else {
            return;
        };
        let is_in_list = || split_at_commas(self.list_prefix).any(|item| item == candidate);
        if self.default == Some(candidate) || !self.list_prefix.is_empty() && is_in_list() {
            return;
        }
        self.match_count += 1;
        let index = self
            .best_matches
            .partition_point(|(existing, _)| *existing <= rank);
        if index < MAX_VALUES {
            let value = self.format_value(candidate);
            self.best_matches.truncate(MAX_VALUES - 1);
            self.best_matches.insert(index, (rank, value));
        }
    }

    /// Returns the best match of `candidate` and its aliases.
    fn match_candidate(&mut self, candidate: &str) -> Option<MatchRank> {
        let argument = self.argument;
        if !argument.filters_completions {
            // Equal ranks preserve the completer's order.
            return Some(MatchQuality::Prefix.into());
        }
        let name_rank = self.matcher.match_text(candidate);
        let Kind::Choice(names, aliases) = &argument.kind else {
            return name_rank;
        };
        aliases
            .iter()
            .filter(|(_, index)| names[*index] == candidate)
            .filter_map(|(alias, _)| self.matcher.match_text(alias))
            .chain(name_rank)
            .min()
    }

    /// Returns the whole value of the argument with `candidate` as its last item. A list uses JSON
    /// syntax if the comma-separated syntax would not parse back to `candidate`.
    fn format_value(&self, candidate: &str) -> String {
        if self.argument.is_list && (candidate.contains(',') || candidate.starts_with('[')) {
            let items = split_at_commas(self.list_prefix).chain([candidate]);
            return serde_json::Value::from_iter(items).to_string();
        }
        [self.list_prefix, candidate].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rank_values(argument: &Argument, partial_value: &str, candidates: &[&str]) -> Vec<String> {
        let ranking = Ranking::new(argument, partial_value);
        ranking.rank_candidates(candidates).values
    }

    #[test]
    fn matches_are_ordered_by_quality_and_then_by_input_order() {
        let candidates = ["a_x_b", "cab", "ba", "ABD", "abc", "Ab"];
        assert_eq!(
            rank_values(&Argument::new("a"), " ab ", &candidates),
            ["Ab", "ABD", "abc", "cab", "a_x_b"]
        );
    }

    #[test]
    fn default_comes_first_only_while_the_value_is_empty() {
        let argument = Argument::new("a").default("xb");
        assert_eq!(rank_values(&argument, "", &["xa", "xb"]), ["xb", "xa"]);
        assert_eq!(rank_values(&argument, "x", &["xa", "xb"]), ["xa", "xb"]);
    }

    #[test]
    fn list_keeps_its_prefix_and_omits_items_that_it_has() {
        let argument = Argument::new("a").list();
        assert_eq!(
            rank_values(&argument, "a, ", &["a", "b", "c,d"]),
            ["a, b", r#"["a","c,d"]"#]
        );
        let long_list = "a,".repeat(MAX_LIST_PREFIX_LENGTH);
        assert!(rank_values(&argument, &long_list, &["b"]).is_empty());
    }

    #[test]
    fn late_better_match_displaces_the_worst_of_a_full_result() {
        let argument = Argument::new("a");
        let candidates = (0..150).map(|index| format!("x{index}"));
        let completion =
            Ranking::new(&argument, "x").rank_candidates(candidates.chain(["x".into()]));
        assert_eq!(completion.total, 151);
        assert_eq!(completion.values.len(), MAX_VALUES);
        assert_eq!(completion.values[0], "x");
        assert_eq!(completion.values[MAX_VALUES - 1], "x98");
    }
}
