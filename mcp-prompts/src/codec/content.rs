//! Encodes messages and content blocks.

use super::writer::{ObjectWriter, write_object, write_string};
use crate::content::{Annotations, Body, Content, Icon, Message, ResourceData, ResourceLink, Role};
use crate::protocol::Revision;

pub(super) fn write_prompt_message(output: &mut Vec<u8>, message: &Message, revision: Revision) {
    write_object(output, |json| {
        match message.role {
            Role::User => json.write_literal(r#""role":"user""#),
            Role::Assistant => json.write_literal(r#""role":"assistant""#),
        }
        write_content(json.write_key("content"), &message.content, revision);
    });
}

/// Writes `content`, as the closest equivalent if `revision` lacks its type.
pub(super) fn write_content(output: &mut Vec<u8>, content: &Content, revision: Revision) {
    write_object(output, |json| {
        match &content.body {
            Body::Text(text) => write_text_block(json, text),
            Body::Image { data, mime_type } => write_media_block(json, "image", data, mime_type),
            Body::Audio { data, mime_type } if revision.supports_audio() => {
                write_media_block(json, "audio", data, mime_type);
            }
            Body::Audio { data, mime_type } => {
                json.write_literal(r#""type":"resource""#);
                json.write_object("resource", |json| {
                    json.write_constant("uri", "attachment:audio");
                    json.write_string("mimeType", mime_type);
                    json.write_base64("blob", data);
                });
            }
            Body::Link(link) if revision.supports_resource_links() => {
                write_link_block(json, link, revision);
            }
            Body::Link(link) => write_text_block(json, &link.to_string()),
            Body::Resource {
                uri,
                mime_type,
                data,
            } => {
                json.write_literal(r#""type":"resource""#);
                write_resource_contents(json.write_key("resource"), uri, mime_type, data);
            }
        }
        write_annotations(json, &content.annotations, revision);
        if revision.supports_nested_meta() {
            json.write_meta(&content.meta);
        }
    });
}

pub(super) fn write_resource_contents(
    output: &mut Vec<u8>,
    uri: &str,
    mime_type: &str,
    data: &ResourceData,
) {
    write_object(output, |json| {
        json.write_string("uri", uri);
        json.write_string("mimeType", mime_type);
        match data {
            ResourceData::Text(text) => json.write_string("text", text),
            ResourceData::Blob(bytes) => json.write_base64("blob", bytes),
        }
    });
}

/// Writes `title` and `icons`, each only if `revision` supports it.
pub(super) fn write_title_and_icons(
    json: &mut ObjectWriter<'_>,
    title: Option<&str>,
    icons: &[Icon],
    revision: Revision,
) {
    json.write_optional_string("title", title.filter(|_| revision.supports_titles()));
    if revision.supports_icons() && !icons.is_empty() {
        json.write_value("icons", icons);
    }
}

fn write_text_block(json: &mut ObjectWriter<'_>, text: &str) {
    json.write_literal(r#""type":"text""#);
    write_string(json.write_key("text"), text);
}

fn write_media_block(
    json: &mut ObjectWriter<'_>,
    block_type: &'static str,
    data: &[u8],
    mime_type: &str,
) {
    json.write_constant("type", block_type);
    json.write_string("mimeType", mime_type);
    json.write_base64("data", data);
}

fn write_link_block(json: &mut ObjectWriter<'_>, link: &ResourceLink, revision: Revision) {
    json.write_literal(r#""type":"resource_link""#);
    json.write_string("uri", &link.uri);
    json.write_string("name", &link.name);
    write_title_and_icons(json, link.title.as_deref(), &link.icons, revision);
    json.write_optional_string("description", link.description.as_deref());
    json.write_optional_string("mimeType", link.mime_type.as_deref());
    if let Some(size) = link.size {
        json.write_value("size", &size);
    }
}

fn write_annotations(json: &mut ObjectWriter<'_>, annotations: &Annotations, revision: Revision) {
    let priority = annotations.priority.filter(|priority| !priority.is_nan());
    let last_modified = annotations.last_modified.as_deref();
    let last_modified = last_modified.filter(|_| revision.supports_last_modified());
    if annotations.audience.is_empty() && priority.is_none() && last_modified.is_none() {
        return;
    }
    json.write_object("annotations", |json| {
        if !annotations.audience.is_empty() {
            let roles = annotations.audience.iter().map(|role| role.as_str());
            json.write_value("audience", &Vec::from_iter(roles));
        }
        if let Some(priority) = priority {
            json.write_value("priority", &priority.clamp(0.0, 1.0));
        }
        json.write_optional_string("lastModified", last_modified);
    });
}
