//! The methods of the skills extension, and the files of skills as resources.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::listing::get_sort_key;
use super::resources::create_not_found_error;
use super::{Dispatcher, create_method_not_found, require_parameter, require_task};
use crate::codec::{EncodedList, ListKind, ListedItem, Page, Response};
use crate::content::ResourceData;
use crate::definition::Info;
use crate::error::{Error, Result};
use crate::protocol::{ListParams, Params, UriParams};
use crate::skills::{Skill, SkillCatalog, SkillFile, decode_last_segment, normalize_uri};

/// How long a read waits for the reload of a file that differs from its manifest.
const RELOAD_TIMEOUT: Duration = Duration::from_secs(10);
const RELOAD_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// A resource, and the metadata that determines its visibility.
struct ListedResource<'a> {
    info: Cow<'a, Info>,
    owner: &'a Info,
}

impl<'a> Dispatcher<'a> {
    pub(super) fn answer_skill_request(&self) -> Result<Response<'a>> {
        match &self.request_context.request.params {
            Params::ListSkills(params) => self.list_skills(params).map(Response::Page),
            Params::GetSkill(params) => self.get_skill(params),
            Params::ReadDirectory(params) => self.read_directory(params).map(Response::Page),
            params => Err(create_method_not_found(params)),
        }
    }

    fn list_skills(&self, params: &ListParams<'_>) -> Result<Page> {
        let catalog = self.snapshot.get_skills();
        let (ranges, next_cursor) = self.select_page(
            params.cursor.as_deref(),
            catalog.list_skills(),
            |skill| &skill.base_uri,
            |skill| &skill.info,
        )?;
        Ok(Page {
            kind: ListKind::Skills,
            list: catalog.get_encoded_list(),
            ranges,
            next_cursor,
            cache: self.get_cache_hint(false),
        })
    }

    fn get_skill(&self, params: &UriParams<'_>) -> Result<Response<'a>> {
        let uri = require_parameter(params.uri.as_deref(), "uri")?;
        let catalog = self.snapshot.get_skills();
        let find_index = |uri: Cow<'_, str>| {
            catalog.find_index(&uri).filter(|index| {
                let info = &catalog.list_skills()[*index].info;
                get_sort_key(info) == uri && self.is_visible(info)
            })
        };
        let index = normalize_uri(uri).and_then(find_index);
        Ok(Response::Skill {
            index: index.ok_or_else(|| create_not_found_error(uri))?,
            list: catalog.get_encoded_list(),
            cache: self.get_cache_hint(false),
        })
    }

    fn read_directory(&self, params: &UriParams<'_>) -> Result<Page> {
        let uri = require_parameter(params.uri.as_deref(), "uri")?;
        let directory_uri = normalize_uri(uri.strip_suffix('/').unwrap_or(uri));
        let children = directory_uri.map(|uri| self.list_children(&format!("{uri}/")));
        let children = children
            .filter(|children| !children.is_empty())
            .ok_or_else(|| create_not_found_error(uri))?;
        let revision = self.request_context.revision;
        self.build_resource_page(params.cursor.as_deref(), &children, || {
            let items = children.iter().map(|child| ListedItem {
                info: &child.info,
                name: &child.info.name,
                arguments: Cow::Borrowed(&[]),
            });
            Arc::new(EncodedList::new(ListKind::Resources, items, revision))
        })
    }

    /// Lists the visible files and subdirectories directly under `base_uri`, sorted by URI.
    fn list_children(&self, base_uri: &str) -> Vec<ListedResource<'a>> {
        let skills = self.snapshot.get_skills().list_overlapping_skills(base_uri);
        let mut children = BTreeMap::new();
        for skill in skills.iter().filter(|skill| self.is_visible(&skill.info)) {
            for file in skill.list_resources() {
                let Some(path) = get_sort_key(file).strip_prefix(base_uri) else {
                    continue;
                };
                let (segment, _) = path.split_once('/').unwrap_or((path, ""));
                children.entry(segment).or_insert_with(|| ListedResource {
                    info: match segment == path {
                        true => Cow::Borrowed(file),
                        false => Cow::Owned(describe_directory([base_uri, segment].concat())),
                    },
                    owner: &skill.info,
                });
            }
        }
        children.into_values().collect()
    }

    /// Answers `resources/list` with the program's resources and the files of all skills. Returns
    /// `None` if there are no skills.
    pub(super) fn list_resources_with_skills(
        &self,
        params: &ListParams<'_>,
    ) -> Option<Result<Response<'a>>> {
        let skills = self.snapshot.get_skills().list_skills();
        if skills.is_empty() {
            return None;
        }
        let mut items = Vec::from_iter(skills.iter().flat_map(|skill| list_files(skill)));
        for resource in self.request_context.server.list_resources() {
            if resource.template.is_fixed() {
                let owner = &resource.definition.info;
                items.push(ListedResource {
                    info: Cow::Borrowed(owner),
                    owner,
                });
            }
        }
        items.sort_by(|left, right| get_sort_key(&left.info).cmp(get_sort_key(&right.info)));
        items.dedup_by(|later, earlier| later.info.uri == earlier.info.uri);
        let page = self.build_resource_page(params.cursor.as_deref(), &items, || {
            let mut items = items.iter().map(|item| &*item.info);
            self.get_encoded_list(ListKind::Resources, None, &mut items)
        });
        Some(page.map(Response::Page))
    }

    fn build_resource_page(
        &self,
        cursor: Option<&str>,
        items: &[ListedResource<'_>],
        encode_list: impl FnOnce() -> Arc<EncodedList>,
    ) -> Result<Page> {
        let (ranges, next_cursor) = self.select_page(
            cursor,
            items,
            |item| get_sort_key(&item.info),
            |item| item.owner,
        )?;
        Ok(Page {
            kind: ListKind::Resources,
            list: encode_list(),
            ranges,
            next_cursor,
            cache: self.get_cache_hint(false),
        })
    }

    /// Answers `resources/read`. Returns `None` if `uri` is not a file of a visible skill.
    pub(super) async fn read_skill_file(&self, uri: &'a str) -> Result<Option<Response<'a>>> {
        let Some(mut file) = self.find_visible_file(self.snapshot.get_skills(), uri) else {
            return Ok(None);
        };
        let data = match file.get_content() {
            Some(data) => data.clone(),
            None => self.load_content(uri, &mut file).await?,
        };
        Ok(Some(Response::Resource {
            uri,
            mime_type: file.get_mime_type().into(),
            data,
            cache: self.get_cache_hint(false),
        }))
    }

    /// Reads `file` from disk. If it was edited since the last reload, waits for the next reload
    /// and replaces `file`, so that the content always matches the current manifest.
    async fn load_content(&self, uri: &str, file: &mut Arc<SkillFile>) -> Result<ResourceData> {
        require_task(self.get_context()).await;
        let deadline = Instant::now() + RELOAD_TIMEOUT;
        loop {
            let version = file.clone();
            match tokio::task::spawn_blocking(move || version.load_content()).await? {
                Ok(data) => return Ok(data),
                Err(error) if Instant::now() >= deadline => return Err(Error::from(error)),
                Err(_) => tokio::time::sleep(RELOAD_POLL_INTERVAL).await,
            }
            let snapshot = self.request_context.server.get_snapshot();
            *file = self
                .find_visible_file(snapshot.get_skills(), uri)
                .ok_or_else(|| create_not_found_error(uri))?;
        }
    }

    fn find_visible_file(&self, catalog: &SkillCatalog, uri: &str) -> Option<Arc<SkillFile>> {
        let uri = normalize_uri(uri)?;
        let skill = catalog.find_visible_skill(&uri, self.get_context())?;
        skill.find_file(&uri).cloned()
    }
}

fn list_files(skill: &Skill) -> impl Iterator<Item = ListedResource<'_>> {
    skill.list_resources().iter().map(|info| ListedResource {
        info: Cow::Borrowed(info),
        owner: &skill.info,
    })
}

fn describe_directory(uri: String) -> Info {
    Info {
        name: decode_last_segment(&uri),
        uri: Some(uri),
        mime_type: Some("inode/directory".into()),
        ..Info::default()
    }
}
