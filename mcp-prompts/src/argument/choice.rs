//! Matches text against a fixed set of values.

use std::fmt;
use std::marker::PhantomData;

use crate::message_format::format_list;

/// Pairs of an alias and the index of the name that it refers to.
pub(crate) type Aliases = &'static [(&'static str, usize)];

/// Parses text with a type's own `FromStr`, and returns the `Display` form of the value.
pub(crate) type ChoiceNormalizer = fn(&str) -> Option<String>;

/// The error of parsing a `T` that derives [`Choice`](crate::Choice).
///
/// ```
/// #[derive(mcp_prompts::Choice, Debug)]
/// enum Tone { Formal, Casual }
///
/// assert_eq!("rude".parse::<Tone>().unwrap_err().to_string(), "expected one of formal, casual");
/// ```
pub struct UnknownChoice<T> {
    pub(super) names: &'static [&'static str],
    pub(super) aliases: Aliases,
    choice_type: PhantomData<fn() -> T>,
}

impl<T> fmt::Display for UnknownChoice<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = format_list(self.names.iter().copied());
        write!(formatter, "expected one of {names}")
    }
}

impl<T> fmt::Debug for UnknownChoice<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("UnknownChoice")
            .field(&self.names)
            .finish()
    }
}

impl<T> PartialEq for UnknownChoice<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> std::error::Error for UnknownChoice<T> {}

/// Lowercases `character`, and maps the separators `_` and space to `-`.
pub(crate) fn fold_character(character: char) -> char {
    match character {
        '_' | ' ' => '-',
        ..='\x7f' => character.to_ascii_lowercase(),
        // Greek uses `ς` at the end of a word, and a prefix of a longer word must match too.
        'ς' => 'σ',
        _ => character.to_lowercase().next().unwrap_or(character),
    }
}

/// Lowercases in full before folding: `İ` becomes `i` and a combining dot, which distinguishes it
/// from `I`. The macro crate repeats this rule to detect duplicate choices.
fn fold_text(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .flat_map(char::to_lowercase)
        .map(fold_character)
}

/// Returns the index of the exact match, or else of the first match after folding.
fn find_name<'n>(mut names: impl Iterator<Item = &'n str> + Clone, text: &str) -> Option<usize> {
    let exact_index = names.clone().position(|name| name == text);
    exact_index.or_else(|| names.position(|name| fold_text(name).eq(fold_text(text))))
}

/// Returns the index in `names` of the choice that `text` selects by name or by alias.
pub(super) fn find_choice<'n>(
    names: impl Iterator<Item = &'n str> + Clone,
    aliases: Aliases,
    text: &str,
) -> Option<usize> {
    let text = text.trim();
    find_name(names, text).or_else(|| {
        let alias_index = find_name(aliases.iter().map(|(alias, _)| *alias), text)?;
        Some(aliases[alias_index].1)
    })
}

/// Returns the index of the variant of `T` that `text` selects. `derive(Choice)` calls it.
pub fn parse_choice<T>(
    text: &str,
    names: &'static [&'static str],
    aliases: Aliases,
) -> Result<usize, UnknownChoice<T>> {
    find_choice(names.iter().copied(), aliases, text).ok_or(UnknownChoice {
        names,
        aliases,
        choice_type: PhantomData,
    })
}

/// Writes the `impl FromStr` of `derive(Choice)`.
///
/// If the type already implements `FromStr`, rustc reports conflicting impls (E0119) and suppresses
/// every error that could be customized. It does print the name of the macro that wrote the impl, so
/// that name is the advice.
#[doc(hidden)]
#[macro_export]
macro_rules! if_the_type_has_from_str_replace_derive_choice_with_arg_choices {
    (impl [$($generics:tt)*] $name:ident [$($bounds:tt)*] { $($items:tt)* }) => {
        #[automatically_derived]
        impl $($generics)* ::core::str::FromStr for $name $($bounds)* { $($items)* }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_index(names: &[&str], text: &str) -> Option<usize> {
        find_choice(names.iter().copied(), &[("rw", 0), ("Other", 0)], text)
    }

    #[test]
    fn case_separators_and_surrounding_whitespace_are_ignored() {
        for text in ["read-write", "READ_WRITE", " Read Write\n", "RW"] {
            assert_eq!(find_index(&["read-write", "none"], text), Some(0), "{text}");
        }
        for text in ["", "read", "readwrite", "read--write"] {
            assert_eq!(find_index(&["read-write", "none"], text), None, "{text}");
        }
    }

    #[test]
    fn exact_match_precedes_folded_match_and_name_precedes_alias() {
        assert_eq!(find_index(&["mb", "MB"], "MB"), Some(1));
        assert_eq!(find_index(&["mb", "MB"], "Mb"), Some(0));
        assert_eq!(find_index(&["first", "other"], "Other"), Some(1));
    }

    #[test]
    fn final_sigma_is_folded_and_dotted_capital_is_distinct() {
        assert_eq!(find_index(&["οδος"], "ΟΔΟΣ"), Some(0));
        assert_eq!(find_index(&["is", "İs"], "İS"), Some(1));
        assert_eq!(find_index(&["İs", "is"], "IS"), Some(1));
    }
}
