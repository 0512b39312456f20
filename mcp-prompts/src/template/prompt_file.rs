//! The body of a prompt file, whose variables are the prompt's arguments.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use minijinja::Value;

use super::budget::MAX_INLINE_ARGUMENT_BYTES;
use super::cache::CacheEntry;
use super::check::linker::{LinkedTemplate, Linker};
use super::check::source::{LoadFile, LoadedFile, SourceError, SourceFile};
use super::compiled::CompiledTemplate;
use super::usage::collect_inspected_variables;
use super::{engine, number};
use crate::argument::{Argument, Kind};
use crate::content::Message;
use crate::definition::Values;
use crate::error::{Error, Result};
use crate::files::compile::ReadFile;
use crate::files::declaration::format_unused_argument_warning;
use crate::files::front_matter::FrontMatter;
use crate::files::source_text::SourceText;
use crate::handler::Context;
use crate::server::source::Diagnostic;

/// A template with more source text than this is not compiled on an async worker.
const MAX_INLINE_SOURCE_BYTES: usize = 64 << 10;

pub(crate) struct FileTemplate {
    body: SourceFile<'static>,
    /// The path and the content of each partial and asset. All prompts share one copy of a file.
    referenced_files: Box<[(String, Arc<[u8]>)]>,
    variables: Box<[Variable]>,
    /// The length of the body, the partials and the files of `file_text`, in bytes.
    source_length: usize,
    compiled: CacheEntry,
}

/// A prompt argument as the template sees it.
struct Variable {
    name: String,
    kind: Kind,
    is_list: bool,
}

impl Variable {
    fn to_value(&self, values: &Values<'_>) -> Value {
        if self.is_list {
            return values.list(&self.name).collect();
        }
        let text = values.get(&self.name);
        match self.kind {
            Kind::Boolean => text
                .map(|text| Value::from(text == "true"))
                .unwrap_or_default(),
            Kind::Integer { .. } | Kind::Number => {
                text.map(number::parse_number).unwrap_or_default()
            }
            _ => text.unwrap_or_default().into(),
        }
    }

    fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number) && !self.is_list
    }
}

impl FileTemplate {
    /// Compiles `source` from the offset `body_start`. `definitions` holds each argument with the
    /// line that declares it; this sets its `is_inspected`.
    pub fn compile(
        directory: &Path,
        source: &SourceText,
        body_start: usize,
        definitions: &mut [(Argument, usize)],
        read_file: &mut ReadFile<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let variables = Box::from_iter(definitions.iter().map(|(argument, _)| Variable {
            name: argument.name.clone(),
            kind: argument.kind.clone(),
            is_list: argument.is_list,
        }));
        let body = SourceFile {
            display_path: source.display_path.clone(),
            text: source.text[body_start..].to_owned().into(),
            line_offset: source.find_line_number(body_start) - 1,
        };
        let mut referenced_files = Vec::new();
        let linked = link_body(&body, &variables, &mut |path, size_limit| {
            let bytes = read_file(path, size_limit)?;
            referenced_files.reserve_exact(1);
            referenced_files.push((path.to_owned(), bytes.clone()));
            let display_path = directory.join(path).display().to_string();
            Ok(LoadedFile {
                display_path,
                bytes,
            })
        })?;
        referenced_files.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));

        let mut inspected_variables = HashSet::new();
        let mut source_length = linked.text_files.values().map(|text| text.len()).sum();
        for file in linked.sources.partials.values().chain([&body]) {
            collect_inspected_variables(&file.text, &mut inspected_variables);
            source_length += file.text.len();
        }
        for (argument, line) in definitions {
            argument.is_inspected = inspected_variables.contains(&argument.name);
            if !linked.used_variables.contains(&argument.name) {
                let message = format_unused_argument_warning(&argument.name);
                warnings.push(source.create_warning(*line, message));
            }
        }
        if let Some(offset) = body.text.find("$ARGUMENTS") {
            let line = source.find_line_number(body_start + offset);
            let message =
                "`$ARGUMENTS` stays as it is in a template; write an argument's name in `{{ }}`";
            warnings.push(source.create_warning(line, message));
        }

        let compiled = CacheEntry::default();
        compiled.store_template(compile_linked(linked, &variables)?);
        Ok(Self {
            body,
            referenced_files: referenced_files.into(),
            variables,
            source_length,
            compiled,
        })
    }

    /// Repeats the compilation, from the files as they were when `compile` read them.
    fn recompile_template(&self) -> Result<Arc<CompiledTemplate>, SourceError> {
        let files = &self.referenced_files;
        let linked = link_body(&self.body, &self.variables, &mut |path, _| {
            let index = files.binary_search_by_key(&path, |(candidate, _)| candidate);
            Ok(LoadedFile {
                display_path: path.into(),
                bytes: files[index.or(Err("the file is not loaded"))?].1.clone(),
            })
        })?;
        let compiled = compile_linked(linked, &self.variables)?;
        self.compiled.store_template(compiled.clone());
        Ok(compiled)
    }

    /// Renders the messages. On an async worker, a render that is not cheap is abandoned with
    /// [`Error::requires_blocking_pool`].
    pub fn render(&self, values: &Values<'_>, context: Context<'_>) -> Result<Vec<Message>> {
        let may_block = context.inner.may_block;
        if !may_block && self.count_argument_bytes(values) > MAX_INLINE_ARGUMENT_BYTES {
            return Err(Error::requires_blocking_pool());
        }
        let compiled = match self.compiled.get_template() {
            Some(compiled) => compiled,
            None if !may_block && self.source_length > MAX_INLINE_SOURCE_BYTES => {
                return Err(Error::requires_blocking_pool());
            }
            None => self
                .recompile_template()
                .map_err(|error| Diagnostic::from(error).to_string())?,
        };
        let variables = self.build_variables(values);
        if may_block {
            return compiled.render_until(variables, context.cancelled());
        }
        let result = compiled.try_render_inline(variables);
        result.unwrap_or_else(|| Err(Error::requires_blocking_pool()))
    }

    fn count_argument_bytes(&self, values: &Values<'_>) -> usize {
        let items = self
            .variables
            .iter()
            .flat_map(|variable| values.list(&variable.name));
        items.map(|item| item.len() + size_of::<Value>()).sum()
    }

    fn build_variables(&self, values: &Values<'_>) -> Value {
        let arguments = self
            .variables
            .iter()
            .map(|variable| (Value::from(&*variable.name), variable.to_value(values)));
        let digits = self
            .variables
            .iter()
            .filter(|variable| variable.is_number())
            .filter_map(|variable| Some((&variable.name, values.get(&variable.name)?)))
            .map(|(name, digits)| (number::format_digits_variable(name).into(), digits.into()));
        Value::from_pairs(arguments.chain(digits))
    }
}

fn link_body<'a>(
    body: &'a SourceFile<'_>,
    variables: &[Variable],
    load_file: &mut LoadFile<'_>,
) -> Result<LinkedTemplate<'a>, SourceError> {
    let names = Vec::from_iter(variables.iter().map(|variable| &*variable.name));
    let body = SourceFile {
        display_path: body.display_path.clone(),
        text: (*body.text).into(),
        line_offset: body.line_offset,
    };
    let linker = Linker::new(engine::create_environment(), load_file, has_front_matter);
    linker.link_template(body, &names)
}

fn compile_linked(
    linked: LinkedTemplate<'_>,
    variables: &[Variable],
) -> Result<Arc<CompiledTemplate>, SourceError> {
    let numbers = variables.iter().filter(|variable| variable.is_number());
    CompiledTemplate::new(linked, numbers.map(|variable| &*variable.name)).map(Arc::new)
}

fn has_front_matter(text: &str) -> bool {
    let source = SourceText {
        display_path: String::new(),
        text: text.into(),
    };
    FrontMatter::parse_front_matter(&source).is_ok_and(|front_matter| front_matter.body_start > 0)
}
