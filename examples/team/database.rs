//! Prompts that read the shop's data.

use mcp_prompts::{Context, Error, Message, Result, State, prompt, resource, text};

use super::db::Db;

/// The tables of the shop's database, as they are now.
#[resource(
    uri = "db://schema",
    title = "Database schema",
    mime_type = "application/sql",
    blocking
)]
pub fn schema(db: State<Db>) -> Result<String> {
    Ok(db
        .query_column(
            "SELECT sql || ';' FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name",
            [],
        )?
        .join("\n"))
}

/// Write an SQL query that answers a question about the shop.
#[prompt(title = "Write a database query")]
pub async fn db_query_help(
    /// What you want to know.
    #[arg(non_empty)]
    question: &str,
    cx: Context<'_>,
) -> Result<Vec<Message>> {
    let request = text!(
        "
        Write one read-only SQLite query that answers my question, using only the tables and columns above. State
        any assumption. If the schema cannot answer it, say what is missing.

        <question>{question}</question>
        "
    );
    Ok(vec![
        Message::user(cx.embed("db://schema").await?),
        Message::user(request),
    ])
}

fn list_customer_names(db: &Db) -> Result<Vec<String>> {
    db.query_column("SELECT name FROM customers ORDER BY name", [])
}

/// Prepare a one-page brief for a meeting with a customer.
#[prompt(title = "Prepare a customer brief", blocking)]
pub fn prepare_customer_brief(
    /// The customer's name.
    #[arg(complete = list_customer_names)]
    customer: &str,
    /// What the meeting is for.
    #[arg(default = "a regular check-in")]
    purpose: &str,
    db: State<Db>,
) -> Result<String> {
    let plan = db
        .query_column(
            "SELECT plan FROM customers WHERE name = ?",
            [customer.trim()],
        )?
        .pop();
    let plan =
        plan.ok_or_else(|| Error::invalid_argument("customer", "no customer has that name"))?;
    let query = "SELECT opened || ' (' || status || '): ' || subject
                 FROM tickets JOIN customers ON customers.id = customer_id WHERE name = ? ORDER BY opened";
    let tickets = db.query_column(query, [customer.trim()])?.join("\n");
    Ok(text!(
        r#"
        Prepare a one-page brief for <meeting>{purpose}</meeting>: where we stand, what they are likely to raise,
        and three questions to ask them. Use only these records.

        <customer name="{customer}" plan="{plan}">
        {tickets}
        </customer>
        "#
    ))
}
