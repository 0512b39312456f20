//! The four list methods, and their pagination.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::Dispatcher;
use crate::codec::{EncodedList, ListKind, ListedItem, Page, Response};
use crate::definition::Info;
use crate::error::{Error, Result};
use crate::hosts::Profile;
use crate::protocol::{ListParams, RpcError};
use crate::server::ListVariant;

/// A cursor contains the last key of its page, so it remains valid after a change or a restart and
/// on another replica.
const CURSOR_PREFIX: &str = "after ";

pub(super) fn get_sort_key(info: &Info) -> &str {
    info.uri.as_ref().unwrap_or(&info.name)
}

fn encode_cursor(last_key: &str) -> String {
    URL_SAFE_NO_PAD.encode([CURSOR_PREFIX, last_key].concat())
}

fn decode_cursor(cursor: &str) -> Option<String> {
    let text = String::from_utf8(URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
    text.strip_prefix(CURSOR_PREFIX).map(Into::into)
}

impl<'a> Dispatcher<'a> {
    pub(super) fn list_page(
        &self,
        kind: ListKind,
        params: &ListParams<'_>,
    ) -> Result<Response<'a>> {
        let page = match kind {
            ListKind::Tools if !self.get_settings().server_info.offers_tools() => {
                self.build_page(kind, params, &[], |info: &&Info| info)
            }
            ListKind::Tools => {
                let prompts = self
                    .get_prompts()
                    .list_prompts()
                    .iter()
                    .map(|prompt| &prompt.info);
                let items = Vec::from_iter(prompts.filter(|info| !info.disables_model_invocation));
                self.build_page(kind, params, &items, |info| info)
            }
            ListKind::Prompts => {
                self.build_page(kind, params, self.get_prompts().list_prompts(), |prompt| {
                    &prompt.info
                })
            }
            ListKind::Resources | ListKind::Templates => {
                let resources = self.request_context.server.list_resources().iter();
                let of_kind = resources.filter(|resource| {
                    resource.template.is_fixed() == (kind == ListKind::Resources)
                });
                let items = Vec::from_iter(of_kind.map(|resource| &resource.definition.info));
                self.build_page(kind, params, &items, |info| info)
            }
            ListKind::Skills => return self.answer_skill_request(),
        };
        page.map(Response::Page)
    }

    /// `items` is the whole list, sorted by key.
    fn build_page<T>(
        &self,
        kind: ListKind,
        params: &ListParams<'_>,
        items: &[T],
        get_info: fn(&T) -> &Info,
    ) -> Result<Page> {
        let cursor = params.cursor.as_deref();
        let (ranges, next_cursor) =
            self.select_page(cursor, items, |item| get_sort_key(get_info(item)), get_info)?;
        let profile = self
            .select_profile()
            .filter(|profile| kind == ListKind::Prompts && profile.adapts_listing());
        Ok(Page {
            kind,
            list: self.get_encoded_list(kind, profile, &mut items.iter().map(get_info)),
            ranges,
            next_cursor,
            cache: self.get_cache_hint(profile.is_some()),
        })
    }

    /// Returns the ranges of `items` on the page after `cursor`, and the cursor of the next page.
    /// `items` is sorted by `get_key`, and visibility rules receive the result of `get_info`.
    pub(super) fn select_page<T>(
        &self,
        cursor: Option<&str>,
        items: &[T],
        get_key: impl Fn(&T) -> &str,
        get_info: fn(&T) -> &Info,
    ) -> Result<(Vec<Range<usize>>, Option<String>)> {
        let start = match cursor {
            None | Some("") => 0,
            Some(cursor) => {
                let last_key = decode_cursor(cursor)
                    .ok_or_else(|| Error::from_rpc_error(RpcError::invalid_cursor()))?;
                items.partition_point(|item| get_key(item) <= &*last_key)
            }
        };
        let get_item = |index: usize| get_info(&items[index]);
        let (ranges, has_more) = self.select_visible_ranges(start..items.len(), &get_item);
        let last_range = ranges.last().filter(|_| has_more);
        let next_cursor = last_range.map(|range| encode_cursor(get_key(&items[range.end - 1])));
        Ok((ranges, next_cursor))
    }

    /// Returns the ranges of the visible `candidates` that fit on a page, and whether more follow.
    fn select_visible_ranges<'i>(
        &self,
        candidates: Range<usize>,
        get_item: &dyn Fn(usize) -> &'i Info,
    ) -> (Vec<Range<usize>>, bool) {
        let settings = self.get_settings();
        let mut ranges = Vec::<Range<usize>>::new();
        if settings.page_size.is_none() && !settings.restricts_visibility() {
            ranges.extend((!candidates.is_empty()).then_some(candidates));
            return (ranges, false);
        }
        let mut visible = candidates.filter(|index| self.is_visible(get_item(*index)));
        for index in visible
            .by_ref()
            .take(settings.page_size.unwrap_or(usize::MAX))
        {
            match ranges.last_mut() {
                Some(range) if range.end == index => range.end += 1,
                _ => ranges.push(index..index + 1),
            }
        }
        (ranges, visible.next().is_some())
    }

    /// Encodes `items` once per snapshot, protocol version and host profile.
    pub(super) fn get_encoded_list(
        &self,
        kind: ListKind,
        profile: Option<&Profile>,
        items: &mut dyn Iterator<Item = &Info>,
    ) -> Arc<EncodedList> {
        let revision = self.request_context.revision;
        let variant = ListVariant {
            kind,
            revision,
            host_name: profile.map(|profile| profile.host_name),
        };
        self.get_prompts().get_encoded_list(variant, || {
            let items = items.map(|info| ListedItem {
                info,
                name: match kind {
                    ListKind::Tools => self
                        .get_prompts()
                        .get_tool_names()
                        .get_tool_name(&info.name),
                    _ => &info.name,
                },
                arguments: match profile {
                    Some(profile) => Cow::Owned(profile.list_arguments(info)),
                    None => Cow::Borrowed(&info.arguments),
                },
            });
            EncodedList::new(kind, items, revision)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cursor_round_trips_and_rejects_other_text() {
        assert_eq!(
            decode_cursor(&encode_cursor("docs://é")).unwrap(),
            "docs://é"
        );
        assert_eq!(decode_cursor(&URL_SAFE_NO_PAD.encode("docs://a")), None);
        assert_eq!(decode_cursor("not base64"), None);
    }
}
