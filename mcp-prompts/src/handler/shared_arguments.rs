//! Structs whose fields are arguments.

use super::Parameters;
use crate::argument::Argument;

/// A struct of arguments that several prompts can share. Derive it, and mark a parameter of this
/// type with `#[arg(flatten)]`; the [derive macro](macro@crate::Arguments) has an example.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be flattened into arguments",
    label = "`#[arg(flatten)]` requires a struct that derives `Arguments`"
)]
pub trait Arguments: Sized {
    /// Returns one declaration per field, in the order in which `read_arguments` reads them.
    #[doc(hidden)]
    fn declare_arguments() -> Vec<Argument>;

    #[doc(hidden)]
    fn read_arguments(parameters: &mut Parameters<'_>) -> Option<Self>;
}
