//! The arguments that a closure handler receives.

use std::borrow::Cow;

/// The validated arguments of a prompt that is built at run time, including defaults. Choices,
/// integers and booleans are in canonical form, and a number keeps the digits that were sent.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> mcp_prompts::Result<()> {
/// use mcp_prompts::{Argument, Prompt, Server, text};
///
/// let audit = Prompt::builder("audit")
///     .argument(Argument::new("areas").choices(["auth", "billing"]).list())
///     .handler(|values, _cx| {
///         text!("Audit {}.", values.list("areas").collect::<Vec<_>>().join(" and "))
///     });
/// let server = Server::builder("demo", "1.0.0").prompts([audit]).build()?;
/// let reply = server.get("audit", &[("areas", "AUTH, Billing")]).await?;
/// assert_eq!(reply.messages[0].text(), Some("Audit auth and billing."));
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Values<'a>(pub(super) Vec<(&'a str, Vec<Cow<'a, str>>)>);

impl Values<'_> {
    /// Returns the value of the argument `name`, or `None` if it is unset. For a list, returns the
    /// first item.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.list(name).next()
    }

    /// Iterates over the items of the argument `name`. An unset argument has no items.
    pub fn list<'s>(&'s self, name: &str) -> impl Iterator<Item = &'s str> + use<'s> {
        let entry = self.0.iter().find(|(candidate, _)| *candidate == name);
        let items: &'s [Cow<'s, str>] = entry.map_or(&[], |(_, items)| items);
        items.iter().map(|item| &**item)
    }
}
