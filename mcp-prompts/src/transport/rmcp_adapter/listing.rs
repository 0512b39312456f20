//! Merges the wrapped and the native lists. Each merged page contains one page of each list, so a
//! host that requests only the first page receives entries of both.

use std::collections::HashSet;

use rmcp::ServerHandler;
use rmcp::model::{
    CacheScope, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListSkillsResult, ListToolsResult, PaginatedRequestParams, Prompt, Resource, ResourceTemplate,
    Skill, Tool,
};
use serde::de::DeserializeOwned;

use super::cursor::MergedCursor;
use super::result::convert_result;
use super::{Result, RmcpContext, WithPrompts, is_unimplemented};
use crate::protocol::Method;

/// Bounds the pagination of a wrapped handler whose cursors form a cycle.
const MAX_PAGE_COUNT: usize = 1000;

/// The fields that all list results have in common.
pub(super) struct PageFields<'a, Entry> {
    entries: &'a mut Vec<Entry>,
    next_cursor: &'a mut Option<String>,
    ttl_ms: &'a mut Option<u64>,
    cache_scope: &'a mut Option<CacheScope>,
}

/// One of the list result types of `rmcp`.
pub(super) trait ListPage: DeserializeOwned + Default {
    type Entry;
    const METHOD: Method;

    /// Returns the name or URI that identifies `entry`.
    fn get_key(entry: &Self::Entry) -> &str;

    fn get_fields(&mut self) -> PageFields<'_, Self::Entry>;

    async fn fetch_page(
        handler: &impl ServerHandler,
        params: Option<PaginatedRequestParams>,
        context: RmcpContext,
    ) -> Result<Self>;

    fn collect_keys(&mut self) -> HashSet<String> {
        let entries = self.get_fields().entries.iter();
        entries.map(|entry| Self::get_key(entry).into()).collect()
    }

    fn remove_entries(&mut self, keys: &HashSet<String>) {
        let entries = self.get_fields().entries;
        entries.retain(|entry| !keys.contains(Self::get_key(entry)));
    }
}

macro_rules! impl_list_page {
    ($(
        $method:ident, $function:ident: $page:ident { $entries:ident: $entry:ident by $key:ident }
    )*) => {$(
        impl ListPage for $page {
            type Entry = $entry;
            const METHOD: Method = Method::$method;

            fn get_key(entry: &$entry) -> &str {
                &entry.$key
            }

            fn get_fields(&mut self) -> PageFields<'_, $entry> {
                let Self { $entries: entries, next_cursor, ttl_ms, cache_scope, .. } = self;
                PageFields { entries, next_cursor, ttl_ms, cache_scope }
            }

            async fn fetch_page(
                handler: &impl ServerHandler,
                params: Option<PaginatedRequestParams>,
                context: RmcpContext,
            ) -> Result<Self> {
                handler.$function(params, context).await
            }
        }
    )*};
}

impl_list_page! {
    ListPrompts, list_prompts: ListPromptsResult { prompts: Prompt by name }
    ListTools, list_tools: ListToolsResult { tools: Tool by name }
    ListResources, list_resources: ListResourcesResult { resources: Resource by uri }
    ListSkills, list_skills: ListSkillsResult { skills: Skill by uri }
    ListTemplates, list_resource_templates: ListResourceTemplatesResult {
        resource_templates: ResourceTemplate by uri_template
    }
}

/// The names on all pages of a list of the wrapped handler.
pub(super) struct NameList {
    pub names: HashSet<String>,
    /// It is `false` if an error ended the pagination.
    pub is_complete: bool,
}

fn create_page_params(cursor: Option<String>) -> Option<PaginatedRequestParams> {
    Some(PaginatedRequestParams::default().with_cursor(cursor))
}

impl<H: ServerHandler> WithPrompts<H> {
    pub(super) async fn list_merged_page<P: ListPage>(
        &self,
        params: Option<PaginatedRequestParams>,
        context: RmcpContext,
    ) -> Result<P> {
        let server_info = &self.server.get_settings().server_info;
        let has_native_list = match P::METHOD {
            Method::ListPrompts => true,
            Method::ListTools => server_info.offers_tools(),
            Method::ListSkills => server_info.has_skills,
            _ => server_info.has_resources,
        };
        if !has_native_list {
            return P::fetch_page(&self.wrapped, params, context).await;
        }
        let token = params
            .and_then(|params| params.cursor)
            .filter(|token| !token.is_empty());
        let is_first_page = token.is_none();
        let cursor = match token {
            Some(token) => MergedCursor::decode_token(&token)?,
            None => MergedCursor::default(),
        };

        let mut wrapped_page = None;
        if is_first_page || cursor.wrapped.is_some() {
            let params = create_page_params(cursor.wrapped);
            let result = P::fetch_page(&self.wrapped, params, context.clone()).await;
            if !is_unimplemented(&result) {
                wrapped_page = Some(result?);
            }
        }
        let cache_key = self.wrapped_names.create_key(&P::METHOD, &context);
        self.wrapped_names.invalidate_names(cache_key);
        let mut native_page = None;
        if is_first_page || cursor.native.is_some() {
            let params = create_page_params(cursor.native);
            let mut page = self
                .relay_request(P::METHOD, &params, &context, convert_result)
                .await?;
            self.remove_duplicates(wrapped_page.as_mut(), &mut page, is_first_page, &context)
                .await;
            native_page = Some(page);
        }
        Ok(merge_pages(wrapped_page, native_page, cursor.is_private))
    }

    /// Keeps a duplicate key in the list of the server that serves it: the wrapped handler for a
    /// name, and the native server for a URI.
    async fn remove_duplicates<P: ListPage>(
        &self,
        wrapped_page: Option<&mut P>,
        native_page: &mut P,
        is_first_page: bool,
        context: &RmcpContext,
    ) {
        if !matches!(P::METHOD, Method::ListPrompts | Method::ListTools) {
            if let Some(wrapped_page) = wrapped_page {
                wrapped_page.remove_entries(&native_page.collect_keys());
            }
            return;
        }
        if is_first_page {
            let Some(wrapped_page) = wrapped_page else {
                return;
            };
            // This page is the complete list, so it need not be fetched again.
            if wrapped_page.get_fields().next_cursor.is_none() {
                return native_page.remove_entries(&wrapped_page.collect_keys());
            }
        }
        native_page.remove_entries(&self.list_wrapped_names::<P>(context).await.names);
    }

    pub(super) async fn list_wrapped_names<P: ListPage>(&self, context: &RmcpContext) -> NameList {
        let mut names = HashSet::new();
        let mut cursor = None;
        for _ in 0..MAX_PAGE_COUNT {
            let params = create_page_params(cursor);
            let result = P::fetch_page(&self.wrapped, params, context.clone()).await;
            let is_complete = is_unimplemented(&result);
            let Ok(mut page) = result else {
                return NameList { names, is_complete };
            };
            names.extend(page.collect_keys());
            cursor = page.get_fields().next_cursor.take();
            if cursor.is_none() {
                break;
            }
        }
        NameList {
            names,
            is_complete: true,
        }
    }
}

/// The merged page has the shorter TTL and the narrower cache scope of the two. As in `rmcp`, a
/// page without cache hints is not cacheable.
fn merge_pages<P: ListPage>(
    mut wrapped_page: Option<P>,
    mut native_page: Option<P>,
    mut is_private: bool,
) -> P {
    let mut entries = Vec::new();
    let mut ttl_ms: Option<u64> = None;
    let [wrapped, native] = [&mut wrapped_page, &mut native_page].map(|page| {
        let fields = page.as_mut()?.get_fields();
        entries.append(fields.entries);
        ttl_ms = Some(ttl_ms.unwrap_or(u64::MAX).min(fields.ttl_ms.unwrap_or(0)));
        is_private |= *fields.cache_scope != Some(CacheScope::Public);
        fields.next_cursor.take()
    });
    let next_cursor = MergedCursor {
        wrapped,
        native,
        is_private,
    };
    let mut merged_page = wrapped_page.or(native_page).unwrap_or_default();
    let fields = merged_page.get_fields();
    *fields.entries = entries;
    *fields.ttl_ms = ttl_ms;
    *fields.cache_scope = Some(if is_private {
        CacheScope::Private
    } else {
        CacheScope::Public
    });
    *fields.next_cursor = next_cursor.encode_token();
    merged_page
}
