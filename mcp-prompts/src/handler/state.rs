//! Application state that is injected into handlers and completers.

use std::any::{Any, TypeId};
use std::ops::Deref;
use std::sync::Arc;

/// A value that was passed to [`ServerBuilder::state`](crate::ServerBuilder::state). It is
/// injected into every handler and completer that has a parameter of this type.
///
/// ```
/// use mcp_prompts::{Server, State, prompt, text};
///
/// struct Team { name: &'static str }
///
/// #[prompt]
/// fn standup(team: State<Team>) -> String {
///     text!("Run today's standup for {}.", team.name)
/// }
///
/// Server::builder("demo", "1.0.0").state(Team { name: "payments" }).prompts([STANDUP]).build()?;
/// assert_eq!(standup(State::new(Team { name: "web" })), "Run today's standup for web.");
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Debug)]
pub struct State<T>(Arc<T>);

impl<T> State<T> {
    /// Wraps a value, to call a handler directly in a test.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for State<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Deref for State<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// The state values of a server, by type. There are few, so a linear search is faster than a map.
#[derive(Default)]
pub(crate) struct States(Vec<(TypeId, Arc<dyn Any + Send + Sync>)>);

impl States {
    /// Adds `value`, and returns `false` if a value of type `T` already exists.
    pub fn insert<T: Send + Sync + 'static>(&mut self, value: T) -> bool {
        let is_new = !self.contains_type(TypeId::of::<T>());
        self.0.push((TypeId::of::<T>(), Arc::new(value)));
        is_new
    }

    pub fn contains_type(&self, type_id: TypeId) -> bool {
        self.0.iter().any(|(existing, _)| *existing == type_id)
    }

    pub fn borrow_value<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|(_, value)| value.downcast_ref())
    }

    pub fn get<T: Send + Sync + 'static>(&self) -> Option<State<T>> {
        let (_, value) = self.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?;
        value.clone().downcast().ok().map(State)
    }
}
