//! Typed templates: structs that derive `Template`.
//!
//! `source` holds the files that the derive embedded, and `overrides` replaces them from a
//! directory. `serializer` and `objects` convert a struct's fields to template values. `environment`
//! makes minijinja strict, and `render` decides on which thread a template is rendered.

mod environment;
mod objects;
mod overrides;
mod render;
mod serializer;
mod source;

pub(crate) use overrides::TemplateOverrides;
pub use render::TemplateFields;
pub use source::TemplateSource;

use self::render::RenderJob;
pub use super::check::typed::TemplateDeclaration;
use crate::content::Reply;
use crate::error::Result;
use crate::handler::{Context, HandlerOutput, IntoHandlerResult};

/// A struct whose fields are the variables of a Markdown template. Implement it with
/// [`#[derive(Template)]`](macro@crate::Template).
///
/// A prompt that returns the struct, directly or in a `Result`, responds with the rendered
/// messages.
///
/// ```
/// use mcp_prompts::{Template, prompt};
///
/// // The file contains `Greet {{ names }}.`
/// #[derive(Template)]
/// #[template(path = "tests/prompts/greeting.md")]
/// struct Greeting<'a> {
///     names: Vec<&'a str>,
/// }
///
/// /// Greet the team.
/// #[prompt]
/// fn greet(lead: &str) -> Greeting<'_> {
///     Greeting { names: vec![lead, "the team"] }
/// }
///
/// let reply = greet("Ada").render_embedded()?;
/// assert_eq!(reply.messages[0].text(), Some("Greet Ada, the team."));
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
pub trait Template {
    #[doc(hidden)]
    fn get_source() -> &'static TemplateSource;

    /// Calls `fields.add_field` once for each field, in declaration order.
    #[doc(hidden)]
    fn serialize_fields(&self, fields: &mut TemplateFields<'_>);

    /// Renders the template that is embedded in the binary, for example in a unit test. It needs no
    /// server, and ignores [overrides](crate::ServerBuilder::override_templates).
    ///
    /// # Errors
    /// If a field cannot be serialized, the template reads a nested field that does not exist, or
    /// the render exceeds a limit.
    fn render_embedded(&self) -> Result<Reply> {
        let template = Self::get_source().get_embedded_template()?;
        RenderJob::new(template, &|fields| self.serialize_fields(fields))?.render_to_completion()
    }

    /// Renders the template, or its [override](crate::ServerBuilder::override_templates), on the
    /// current thread. Use it in a handler that chooses among templates or extends the result.
    ///
    /// ```
    /// use mcp_prompts::{Context, Reply, Result, Template, prompt};
    /// # #[derive(Template)]
    /// # #[template(path = "tests/prompts/greeting.md")]
    /// # struct Greeting { names: Vec<String> }
    ///
    /// #[prompt]
    /// fn greet(names: Vec<String>, cx: Context<'_>) -> Result<Reply> {
    ///     let description = format!("A greeting for {} people.", names.len());
    ///     Ok(Greeting { names }.render_for_request(cx)?.description(description))
    /// }
    /// ```
    ///
    /// # Errors
    /// As [`render_embedded`](Self::render_embedded), and if the request is cancelled or times out.
    fn render_for_request(&self, context: Context<'_>) -> Result<Reply> {
        prepare_job(self, context)?.render_on_current_thread(context)
    }
}

fn prepare_job<T: Template + ?Sized>(data: &T, context: Context<'_>) -> Result<RenderJob> {
    let source = T::get_source();
    let overrides = context.get_settings().template_overrides.as_ref();
    let template = match overrides.and_then(|overrides| overrides.find_override(source)) {
        Some(template) => template,
        None => source.get_embedded_template()?,
    };
    RenderJob::new(template, &|fields| data.serialize_fields(fields))
}

/// Marks the [`IntoHandlerResult`] impl for a typed template.
pub struct Rendered;

#[diagnostic::do_not_recommend]
impl<T: Template> IntoHandlerResult<Reply, Rendered> for T {
    fn register_type() {
        T::get_source().register_template();
    }

    fn into_output(self, context: Context<'_>) -> HandlerOutput<'_, Reply> {
        match prepare_job(&self, context) {
            Ok(job) => job.start_render(context),
            Err(error) => HandlerOutput::Ready(Err(error)),
        }
    }
}
