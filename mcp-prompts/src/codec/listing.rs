//! Encodes the entries of the lists.

use std::borrow::Cow;
use std::ops::Range;

use super::content::write_title_and_icons;
use super::schema::{SchemaDialect, write_schema};
use super::writer::{ObjectWriter, write_message, write_object};
use crate::argument::Argument;
use crate::definition::Info;
use crate::protocol::Revision;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ListKind {
    Prompts,
    Tools,
    Resources,
    Templates,
    Skills,
}

/// A prompt or a resource as one client sees it. A tool's `name` and a host profile's `arguments`
/// can differ from those in `info`.
pub(crate) struct ListedItem<'a> {
    pub info: &'a Info,
    pub name: &'a str,
    pub arguments: Cow<'a, [Argument]>,
}

/// The entries of a list as JSON. Consecutive entries are copied into a response as one slice.
pub(crate) struct EncodedList {
    /// Each entry, followed by a comma.
    json: Vec<u8>,
    /// The start of each entry in `json`, and finally its length.
    offsets: Vec<usize>,
}

impl EncodedList {
    pub fn new<'a>(
        kind: ListKind,
        items: impl Iterator<Item = ListedItem<'a>>,
        revision: Revision,
    ) -> Self {
        Self::from_entries(items, |json, item| write_entry(json, kind, &item, revision))
    }

    /// Encodes each of `items` as an object with the members that `write_members` writes.
    pub fn from_entries<T>(
        items: impl Iterator<Item = T>,
        write_members: impl Fn(&mut ObjectWriter<'_>, T),
    ) -> Self {
        let mut json = Vec::new();
        let mut offsets = vec![0];
        for item in items {
            write_message(&mut json, |json| write_members(json, item));
            json.push(b',');
            offsets.push(json.len());
        }
        json.shrink_to_fit();
        Self { json, offsets }
    }

    /// Returns the entries in the non-empty range `indices`, separated by commas.
    pub(super) fn get_entries(&self, indices: &Range<usize>) -> &[u8] {
        &self.json[self.offsets[indices.start]..self.offsets[indices.end] - 1]
    }
}

fn write_entry(
    json: &mut ObjectWriter<'_>,
    kind: ListKind,
    item: &ListedItem<'_>,
    revision: Revision,
) {
    let info = item.info;
    json.write_string("name", item.name);
    write_title_and_icons(json, info.title.as_deref(), &info.icons, revision);
    json.write_optional_string("description", info.description.as_deref());
    match kind {
        ListKind::Prompts => json.write_array("arguments", &*item.arguments, |output, argument| {
            write_object(output, |json| write_argument(json, argument, revision));
        }),
        ListKind::Tools => {
            write_schema(
                json.write_key("inputSchema"),
                &item.arguments,
                SchemaDialect::TOOL_INPUT,
            );
            if revision.supports_tool_annotations() {
                json.write_object("annotations", |json| {
                    json.write_value("readOnlyHint", &true)
                });
            }
        }
        ListKind::Resources | ListKind::Skills => {
            json.write_optional_string("uri", info.uri.as_deref())
        }
        ListKind::Templates => json.write_optional_string("uriTemplate", info.uri.as_deref()),
    }
    json.write_optional_string("mimeType", info.mime_type.as_deref());
    if revision.supports_nested_meta() {
        json.write_meta(&info.meta);
    }
}

fn write_argument(json: &mut ObjectWriter<'_>, argument: &Argument, revision: Revision) {
    json.write_string("name", &argument.name);
    write_title_and_icons(json, argument.title.as_deref(), &[], revision);
    json.write_optional_string("description", argument.full_description().as_deref());
    json.write_value("required", &argument.required);
}
