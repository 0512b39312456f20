//! Reports the host limitations that remain after the adaptations of [`PROFILES`].

use super::CheckedPrompt;
use crate::content::{Body, Message, ResourceData};
use crate::hosts::{PROFILES, Profile};
use crate::message_format::format_list;
use crate::server::Server;

/// Returns one note for each limitation of each host, with the names of the affected prompts.
pub(super) async fn list_limitations(
    server: &Server,
    prompts: &[CheckedPrompt<'_>],
) -> Vec<String> {
    let settings = server.get_settings();
    let mut notes = Vec::new();
    if settings.hosts.disables_profiles {
        notes.push(
            "Host profiles are disabled (`disable_host_profiles`), so hosts may drop words and \
             messages, and opencode runs shell commands that it finds in results"
                .into(),
        );
    }
    for profile in PROFILES {
        let mut limitations = Vec::new();
        if !settings.hosts.disables_profiles {
            limitations.push((
                "cannot receive some images, audio or binary resources, which are replaced by a note",
                list_prompts_with_lost_attachments(profile, prompts),
            ));
            // With tools, the fallback text has the model call the tool, which gives the result.
            if profile.defers_input() && !settings.server_info.offers_tools() {
                limitations.push((
                    "does not send the user's input to the server, so these prompts require \
                     `--prompts-as-tools`",
                    list_prompts_that_require_input(server, profile, prompts).await,
                ));
            }
        }
        if let Some(page_size) = settings.page_size.filter(|_| profile.ignores_pagination) {
            limitations.push((
                "reads only the first page (`page_size`) and misses",
                prompts
                    .iter()
                    .skip(page_size)
                    .map(|prompt| &*prompt.info.name)
                    .collect(),
            ));
        }
        for (limitation, names) in limitations {
            if !names.is_empty() {
                let host = format!("{} ({})", profile.host_name, profile.verified_version);
                notes.push(format!(
                    "{host} {limitation}: {}",
                    format_list(names.into_iter())
                ));
            }
        }
    }
    if !settings.server_info.offers_tools() && !prompts.is_empty() {
        let hosts = PROFILES.iter().filter(|profile| !profile.shows_prompts);
        notes.push(format!(
            "These hosts show no prompts and require `--prompts-as-tools`, which `config` adds: {}",
            Vec::from_iter(hosts.map(|profile| profile.host_name)).join(", ")
        ));
    }
    notes
}

fn list_prompts_with_lost_attachments<'a>(
    profile: &Profile,
    prompts: &[CheckedPrompt<'a>],
) -> Vec<&'a str> {
    let loses_attachment = |prompt: &&CheckedPrompt<'_>| {
        prompt.reply.as_ref().is_some_and(|reply| {
            let converted = profile
                .result_format
                .convert_messages(reply.messages.clone());
            count_attachments(&converted) < count_attachments(&reply.messages)
        })
    };
    prompts
        .iter()
        .filter(loses_attachment)
        .map(|prompt| &*prompt.info.name)
        .collect()
}

fn count_attachments(messages: &[Message]) -> usize {
    let is_attachment = |message: &&Message| {
        matches!(
            message.content.body,
            Body::Image { .. }
                | Body::Audio { .. }
                | Body::Resource {
                    data: ResourceData::Blob(_),
                    ..
                }
        )
    };
    messages.iter().filter(is_attachment).count()
}

/// Returns the prompts that succeed with sample arguments but give `profile` the fallback text.
async fn list_prompts_that_require_input<'a>(
    server: &Server,
    profile: &Profile,
    prompts: &[CheckedPrompt<'a>],
) -> Vec<&'a str> {
    let mut names = Vec::new();
    for prompt in prompts {
        if prompt.reply.is_some() && !can_render_without_input(server, profile, prompt).await {
            names.push(&*prompt.info.name);
        }
    }
    names
}

async fn can_render_without_input(
    server: &Server,
    profile: &Profile,
    prompt: &CheckedPrompt<'_>,
) -> bool {
    let info = prompt.info;
    // An empty argument list is a request without input.
    let Ok(markers) = profile.bind_arguments(info, &[], &|_| true) else {
        return false;
    };
    let markers = markers.unwrap_or_default();
    let arguments = Vec::from_iter(
        markers
            .iter()
            .map(|marker| (&*marker.name, marker.get_text())),
    );
    let result = server.get(&info.name, &arguments).await;
    result.is_ok_and(|reply| profile.adapt_reply(info, &[], reply).is_ok())
}
