//! Public read access to an argument's type, choices and default.

use super::{Argument, Kind};

/// The type of an argument's value, or of each item if the argument is a list.
///
/// ```
/// use mcp_prompts::{ArgumentType, Server, prompt, text};
///
/// #[prompt]
/// fn quiz(#[arg(choices = ["easy", "hard"])] level: &str, #[arg(default = 5)] count: u8) -> String {
///     text!("Ask me {count} {level} questions.")
/// }
///
/// let prompts = Server::builder("demo", "1.0.0").prompts([QUIZ]).build()?.list();
/// let [level, count] = &prompts[0].arguments[..] else { unreachable!() };
/// assert_eq!(level.get_type(), ArgumentType::Choice);
/// assert_eq!(level.list_choices(), ["easy", "hard"]);
/// assert_eq!(count.get_type(), ArgumentType::Integer { min: 0, max: 255 });
/// assert_eq!(count.get_default(), Some("5"));
/// # Ok::<(), mcp_prompts::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArgumentType {
    /// Any text.
    Text,
    /// True or false.
    Boolean,
    /// An integer in a range.
    Integer {
        /// The lowest valid value.
        min: i128,
        /// The highest valid value.
        max: u128,
    },
    /// A finite number.
    Number,
    /// One of the values that [`Argument::list_choices`] returns.
    Choice,
    /// Any other `FromStr` type.
    Parsed {
        /// The name of the Rust type without its path and type parameters, such as `Url`.
        type_name: &'static str,
    },
}

impl Argument {
    /// Returns the type of the value, or of each item if the argument [is a list](Self::is_list).
    pub fn get_type(&self) -> ArgumentType {
        match self.kind {
            Kind::Text => ArgumentType::Text,
            Kind::Boolean => ArgumentType::Boolean,
            Kind::Integer { min, max } => ArgumentType::Integer { min, max },
            Kind::Number => ArgumentType::Number,
            Kind::Choice(..) => ArgumentType::Choice,
            Kind::Parsed(type_name) => ArgumentType::Parsed { type_name },
        }
    }

    /// Returns whether the argument accepts several values.
    pub fn is_list(&self) -> bool {
        self.is_list
    }

    /// Returns the choices in canonical form, without aliases. The slice is empty unless the type
    /// is [`ArgumentType::Choice`].
    pub fn list_choices(&self) -> &[String] {
        match &self.kind {
            Kind::Choice(choices, _) => choices,
            _ => &[],
        }
    }

    /// Returns the default as a user would type it. Returns `None` if there is no default, or if it
    /// is [computed](Self::has_computed_default).
    pub fn get_default(&self) -> Option<&str> {
        self.shown_default.as_deref()
    }

    /// Returns whether the default is an expression that is evaluated for each request, or a
    /// constant without a text form.
    pub fn has_computed_default(&self) -> bool {
        self.has_computed_default
    }

    /// Returns the value of `#[arg(example = ..)]` or [`set_example`](Self::set_example).
    pub fn get_example(&self) -> Option<&str> {
        self.example.as_deref()
    }
}
