//! Splits the input of a command into words.
//!
//! Shell tokenization is unsuitable, because it corrupts `don't`, `#12` and `src\main.rs`.

/// Splits `text` at whitespace outside quotes. If a quote is unclosed, all quotes are literal.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut open_quote = None;
    let mut follows_alphanumeric = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let is_inside_word =
            follows_alphanumeric && characters.peek().is_some_and(|next| next.is_alphanumeric());
        match character {
            '\\' if characters.next_if_eq(&'"').is_some() => word.get_or_insert_default().push('"'),
            '"' | '\'' if open_quote.is_none() && !follows_alphanumeric => {
                open_quote = Some(character);
                word.get_or_insert_default();
            }
            _ if open_quote == Some(character) && !is_inside_word => open_quote = None,
            _ if open_quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
        follows_alphanumeric = character.is_alphanumeric();
    }
    match open_quote {
        None => words.into_iter().chain(word).collect(),
        Some(_) => text.split_whitespace().map(Into::into).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_words() {
        assert_eq!(
            split_words(r#" a "b c" '' "\"d" "#),
            ["a", "b c", "", "\"d"]
        );
    }

    #[test]
    fn apostrophes_and_backslashes_are_literal() {
        assert_eq!(split_words(r"don't a\b #1"), ["don't", r"a\b", "#1"]);
    }

    #[test]
    fn unclosed_quote_makes_all_quotes_literal() {
        assert_eq!(split_words("'a b' \"c"), ["'a", "b'", "\"c"]);
    }
}
