//! The tenants' own prompts, in SQLite.
//!
//! Every edit increments its tenant's revision in the same transaction. Each request compares that
//! revision with the cache's, so a replica serves another replica's edit immediately.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::Context as _;
use mcp_prompts::{Context, Prompt, PromptProvider};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};

use super::authentication::{NAME_RULE, is_valid_name, require_tenant};

pub const MAX_PROMPTS_PER_TENANT: i64 = 100;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS prompts (
        tenant TEXT NOT NULL,
        name TEXT NOT NULL,
        markdown TEXT NOT NULL,
        PRIMARY KEY (tenant, name)
    );
    CREATE TABLE IF NOT EXISTS revisions (tenant TEXT PRIMARY KEY, revision INTEGER NOT NULL);
";

const INCREMENT_REVISION: &str =
    "INSERT INTO revisions VALUES (?1, 1) ON CONFLICT DO UPDATE SET revision = revision + 1";

pub struct TenantStore {
    connection: Arc<tokio::sync::Mutex<Connection>>,
    cache: Mutex<HashMap<String, CacheEntry>>,
}

struct CacheEntry {
    revision: i64,
    prompts: Vec<Prompt>,
}

/// Compiles `markdown`, which has the format of a prompt file but cannot read other files.
pub fn compile_prompt(name: &str, markdown: &str) -> anyhow::Result<Prompt> {
    anyhow::ensure!(is_valid_name(name), "name {name:?} {NAME_RULE}");
    let prompt = Prompt::from_markdown(&format!("{name}.md"), markdown)?;
    let actual_name = &prompt.get_info().name;
    anyhow::ensure!(
        actual_name == name,
        "the prompt is named {actual_name:?}, expected {name:?}"
    );
    Ok(prompt)
}

impl TenantStore {
    pub fn open_database(path: &Path) -> anyhow::Result<Self> {
        // While another replica holds a lock, rusqlite retries for 5 seconds.
        let connection = Connection::open(path).with_context(|| format!("cannot open {path:?}"))?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self {
            connection: Arc::new(connection.into()),
            cache: Mutex::default(),
        })
    }

    /// Stores `markdown`, which must have passed [`compile_prompt`]. Returns `false` and changes
    /// nothing if the tenant would exceed [`MAX_PROMPTS_PER_TENANT`].
    pub async fn save_prompt(
        &self,
        tenant: String,
        name: String,
        markdown: String,
    ) -> anyhow::Result<bool> {
        self.run_query(move |connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let count_sql = "SELECT count(*) FROM prompts WHERE tenant = ?1 AND name != ?2";
            let other_count: i64 =
                transaction.query_one(count_sql, [&tenant, &name], |row| row.get(0))?;
            if other_count >= MAX_PROMPTS_PER_TENANT {
                return Ok(false);
            }
            transaction.execute(
                "REPLACE INTO prompts VALUES (?1, ?2, ?3)",
                [&tenant, &name, &markdown],
            )?;
            transaction.execute(INCREMENT_REVISION, [&tenant])?;
            transaction.commit().map(|()| true)
        })
        .await
    }

    /// Returns whether the prompt existed.
    pub async fn delete_prompt(&self, tenant: String, name: String) -> anyhow::Result<bool> {
        self.run_query(move |connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let sql = "DELETE FROM prompts WHERE tenant = ?1 AND name = ?2";
            if transaction.execute(sql, [&tenant, &name])? == 0 {
                return Ok(false);
            }
            transaction.execute(INCREMENT_REVISION, [&tenant])?;
            transaction.commit().map(|()| true)
        })
        .await
    }

    pub async fn list_revisions(&self) -> anyhow::Result<HashMap<String, i64>> {
        self.run_query(|connection| {
            let mut statement = connection.prepare("SELECT tenant, revision FROM revisions")?;
            statement.query_map([], |row| row.try_into())?.collect()
        })
        .await
    }

    async fn read_revision(&self, tenant: String) -> anyhow::Result<i64> {
        let sql = "SELECT revision FROM revisions WHERE tenant = ?1";
        let revision = self.run_query(move |connection| {
            connection
                .query_one(sql, [tenant], |row| row.get(0))
                .optional()
        });
        Ok(revision.await?.unwrap_or(0))
    }

    async fn load_prompts(&self, tenant: String) -> anyhow::Result<Vec<Prompt>> {
        let rows: Vec<(String, String)> = self
            .run_query(move |connection| {
                let sql = "SELECT name, markdown FROM prompts WHERE tenant = ?1";
                connection
                    .prepare(sql)?
                    .query_map([tenant], |row| row.try_into())?
                    .collect()
            })
            .await?;
        let compile_rows = move || {
            rows.iter()
                .map(|(name, markdown)| compile_prompt(name, markdown))
                .collect()
        };
        tokio::task::spawn_blocking(compile_rows).await?
    }

    async fn run_query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let mut connection = self.connection.clone().lock_owned().await;
        Ok(tokio::task::spawn_blocking(move || query(&mut connection)).await??)
    }
}

impl PromptProvider for TenantStore {
    async fn list_prompts(&self, cx: Context<'_>) -> mcp_prompts::Result<Vec<Prompt>> {
        let tenant = require_tenant(cx.caller())?;
        // Read the revision before the rows, so that an entry is never older than its revision.
        let revision = self.read_revision(tenant.to_owned()).await?;
        if let Some(entry) = self.cache.lock().unwrap().get(tenant)
            && entry.revision == revision
        {
            return Ok(entry.prompts.clone());
        }
        let prompts = self.load_prompts(tenant.to_owned()).await?;
        let entry = CacheEntry {
            revision,
            prompts: prompts.clone(),
        };
        self.cache.lock().unwrap().insert(tenant.to_owned(), entry);
        Ok(prompts)
    }
}
