//! Compiles a template with its partials and files, so that a request reads nothing from disk.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use minijinja::Environment;

use super::line_breaks::mark_optional_line_breaks;
use super::names::check_names;
use super::source::{
    LoadFile, MAX_ASSET_SIZE, MAX_FILE_SIZE, SourceError, SourceFile, decode_source,
};
use super::stack::run_compiler;
use super::tags::{FileReference, ReferenceKind, TagSummary, validate_tags};
use super::{BODY_NAME, describe_error};
use crate::message_format::truncate_text;

const MAX_INCLUDE_DEPTH: usize = 10;
/// Bounds the nesting depth that assignments such as `{% set x = [x] %}` can give a value, because
/// minijinja prints and drops values recursively.
const MAX_BINDING_TOKENS: usize = 2000;

/// A template that has passed every check, with all that it references.
pub(crate) struct LinkedTemplate<'a> {
    /// Holds the body and the partials.
    pub environment: Environment<'static>,
    pub sources: TemplateSources<'a>,
    /// The arguments of `embed`, with their contents.
    pub embedded_files: HashMap<String, Arc<[u8]>>,
    /// The arguments of `file_text`, with their contents.
    pub text_files: HashMap<String, Arc<[u8]>>,
    /// The variables that the body or a partial reads.
    pub used_variables: BTreeSet<String>,
    /// The argument of `run_compiler` for compiling any of the templates again.
    pub max_depth: usize,
}

pub(crate) struct TemplateSources<'a> {
    pub body: SourceFile<'a>,
    /// By template name.
    pub partials: HashMap<String, SourceFile<'static>>,
}

impl TemplateSources<'_> {
    pub fn create_error(&self, template_name: &str, line: usize, message: String) -> SourceError {
        match self.partials.get(template_name) {
            Some(partial) => {
                let body_path = &self.body.display_path;
                partial.create_error(line, format!("{message}, as part of {body_path}"))
            }
            None => self.body.create_error(line, message),
        }
    }
}

pub(crate) struct Linker<'a, 'l> {
    environment: Environment<'static>,
    load_file: &'a mut LoadFile<'l>,
    has_front_matter: fn(&str) -> bool,
    partials: HashMap<String, SourceFile<'static>>,
    partial_metrics: HashMap<String, TemplateMetrics>,
    embedded_files: HashMap<String, Arc<[u8]>>,
    text_files: HashMap<String, Arc<[u8]>>,
    /// The names of the templates that are being added, outermost first.
    include_stack: Vec<String>,
    max_depth: usize,
}

/// Measurements of a template together with the partials that it includes.
#[derive(Clone, Copy)]
struct TemplateMetrics {
    /// A partial's tokens count once for each `include` of it.
    binding_token_count: usize,
    include_depth: usize,
}

impl<'a, 'l> Linker<'a, 'l> {
    /// A partial is rejected if `has_front_matter` returns true for its text.
    pub fn new(
        environment: Environment<'static>,
        load_file: &'a mut LoadFile<'l>,
        has_front_matter: fn(&str) -> bool,
    ) -> Self {
        Self {
            environment,
            load_file,
            has_front_matter,
            partials: HashMap::new(),
            partial_metrics: HashMap::new(),
            embedded_files: HashMap::new(),
            text_files: HashMap::new(),
            include_stack: Vec::new(),
            max_depth: 0,
        }
    }

    /// Compiles `body`, which may read `variables`.
    pub fn link_template<'s>(
        mut self,
        body: SourceFile<'s>,
        variables: &[&str],
    ) -> Result<LinkedTemplate<'s>, SourceError> {
        self.add_template(BODY_NAME, &body)?;
        let sources = TemplateSources {
            body,
            partials: self.partials,
        };
        let used_variables =
            check_names(&self.environment, variables.iter().copied()).map_err(|error| {
                sources.create_error(&error.template_name, error.line, error.message)
            })?;
        Ok(LinkedTemplate {
            environment: self.environment,
            sources,
            embedded_files: self.embedded_files,
            text_files: self.text_files,
            used_variables,
            max_depth: self.max_depth,
        })
    }

    /// Compiles `source`, and loads the files that it references.
    fn add_template(
        &mut self,
        name: &str,
        source: &SourceFile<'_>,
    ) -> Result<TemplateMetrics, SourceError> {
        // A one-line partial can be used inside a sentence, so it has no final line break. A longer
        // one always has one, whether or not its file does.
        let text = source.text.strip_suffix('\n').unwrap_or(&source.text);
        let terminator = if text.contains('\n') { "\n" } else { "" };
        let template = mark_optional_line_breaks(&[text, terminator].concat());
        let summary = validate_tags(&template)
            .map_err(|error| source.create_error(error.line, error.message))?;
        self.max_depth = self.max_depth.max(summary.max_depth);
        let compile = || {
            self.environment
                .add_template_owned(name.to_owned(), template)
        };
        run_compiler(summary.max_depth, compile)
            .map_err(|error| explain_syntax_error(&error, source, &summary))?;

        let mut metrics = TemplateMetrics {
            binding_token_count: summary.binding_token_count,
            include_depth: 0,
        };
        self.include_stack.push(name.into());
        for FileReference { kind, path, line } in summary.references {
            let reject_path = |cause: &str| {
                let message = format!("cannot use {:?}: {cause}", truncate_text(&path));
                source.create_error(line, message)
            };
            let mut read_bytes = || match (self.load_file)(&path, MAX_ASSET_SIZE) {
                Ok(file) => Ok(file.bytes),
                Err(cause) => Err(reject_path(&cause)),
            };
            match kind {
                ReferenceKind::Embed if !self.embedded_files.contains_key(&path) => {
                    let bytes = read_bytes()?;
                    self.embedded_files.insert(path, bytes);
                }
                ReferenceKind::FileText if !self.text_files.contains_key(&path) => {
                    let bytes = read_bytes()?;
                    decode_source(&bytes).map_err(reject_path)?;
                    self.text_files.insert(path, bytes);
                }
                ReferenceKind::Include => {
                    let partial = self.add_partial(&path, &reject_path)?;
                    metrics.binding_token_count += partial.binding_token_count;
                    metrics.include_depth = metrics.include_depth.max(partial.include_depth + 1);
                }
                ReferenceKind::Embed | ReferenceKind::FileText => {}
            }
        }
        self.include_stack.pop();
        if metrics.binding_token_count > MAX_BINDING_TOKENS {
            let message = format!(
                "the `set`, `with` and `for` tags have more than {MAX_BINDING_TOKENS} tokens"
            );
            return Err(SourceError::new(&source.display_path, message));
        }
        Ok(metrics)
    }

    /// Loads the partial at `path` unless it is loaded. `reject_path` creates an error that is
    /// located at the `include` tag.
    fn add_partial(
        &mut self,
        path: &str,
        reject_path: &dyn Fn(&str) -> SourceError,
    ) -> Result<TemplateMetrics, SourceError> {
        if self.include_stack.iter().any(|name| name == path) {
            return Err(reject_path("it would include itself"));
        }
        let cached_metrics = self.partial_metrics.get(path).copied();
        let nested_depth = cached_metrics.map_or(0, |metrics| metrics.include_depth);
        if self.include_stack.len() + nested_depth > MAX_INCLUDE_DEPTH {
            return Err(reject_path(&format!(
                "partials nest more than {MAX_INCLUDE_DEPTH} deep"
            )));
        }
        if let Some(metrics) = cached_metrics {
            return Ok(metrics);
        }
        let file = (self.load_file)(path, MAX_FILE_SIZE).map_err(|cause| reject_path(&cause))?;
        let source = SourceFile::decode_file(file)?;
        if (self.has_front_matter)(&source.text) {
            return Err(reject_path(
                "it has front matter; move the shared text to a partial",
            ));
        }
        let metrics = self.add_template(path, &source)?;
        self.partials.insert(path.into(), source);
        self.partial_metrics.insert(path.into(), metrics);
        Ok(metrics)
    }
}

/// Converts an error of minijinja's parser, and adds the likely correction.
fn explain_syntax_error(
    error: &minijinja::Error,
    source: &SourceFile<'_>,
    summary: &TagSummary,
) -> SourceError {
    let cause = describe_error(error);
    let mut converted = source.create_error(error.line().unwrap_or(1), &cause);
    let line_text = converted.line.as_ref().map_or("", |(_, text)| text);
    if line_text.contains('\u{a0}') {
        converted.message += "; the line has no-break spaces, which are invalid in a tag";
    } else if let Some((statement, line)) = &summary.unclosed_block
        && cause.contains("end of input")
    {
        let message = format!("{cause}; close this `{statement}` with `{{% end{statement} %}}`");
        return source.create_error(*line, message);
    } else {
        converted.message += "; correct the tag, or put literal braces in `{% raw %}…{% endraw %}`";
    }
    converted
}
