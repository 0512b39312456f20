//! The `check` command: reports defects in the prompts before a user encounters them.

mod baseline;
mod host_limitations;
mod report;
mod sample_run;

use std::path::{Path, PathBuf};

use self::baseline::Baseline;
use self::report::Report;
use self::sample_run::SampleRun;
use super::CommandError;
use crate::content::Reply;
use crate::definition::Info;
use crate::message_format::format_list;
use crate::server::{Server, Severity, Snapshot};
use crate::testing::samples::{is_internal_error, rejects_example};

#[derive(clap::Args, Clone, Debug)]
pub(super) struct CheckOptions {
    /// Also fail if there are warnings
    #[arg(long)]
    strict: bool,
    /// Do not run the prompts with sample arguments
    #[arg(long)]
    no_run: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Fail if a change since this baseline breaks the prompts' users
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// If the check passes, write the prompts' names and arguments to this baseline
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
}

struct CheckedPrompt<'a> {
    info: &'a Info,
    /// The result for sample arguments, if the prompt ran and succeeded.
    reply: Option<Reply>,
}

pub(super) async fn check_prompts(
    server: &Server,
    options: &CheckOptions,
) -> Result<(), CommandError> {
    let snapshot = server.get_snapshot();
    // Capture the baseline before any handler runs, since a handler may add or remove prompts.
    let current = Baseline::from_server(server, &snapshot);
    let mut report = Report::new(server);
    if let Some(path) = &options.baseline {
        let baseline = Baseline::read_file(path).map_err(CommandError::Usage)?;
        baseline.report_changes(&current, &snapshot, &mut report);
    }
    check_snapshot(server, &snapshot, !options.no_run, &mut report).await;

    let has_passed = report.count_diagnostics(Severity::Error) == 0
        && !(options.strict && report.has_diagnostics());
    let save_path = options.save_baseline.as_deref();
    if let Some(path) = save_path.filter(|_| has_passed) {
        current.write_file(path).map_err(CommandError::Usage)?;
    }
    let print_result = if options.json {
        report.print_json(has_passed)
    } else {
        report.print_text()
    };
    // A failed check takes precedence over a closed pipe, which would give exit code 0.
    if !has_passed {
        return Err(create_failure(save_path));
    }
    Ok(print_result?)
}

fn create_failure(save_path: Option<&Path>) -> CommandError {
    CommandError::Prompt(match save_path {
        Some(path) => format!("the check failed, so the baseline {path:?} was not written"),
        None => "the check failed".into(),
    })
}

async fn check_snapshot(
    server: &Server,
    snapshot: &Snapshot,
    runs_prompts: bool,
    report: &mut Report,
) {
    let mut prompts = Vec::new();
    let mut unchecked_names = Vec::new();
    for info in snapshot.list_prompts().iter().map(|prompt| &prompt.info) {
        let mut warnings = check_listing(info);
        let mut reply = None;
        if runs_prompts {
            match SampleRun::execute_prompt(server, info).await {
                Ok(run) => {
                    // The loader of a prompt file has already reported its unused arguments.
                    let reports_unused = !report.is_file_prompt(&info.name);
                    warnings.extend(run.check_arguments(reports_unused).await);
                    reply = Some(run.reply);
                }
                Err(error) if is_internal_error(&error) => {
                    warnings.push("it fails with sample arguments; the log has the cause".into());
                }
                Err(error) if rejects_example(&error, info) => {
                    warnings.push(format!("it rejects an example: {}", error.message));
                }
                Err(_) => unchecked_names.push(&*info.name),
            }
        }
        for warning in warnings {
            report.add_diagnostic(Severity::Warning, Some(&info.name), warning);
        }
        prompts.push(CheckedPrompt { info, reply });
    }
    report.prompt_count = prompts.len();
    if prompts.is_empty() && !report.has_diagnostics() {
        report.add_diagnostic(Severity::Warning, None, "it has no prompts");
    }
    for warning in check_scope_rules(server, &prompts) {
        report.add_diagnostic(Severity::Warning, None, warning);
    }
    let limitations = host_limitations::list_limitations(server, &prompts).await;
    report.notes.extend(limitations);
    if !unchecked_names.is_empty() {
        report.notes.push(format!(
            "These prompts are hidden, require elicitation or reject the sample arguments, so \
             their results are unchecked: {}",
            format_list(unchecked_names.into_iter())
        ));
    }
}

/// Returns the warnings about a prompt's descriptions and the order of its arguments.
fn check_listing(info: &Info) -> Vec<String> {
    let is_blank = |text: &Option<String>| text.as_ref().is_none_or(|text| text.trim().is_empty());
    let mut warnings = Vec::new();
    if is_blank(&info.description) {
        warnings.push("it has no description".into());
    }
    let mut first_optional = None;
    for argument in &info.arguments {
        let name = &argument.name;
        if is_blank(&argument.description) {
            warnings.push(format!("the argument {name:?} has no description"));
        }
        match first_optional {
            Some(optional) if argument.required => warnings.push(format!(
                "the required argument {name:?} follows the optional {optional:?}, but some hosts \
                 fill them by position"
            )),
            None if !argument.required => first_optional = Some(name),
            _ => {}
        }
    }
    warnings
}

/// Returns a warning for each `require_scope` rule that protects nothing. Its tag is probably
/// misspelt, which leaves the intended prompts public.
fn check_scope_rules(server: &Server, prompts: &[CheckedPrompt<'_>]) -> Vec<String> {
    let snapshot = server.get_snapshot();
    let is_used = |tag: &str| {
        let resources = server.list_resources().iter().map(|it| &it.definition.info);
        let mut definitions = prompts.iter().map(|prompt| prompt.info).chain(resources);
        definitions.any(|info| info.is_restricted_by(tag))
            || snapshot.get_skills().has_restricted_skill(tag)
    };
    let rules = server.get_settings().scope_rules.iter();
    rules
        .filter(|rule| !is_used(&rule.tag))
        .map(|rule| {
            format!(
                "`require_scope({0:?}, {1:?})` has no effect, because no prompt or resource has \
                 the tag {0:?}",
                rule.tag, rule.scope
            )
        })
        .collect()
}
