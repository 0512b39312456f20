//! The files that `#[derive(Template)]` embeds in the binary, and their compiled form.

use std::iter;
use std::sync::{Arc, Mutex, OnceLock};

use minijinja::machinery::Token;

use super::environment::create_strict_environment;
use crate::error::Result;
use crate::server::source::Diagnostic;
use crate::sync::lock_mutex;
use crate::template::check::source::{LoadFile, LoadedFile};
use crate::template::check::tokens::iter_tags;
use crate::template::check::typed::{TemplateDeclaration, link_typed_template};
use crate::template::compiled::CompiledTemplate;

/// The templates that a prompt of this process returns or has rendered. Override directories load
/// these, so that an invalid override is reported before the first request.
static REGISTERED_SOURCES: Mutex<Vec<&'static TemplateSource>> = Mutex::new(Vec::new());

pub(super) fn list_registered_sources() -> Vec<&'static TemplateSource> {
    lock_mutex(&REGISTERED_SOURCES).clone()
}

/// The `static` that `#[derive(Template)]` generates for each struct.
pub struct TemplateSource {
    pub(super) declaration: TemplateDeclaration<'static>,
    /// The path and the content of the template and of each file that it references.
    pub(super) files: &'static [(&'static str, &'static [u8])],
    /// The index in `REGISTERED_SOURCES`.
    index: OnceLock<usize>,
    embedded_template: OnceLock<Result<Arc<TypedTemplate>, Diagnostic>>,
}

/// One version of a struct's template: the embedded one, or an override.
pub(super) struct TypedTemplate {
    pub compiled: CompiledTemplate,
    pub field_names: &'static [&'static str],
    /// Indexed like `field_names`. A field that the template never reads is not serialized.
    pub is_field_used: Vec<bool>,
    /// The keys that the template expects a map to lack, because it tests them or gives a default.
    pub optional_keys: Arc<[String]>,
}

impl TemplateSource {
    /// The macro has checked that `files` is a valid template.
    pub const fn new(
        declaration: TemplateDeclaration<'static>,
        files: &'static [(&'static str, &'static [u8])],
    ) -> Self {
        Self {
            declaration,
            files,
            index: OnceLock::new(),
            embedded_template: OnceLock::new(),
        }
    }

    /// Registers the template unless it is registered, and returns its unique index.
    pub(super) fn register_template(&'static self) -> usize {
        *self.index.get_or_init(|| {
            let mut sources = lock_mutex(&REGISTERED_SOURCES);
            sources.push(self);
            sources.len() - 1
        })
    }

    pub(super) fn get_embedded_template(&self) -> Result<Arc<TypedTemplate>> {
        let result = self.embedded_template.get_or_init(|| {
            self.compile_template(&mut |path, _| {
                let file = self.load_embedded_file(path);
                file.ok_or_else(|| "the file is not embedded in the binary".into())
            })
        });
        result.clone().map_err(|error| error.to_string().into())
    }

    pub(super) fn load_embedded_file(&self, path: &str) -> Option<LoadedFile> {
        let (_, bytes) = self
            .files
            .iter()
            .find(|(candidate, _)| *candidate == path)?;
        Some(LoadedFile {
            display_path: path.into(),
            bytes: Arc::from(*bytes),
        })
    }

    pub(super) fn compile_template(
        &self,
        load_file: &mut LoadFile<'_>,
    ) -> Result<Arc<TypedTemplate>, Diagnostic> {
        let linked = link_typed_template(self.declaration, create_strict_environment(), load_file)?;
        let field_names = self.declaration.field_names;
        let is_used = |name: &&str| linked.used_variables.contains(*name);
        let templates = linked.environment.templates();
        Ok(Arc::new(TypedTemplate {
            field_names,
            is_field_used: field_names.iter().map(is_used).collect(),
            optional_keys: templates
                .flat_map(|(_, template)| list_optional_keys(template.source()))
                .collect(),
            compiled: CompiledTemplate::new(linked, iter::empty())?,
        }))
    }
}

/// Lists each `key` of `map.key is defined`, `map.key | default(..)` and their variants.
fn list_optional_keys(template: &str) -> Vec<String> {
    use Token::{Dot, Ident, Pipe};

    let is_presence_check = |tokens: &[Token<'_>]| match tokens {
        [Pipe, Ident("default" | "d"), ..] => true,
        [Ident("is"), Ident("not"), Ident(test), ..] | [Ident("is"), Ident(test), ..] => {
            matches!(*test, "defined" | "undefined" | "none")
        }
        _ => false,
    };
    let mut keys = Vec::new();
    for tag in iter_tags(template) {
        for start in 0..tag.tokens.len() {
            if let [Dot, Ident(key), following @ ..] = &tag.tokens[start..]
                && is_presence_check(following)
            {
                keys.push((*key).to_owned());
            }
        }
    }
    keys
}
