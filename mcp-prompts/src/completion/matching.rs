//! Matches one candidate against the text that the user has typed.

use unicode_normalization::char::decompose_canonical;

use crate::argument::choice::fold_character;

/// How a candidate matches the query, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MatchQuality {
    Exact,
    Prefix,
    Substring,
    Subsequence,
}

/// The sort key of a match. Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MatchRank {
    quality: MatchQuality,
    /// Whether `quality` holds only if accents are ignored.
    differs_in_accents: bool,
}

impl From<MatchQuality> for MatchRank {
    fn from(quality: MatchQuality) -> Self {
        Self {
            quality,
            differs_in_accents: false,
        }
    }
}

/// Matches candidates, ignoring case and accents, and treating `-`, `_` and space as equal.
pub(super) struct Matcher {
    /// The typed text, folded and without accents.
    query: String,
    /// The typed text, folded, if it is not ASCII.
    accented_query: Option<String>,
    /// These two buffers are reused for each candidate, to avoid allocations.
    unaccented_candidate: String,
    folded_candidate: String,
}

impl Matcher {
    pub fn new(typed_text: &str) -> Self {
        let fold_query = |text: &str| text.chars().map(fold_character).collect();
        let mut buffer = String::new();
        let unaccented_text = remove_accents(typed_text, &mut buffer);
        Self {
            query: fold_query(unaccented_text),
            accented_query: (!typed_text.is_ascii()).then(|| fold_query(typed_text)),
            unaccented_candidate: buffer,
            folded_candidate: String::new(),
        }
    }

    pub fn match_text(&mut self, candidate: &str) -> Option<MatchRank> {
        let unaccented = remove_accents(candidate, &mut self.unaccented_candidate);
        let quality = match_query(&self.query, unaccented, &mut self.folded_candidate)?;
        let differs_in_accents = match &self.accented_query {
            Some(query) => {
                match_query(query, candidate, &mut self.folded_candidate) != Some(quality)
            }
            // The user may have omitted the accents, so they order only exact matches.
            None => quality == MatchQuality::Exact && !candidate.is_ascii(),
        };
        Some(MatchRank {
            quality,
            differs_in_accents,
        })
    }
}

/// `query` must be folded already.
fn match_query(query: &str, candidate: &str, buffer: &mut String) -> Option<MatchQuality> {
    let mut characters = candidate.chars().map(fold_character);
    let mut is_prefix = true;
    for expected in query.chars() {
        is_prefix &= characters.position(|character| character == expected)? == 0;
    }
    if is_prefix {
        let is_exact = characters.next().is_none() && !query.is_empty();
        return Some(if is_exact {
            MatchQuality::Exact
        } else {
            MatchQuality::Prefix
        });
    }
    buffer.clear();
    buffer.extend(candidate.chars().map(fold_character));
    Some(if buffer.contains(query) {
        MatchQuality::Substring
    } else {
        MatchQuality::Subsequence
    })
}

/// Returns `text` in canonical decomposition and without accents. Only non-ASCII text is copied to
/// `buffer`.
fn remove_accents<'a>(text: &'a str, buffer: &'a mut String) -> &'a str {
    if text.is_ascii() {
        return text;
    }
    buffer.clear();
    for character in text.chars() {
        decompose_canonical(character, |part| {
            if !is_accent(part) {
                buffer.push(get_base_letter(part));
            }
        });
    }
    buffer
}

/// Returns whether `character` is a diacritic of Latin, Greek or Cyrillic, a Hebrew point or an
/// Arabic vowel mark. Users omit these, but not other combining marks such as Indic vowel signs.
fn is_accent(character: char) -> bool {
    matches!(
        character,
        '\u{300}'..='\u{36f}'
            | '\u{5b0}'..='\u{5bd}'
            | '\u{5c1}'..='\u{5c2}'
            | '\u{64b}'..='\u{655}'
    )
}

/// Maps the letters with a stroke and the dotless `ı`, which Unicode does not decompose.
fn get_base_letter(character: char) -> char {
    match character {
        'Đ' | 'đ' => 'd',
        'Ħ' | 'ħ' => 'h',
        'ı' => 'i',
        'Ł' | 'ł' => 'l',
        'Ø' | 'ø' => 'o',
        _ => character,
    }
}
