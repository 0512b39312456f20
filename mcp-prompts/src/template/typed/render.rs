//! Renders the struct that a handler returned, on a suitable thread.
//!
//! The handler may have had side effects, so it is never run again. The fields are serialized once,
//! to values that are `Send`, and only the render is repeated if it is too expensive to run inline.

use std::future::{pending, poll_fn};
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use minijinja::Value;
use serde::Serialize;

use super::objects::{LookupState, Variables};
use super::serializer::ValueSerializer;
use super::source::TypedTemplate;
use crate::content::{Message, Reply};
use crate::error::{Error, ErrorKind, Result, convert_panic};
use crate::handler::{Context, HandlerOutput};
use crate::processor::RequestHandle;
use crate::protocol::RpcError;

/// Receives the fields of a struct that derives `Template`.
pub struct TemplateFields<'a> {
    template: &'a TypedTemplate,
    serializer: &'a ValueSerializer<'a>,
    values: Vec<Value>,
    error: Option<Error>,
}

impl TemplateFields<'_> {
    /// Serializes the next field, if the template reads it.
    pub fn add_field<T: Serialize + ?Sized>(&mut self, field: &T) {
        let index = self.values.len();
        let mut value = Value::UNDEFINED;
        if self.template.is_field_used[index] {
            match field.serialize(self.serializer) {
                Ok(serialized) => value = serialized,
                Err(cause) => {
                    let path = &self.template.compiled.display_path;
                    let name = self.template.field_names[index];
                    let message = format!("{path}: cannot serialize the field {name:?}: {cause}");
                    self.error.get_or_insert(message.into());
                }
            }
        }
        self.values.push(value);
    }
}

/// A template and the values of its variables.
pub(super) struct RenderJob {
    template: Arc<TypedTemplate>,
    variables: Value,
    lookups: Option<Arc<LookupState>>,
}

impl RenderJob {
    pub fn new(
        template: Arc<TypedTemplate>,
        serialize_fields: &dyn Fn(&mut TemplateFields<'_>),
    ) -> Result<Self> {
        let serializer = ValueSerializer::new(&template.optional_keys);
        let mut fields = TemplateFields {
            template: &template,
            serializer: &serializer,
            values: Vec::with_capacity(template.field_names.len()),
            error: None,
        };
        serialize_fields(&mut fields);
        if let Some(error) = fields.error {
            return Err(error);
        }
        Ok(Self {
            variables: Value::from_object(Variables {
                names: template.field_names,
                values: fields.values,
            }),
            lookups: serializer.into_lookups(),
            template,
        })
    }

    /// Renders now if that is cheap, and otherwise on the blocking pool where possible.
    pub fn start_render(self, context: Context<'_>) -> HandlerOutput<'_, Reply> {
        if let Some(result) = self.try_render_inline() {
            return HandlerOutput::Ready(result);
        }
        match context.inner.handle {
            Some(handle) if !context.inner.may_block => {
                HandlerOutput::Pending(Box::pin(self.render_on_blocking_pool(context, handle)))
            }
            // A request that is answered inline cannot wait without being dispatched again. The
            // step limit bounds this render, and if it is slow, `LatencyMonitor` moves the later
            // calls of the handler to the blocking pool.
            _ => HandlerOutput::Ready(self.render_with_timeout(context)),
        }
    }

    pub fn render_on_current_thread(&self, context: Context<'_>) -> Result<Reply> {
        self.try_render_inline()
            .unwrap_or_else(|| self.render_with_timeout(context))
    }

    pub fn render_to_completion(&self) -> Result<Reply> {
        self.render_until(pending())
    }

    fn try_render_inline(&self) -> Option<Result<Reply>> {
        let compiled = &self.template.compiled;
        let result = compiled.try_render_inline(self.variables.clone())?;
        Some(self.build_reply(result))
    }

    fn render_until(&self, cancelled: impl Future<Output = ()> + Send + 'static) -> Result<Reply> {
        let compiled = &self.template.compiled;
        self.build_reply(compiled.render_until(self.variables.clone(), cancelled))
    }

    /// Checks the time itself, because no timer can fire while this thread is the request's task.
    fn render_with_timeout(&self, context: Context<'_>) -> Result<Reply> {
        let timeout = context.get_settings().limits.handler_timeout;
        let start = Instant::now();
        let has_timed_out = move || start.elapsed() > timeout;
        let mut cancelled = Box::pin(context.cancelled());
        // The renderer polls this future repeatedly, so it needs no waker.
        let result = self.render_until(poll_fn(move |task| {
            if has_timed_out() {
                Poll::Ready(())
            } else {
                cancelled.as_mut().poll(task)
            }
        }));
        if result.is_err() && has_timed_out() {
            let message = format!("Rendering took longer than {timeout:?} (`handler_timeout`)");
            let error = Error::from_rpc_error(RpcError::new(RpcError::INTERNAL, message));
            return Err(error.with_kind(ErrorKind::Timeout));
        }
        result
    }

    async fn render_on_blocking_pool(
        self,
        context: Context<'_>,
        handle: &RequestHandle,
    ) -> Result<Reply> {
        let acquired = handle.tracker.blocking.acquire_permit().await;
        let (permit, _active) = acquired.map_err(Error::from_rpc_error)?;
        let cancelled = context.cancelled();
        match tokio::task::spawn_blocking(move || (self.render_until(cancelled), permit)).await {
            Ok((result, _permit)) => result,
            Err(error) => match error.try_into_panic() {
                Ok(payload) => Err(convert_panic(&*payload)),
                Err(error) => Err(error.into()),
            },
        }
    }

    fn build_reply(&self, result: Result<Vec<Message>>) -> Result<Reply> {
        let lookups = self.lookups.as_deref();
        let Some(cause) = lookups.and_then(LookupState::get_first_error) else {
            return result.map(Reply::from);
        };
        // minijinja's error has the line, but not the name of the field.
        let location = match result {
            Ok(_) => self.template.compiled.display_path.clone(),
            Err(error) => error.to_string(),
        };
        Err(format!("{location}: {cause}").into())
    }
}
