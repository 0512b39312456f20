//! Compares the server's settings, its prompts and their argument lists with a baseline.

use std::collections::HashMap;

use super::Change::{self, Breaking, Compatible, Uncertain};
use super::format::{ArgumentRecord, Baseline, PromptRecord, TypeRecord};
use super::value_comparison::compare_values;
use crate::argument::Argument;
use crate::cli::check::report::Report;
use crate::hosts::select_deferred_arguments;
use crate::server::{Severity, Snapshot};

impl Baseline {
    /// Adds the differences from this baseline to `current`, which records `snapshot`, to `report`.
    pub fn report_changes(&self, current: &Self, snapshot: &Snapshot, report: &mut Report) {
        for change in compare_settings(self, current) {
            report_change(report, None, change);
        }
        let current_prompts = current.prompts.iter().map(|prompt| (&prompt.name, prompt));
        let current_prompts = HashMap::<_, _>::from_iter(current_prompts);
        for old in &self.prompts {
            let new = current_prompts.get(&old.name);
            let changes = match new.zip(snapshot.find_prompt(&old.name)) {
                Some((new, prompt)) => {
                    let mut changes = compare_arguments(old, new, &prompt.info.arguments);
                    changes.extend(compare_visibility(old, new));
                    changes.extend(compare_tool_names(old, new, self.offers_tools));
                    changes
                }
                None => vec![Breaking("the prompt was removed or renamed".into())],
            };
            for change in changes {
                report_change(report, Some(&old.name), change);
            }
        }
    }
}

fn report_change(report: &mut Report, prompt_name: Option<&str>, change: Change) {
    match change {
        Breaking(message) => {
            let message = format!("breaking change: {message}");
            report.add_diagnostic(Severity::Error, prompt_name, message);
        }
        Uncertain(message) => {
            let message = format!("possibly breaking change: {message}");
            report.add_diagnostic(Severity::Warning, prompt_name, message);
        }
        Compatible(message) => {
            let prefix = prompt_name.map(|name| format!("{name}: "));
            report.notes.push(prefix.unwrap_or_default() + &message);
        }
    }
}

fn compare_settings(old: &Baseline, new: &Baseline) -> Vec<Change> {
    let mut changes = Vec::new();
    if old.offers_tools && !new.offers_tools {
        let message = "the prompts are no longer offered as tools (`--prompts-as-tools`)";
        changes.push(Breaking(message.into()));
    }
    if new.max_message_size < old.max_message_size {
        changes.push(Breaking(format!(
            "`max_message_size` decreased from {} to {} bytes",
            old.max_message_size, new.max_message_size
        )));
    }
    changes
}

fn compare_visibility(old: &PromptRecord, new: &PromptRecord) -> Vec<Change> {
    let format_scope = |scope| Breaking(format!("the prompt now requires the scope {scope:?}"));
    let mut changes = Vec::from_iter(new.scopes.difference(&old.scopes).map(format_scope));
    if changes.is_empty() && old.public && !new.public {
        let message = "a visibility rule now hides the prompt from anonymous callers";
        changes.push(Breaking(message.into()));
    }
    changes
}

fn compare_tool_names(old: &PromptRecord, new: &PromptRecord, had_tools: bool) -> Option<Change> {
    let old_name = old.tool_name.as_ref()?;
    let message = match &new.tool_name {
        Some(new_name) if new_name == old_name => return None,
        Some(new_name) => format!("the tool name changed from {old_name:?} to {new_name:?}"),
        None => "the prompt can no longer be called as a tool".into(),
    };
    // Even if the program does not enable tools, its users may pass `--prompts-as-tools`.
    Some(if had_tools {
        Breaking(message)
    } else {
        Uncertain(message)
    })
}

/// `declared` holds the arguments that `new` records.
fn compare_arguments(old: &PromptRecord, new: &PromptRecord, declared: &[Argument]) -> Vec<Change> {
    let find_index = |prompt: &PromptRecord, name: &str| {
        let mut arguments = prompt.arguments.iter();
        arguments.position(|argument| argument.name == name)
    };
    let mut added = declared.iter().collect::<Vec<_>>();
    added.retain(|argument| find_index(old, &argument.name).is_none());
    let mut changes = Vec::new();
    let mut first_move = None;
    for (old_index, old_argument) in old.arguments.iter().enumerate() {
        let name = &old_argument.name;
        if let Some(new_index) = find_index(new, name) {
            if new_index != old_index {
                first_move.get_or_insert((name, old_index + 1, new_index + 1));
            }
            let new_argument = &declared[new_index];
            changes.extend(compare_requirement(old_argument, new_argument, declared));
            changes.extend(compare_values(old_argument, new_argument));
        } else if let Some(replacement) = declared.get(old_index)
            && find_index(old, &replacement.name).is_none()
        {
            let new_name = &replacement.name;
            added.retain(|argument| argument.name != *new_name);
            changes.push(Breaking(format!(
                "the argument {name:?} was renamed to {new_name:?}"
            )));
        } else {
            changes.push(Breaking(format!("the argument {name:?} was removed")));
        }
    }
    // One insertion or removal moves every later argument, so only the first move is reported.
    if let Some((name, old_position, new_position)) = first_move {
        changes.push(Breaking(format!(
            "the argument {name:?} moved from position {old_position} to {new_position}, and some \
             hosts fill arguments by position"
        )));
    }
    for Argument { name, .. } in added.iter().filter(|argument| argument.required) {
        changes.push(Breaking(format!("the new argument {name:?} is required")));
    }
    if !changes.iter().any(|change| matches!(change, Breaking(_))) {
        changes.extend(compare_surplus_binding(old, new, added.first().copied()));
    }
    changes
}

fn compare_requirement(
    old: &ArgumentRecord,
    new: &Argument,
    declared: &[Argument],
) -> Option<Change> {
    let name = &old.name;
    if new.required {
        return (!old.required).then(|| Breaking(format!("the argument {name:?} is now required")));
    }
    if old.required {
        let was_deferred = old.item_type == TypeRecord::Text && !old.list;
        let is_deferred = select_deferred_arguments(declared).any(|other| other.name == *name);
        return (was_deferred && !is_deferred).then(|| {
            Compatible(format!(
                "the argument {name:?} is now optional, so hosts that do not send the user's input \
                 leave it unset"
            ))
        });
    }
    let format_default = |default: Option<&str>| match default {
        Some(text) => format!("{text:?}"),
        None => "no fixed value".into(),
    };
    (old.default != new.shown_default).then(|| {
        Compatible(format!(
            "the default of the argument {name:?} changed from {} to {}",
            format_default(old.default.as_deref()),
            format_default(new.get_default())
        ))
    })
}

/// Detects changes that keep every named argument valid, but bind an unquoted line differently.
fn compare_surplus_binding(
    old: &PromptRecord,
    new: &PromptRecord,
    first_added: Option<&Argument>,
) -> Option<Change> {
    let old_name = old.surplus_argument.as_ref()?;
    if new.surplus_argument.as_ref() != Some(old_name) {
        return Some(Uncertain(format!(
            "in hosts that fill arguments by position, a value of several words for {old_name:?} \
             now requires quotes"
        )));
    }
    Some(Compatible(format!(
        "in hosts that fill arguments by position, the new argument {:?} may receive a word that \
         {old_name:?} received",
        first_added?.name
    )))
}
