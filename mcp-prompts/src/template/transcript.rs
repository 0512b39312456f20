//! Assembles a prompt file's literal text, values and embedded files into escaped messages.

use crate::content::{Content, Message, Role};
use crate::error::{Error, Result};
use crate::escape::Text;
use crate::files::MAX_OUTPUT_SIZE;

#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    /// The template's literal text, whose delimiters determine how values are escaped.
    Literal(&'a str),
    Value(&'a str),
    /// A value whose lines the template has already indented.
    IndentedValue(&'a str),
}

impl Piece<'_> {
    fn is_blank(&self) -> bool {
        match self {
            Self::Literal(literal) => literal.trim_start().is_empty(),
            Self::Value(value) | Self::IndentedValue(value) => value.is_empty(),
        }
    }
}

pub(crate) struct Transcript<'a> {
    messages: Vec<Message>,
    role: Role,
    /// The pieces since the start of the current turn or its last embedded file.
    pieces: Vec<Piece<'a>>,
    /// The current turn is escaped as a whole, so that an element can enclose an embedded file.
    turn_text: Text,
    /// One entry for each separator in `turn_text`.
    turn_files: Vec<Content>,
    /// The size in bytes of all messages before escaping.
    total_size: usize,
}

impl<'a> Transcript<'a> {
    pub fn new() -> Self {
        let mut pieces = Vec::with_capacity(16);
        // The body starts at the start of a line, unlike the text after a `turn` call.
        pieces.push(Piece::Literal("\n"));
        Self {
            messages: Vec::new(),
            role: Role::User,
            pieces,
            turn_text: Text::new(),
            turn_files: Vec::new(),
            total_size: 0,
        }
    }

    pub fn push(&mut self, piece: Piece<'a>) -> Result<()> {
        let (Piece::Literal(text) | Piece::Value(text) | Piece::IndentedValue(text)) = piece;
        self.pieces.push(piece);
        self.add_size(text.len())
    }

    /// Removes the current line if it has only the template's whitespace, and otherwise ends it.
    pub(super) fn push_optional_line_break(&mut self) -> Result<()> {
        while let Some(piece) = self.pieces.last_mut() {
            match piece {
                Piece::Literal(literal) => match literal.trim_end_matches([' ', '\t']) {
                    "" => {}
                    trimmed if trimmed.ends_with('\n') => {
                        *literal = trimmed;
                        return Ok(());
                    }
                    _ => break,
                },
                Piece::Value("") | Piece::IndentedValue("") => {}
                Piece::Value(_) | Piece::IndentedValue(_) => break,
            }
            self.pieces.pop();
        }
        self.push(Piece::Literal("\n"))
    }

    pub(super) fn start_turn(&mut self, role: Role) {
        self.end_turn();
        self.role = role;
    }

    /// Adds `content` to the current turn as a separate message. `size` is its size in bytes.
    pub(super) fn push_file(&mut self, content: Content, size: usize) -> Result<()> {
        self.add_size(size)?;
        self.flush_pieces();
        self.turn_text.push_separator();
        self.turn_files.push(content);
        Ok(())
    }

    pub fn finish(mut self) -> Vec<Message> {
        self.end_turn();
        if self.messages.is_empty() {
            vec![Message::user("")]
        } else {
            self.messages
        }
    }

    fn end_turn(&mut self) {
        self.flush_pieces();
        let role = self.role;
        let mut files = self.turn_files.drain(..);
        self.turn_text.finish_segments(|text| {
            let text = (!text.is_empty()).then(|| Content::from(text));
            let contents = text.into_iter().chain(files.next());
            self.messages
                .extend(contents.map(|content| Message { role, content }));
        });
    }

    fn add_size(&mut self, size: usize) -> Result<()> {
        self.total_size += size;
        if self.total_size > MAX_OUTPUT_SIZE {
            let limit = MAX_OUTPUT_SIZE >> 20;
            return Err(Error::refused(format!(
                "The rendered prompt exceeds the limit of {limit} MiB"
            )));
        }
        Ok(())
    }

    /// Moves `pieces` to `turn_text`, without the template's leading and trailing blank lines.
    /// Values are not trimmed.
    fn flush_pieces(&mut self) {
        let has_content = |piece: &Piece<'_>| !piece.is_blank();
        if let Some(first_index) = self.pieces.iter().position(has_content)
            && let Some(last_index) = self.pieces.iter().rposition(has_content)
        {
            if let Piece::Literal(literal) = &mut self.pieces[last_index] {
                *literal = literal.trim_end();
            }
            let indentation = trim_leading_whitespace(&mut self.pieces[..=first_index]);
            self.turn_text.template(&indentation);
            for piece in &self.pieces[first_index..=last_index] {
                match piece {
                    Piece::Literal(literal) => self.turn_text.template(literal),
                    Piece::Value(value) => self.turn_text.value(value),
                    Piece::IndentedValue(value) => self.turn_text.push_indented_value(value),
                };
            }
        }
        self.pieces.clear();
    }
}

/// Trims the start of each literal, and returns the trimmed whitespace after the last line break.
fn trim_leading_whitespace(pieces: &mut [Piece<'_>]) -> String {
    let mut indentation = None::<String>;
    for piece in pieces {
        let Piece::Literal(literal) = piece else {
            continue;
        };
        let (whitespace, trimmed) = literal.split_at(literal.len() - literal.trim_start().len());
        match (whitespace.rsplit_once('\n'), &mut indentation) {
            (Some((_, spaces)), _) => indentation = Some(spaces.into()),
            (None, Some(indentation)) => *indentation += whitespace,
            (None, None) => {}
        }
        *literal = trimmed;
    }
    indentation.unwrap_or_default()
}
