//! An in-memory SQLite database with sample rows.

use std::sync::{Mutex, PoisonError};

use mcp_prompts::Result;
use rusqlite::{Connection, Params};

pub struct Db(Mutex<Connection>);

impl Db {
    pub fn open() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(include_str!("sample.sql"))?;
        Ok(Self(Mutex::new(connection)))
    }

    /// Runs `query` and returns the first column of each row.
    pub fn query_column(&self, query: &str, params: impl Params) -> Result<Vec<String>> {
        let connection = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut statement = connection.prepare(query)?;
        Ok(statement
            .query_map(params, |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }
}
