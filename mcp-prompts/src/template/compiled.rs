//! Renders a checked template to messages.

use std::error::Error as _;
use std::iter;

use minijinja::{Environment, ErrorKind, Value};

use super::budget::{self, CANCELLATION_DETAIL, MAX_RANGE_LEN, MAX_STEPS};
use super::check::linker::LinkedTemplate;
use super::check::source::SourceError;
use super::check::stack::run_compiler;
use super::check::{BODY_NAME, MARKER, describe_error};
use super::engine::{self, Emitted, EmittedValues};
use super::instrument::Instrumenter;
use super::transcript::{Piece, Transcript};
use crate::content::Message;
use crate::error::{Error, Result};

/// The memory that minijinja reserves for the instructions of each template, in bytes.
const TEMPLATE_OVERHEAD: usize = 10 << 10;

pub(super) struct CompiledTemplate {
    /// Has the step limit for rendering on an async worker.
    environment: Environment<'static>,
    /// The file's path as error messages show it.
    pub display_path: String,
    /// The number of lines in the file before the body.
    line_offset: usize,
}

impl CompiledTemplate {
    /// `number_arguments` names the variables that are printed with their original digits.
    pub fn new<'a>(
        linked: LinkedTemplate<'_>,
        number_arguments: impl Iterator<Item = &'a str>,
    ) -> Result<Self, SourceError> {
        let mut environment = linked.environment;
        let sources = linked.sources;
        engine::add_file_functions(&mut environment, linked.embedded_files, linked.text_files);
        let instrumenter = Instrumenter::new(number_arguments);
        let compile = || instrument_templates(&mut environment, instrumenter);
        run_compiler(linked.max_depth, compile).map_err(|error| {
            let template_name = error.name().unwrap_or(BODY_NAME);
            sources.create_error(
                template_name,
                error.line().unwrap_or(1),
                describe_error(&error),
            )
        })?;
        Ok(Self {
            environment,
            display_path: sources.body.display_path,
            line_offset: sources.body.line_offset,
        })
    }

    /// Returns the approximate size in bytes of the body and the partials.
    pub fn estimate_size(&self) -> usize {
        let templates = self.environment.templates();
        templates
            .map(|(_, template)| TEMPLATE_OVERHEAD + template.source().len())
            .sum()
    }

    /// Returns `None` if the render needs more steps than an async worker should spend on it.
    pub fn try_render_inline(&self, variables: Value) -> Option<Result<Vec<Message>>> {
        match render_body(&self.environment, variables) {
            Ok(result) => Some(result),
            Err(error) if find_root_cause(&error).kind() == ErrorKind::OutOfFuel => None,
            Err(error) => Some(Err(self.convert_error(&error))),
        }
    }

    /// Renders with the full step limit, and fails once `cancelled` is ready.
    pub fn render_until(
        &self,
        variables: Value,
        cancelled: impl Future<Output = ()> + Send + 'static,
    ) -> Result<Vec<Message>> {
        let mut environment = self.environment.clone();
        budget::allow_blocking(&mut environment, cancelled);
        render_body(&environment, variables).map_err(|error| self.convert_error(&error))?
    }

    /// An exceeded limit is reported to the client. Any other error is a defect of the template,
    /// and is logged with its location.
    fn convert_error(&self, error: &minijinja::Error) -> Error {
        let error = find_root_cause(error);
        // minijinja has no error kind for its size limits, so only the detail identifies them.
        match (error.kind(), error.detail().unwrap_or_default()) {
            (ErrorKind::OutOfFuel, _) => Error::refused(format!(
                "Rendering the prompt exceeds the limit of {MAX_STEPS} steps"
            )),
            (_, CANCELLATION_DETAIL) => Error::refused("Rendering was cancelled"),
            (_, "range has too many elements") => Error::refused(format!(
                "A `range` in the prompt exceeds the limit of {MAX_RANGE_LEN} items"
            )),
            (_, detail @ ("repeated string is too large" | "repeated sequence is too large")) => {
                Error::refused(format!(
                    "Rendering the prompt exceeds a size limit: {detail}"
                ))
            }
            _ => {
                let path = &self.display_path;
                let line = error.line().unwrap_or(1);
                let cause = describe_error(error);
                match error.name().unwrap_or(BODY_NAME) {
                    BODY_NAME => format!("{path}:{}: {cause}", self.line_offset + line).into(),
                    partial => format!("{path}: in {partial}:{line}: {cause}").into(),
                }
            }
        }
    }
}

/// Recompiles the templates that need instrumentation. This follows validation, so that
/// diagnostics describe the author's source and the author cannot call the hidden functions.
fn instrument_templates(
    environment: &mut Environment<'static>,
    mut instrumenter: Instrumenter,
) -> Result<(), minijinja::Error> {
    let mut templates = Vec::from_iter(environment.templates());
    // The body's name sorts first, so partials see the variables that it assigns.
    templates.sort_by_key(|(name, _)| *name);
    let instrumented = Vec::from_iter(templates.into_iter().filter_map(|(name, template)| {
        let source = instrumenter.instrument_source(template.source())?;
        Some((name.to_owned(), source))
    }));
    for (name, source) in instrumented {
        environment.add_template_owned(name, source)?;
    }
    Ok(())
}

/// The outer error is from evaluating the template, and the inner one from assembling its output.
fn render_body(
    environment: &Environment<'static>,
    variables: Value,
) -> Result<Result<Vec<Message>>, minijinja::Error> {
    let body = environment.get_template(BODY_NAME)?;
    let rendered = body.render_captured(variables)?;
    let emitted = rendered.state().get_extension::<EmittedValues>();
    Ok(build_messages(
        rendered.output(),
        emitted.map_or(&[], |emitted| &emitted.0),
    ))
}

/// An error in a partial is wrapped once for each `include` that leads to it.
fn find_root_cause(error: &minijinja::Error) -> &minijinja::Error {
    let chain = iter::successors(Some(error), |&error| error.source()?.downcast_ref());
    chain.last().unwrap_or(error)
}

/// Replaces each marker in minijinja's `output` with the next of `emitted` or an optional line
/// break.
fn build_messages(output: &str, emitted: &[Emitted]) -> Result<Vec<Message>> {
    let mut emitted = emitted.iter();
    let mut transcript = Transcript::new();
    let mut literal_start = 0;
    for offset in memchr::memchr_iter(MARKER as u8, output.as_bytes()) {
        transcript.push(Piece::Literal(&output[literal_start..offset]))?;
        literal_start = offset + 2;
        let is_line_break = output[offset + 1..].starts_with('\n');
        match if is_line_break { None } else { emitted.next() } {
            None => transcript.push_optional_line_break()?,
            Some(Emitted::Text(text)) => {
                transcript.push(Piece::Value(text.as_str().unwrap_or_default()))?;
            }
            Some(Emitted::IndentedText(text)) => {
                transcript.push(Piece::IndentedValue(text.as_str().unwrap_or_default()))?;
            }
            Some(Emitted::Turn(role)) => transcript.start_turn(*role),
            Some(Emitted::File(file)) => {
                transcript.push_file(file.to_content(), file.bytes.len())?
            }
        }
    }
    transcript.push(Piece::Literal(&output[literal_start..]))?;
    Ok(transcript.finish())
}
