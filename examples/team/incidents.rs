//! Prompts for incident response and postmortems.

use mcp_prompts::{Choice, Context, Error, Form, Message, Result, State, prompt, resource, text};

use super::db::Db;

#[derive(Choice, Clone, Copy)]
pub enum Service {
    Checkout,
    Search,
}

#[derive(Choice, Clone, Copy)]
pub enum Severity {
    Minor,
    Major,
    Critical,
}

#[derive(Form)]
struct Observations {
    /// What is going wrong, as seen from outside.
    #[arg(title = "Symptom", non_empty)]
    symptom: String,
    /// Whether anything was deployed in the last hour.
    #[arg(title = "Recent deploy", default = false)]
    recent_deploy: bool,
}

/// What to do when a service is failing.
#[resource(
    uri = "runbook://{service}",
    title = "Runbook",
    mime_type = "text/markdown"
)]
pub fn runbook(service: Service) -> &'static str {
    match service {
        Service::Checkout => {
            "# Checkout\n\n\
             1. If it was deployed in the last hour, roll back before looking further.\n\
             2. Check the payment provider's status page. If that is down, switch to queued payments.\n\
             3. Check the database pool. Above 90%, end the longest transactions."
        }
        Service::Search => {
            "# Search\n\n\
             1. Check the index's health. If a shard is missing, serve from the last snapshot.\n\
             2. Pause any reindexing.\n\
             3. If latency stays above 2 s, turn off suggestions."
        }
    }
}

/// Decide what to do first about a failing service.
#[prompt(title = "Triage an incident")]
pub async fn incident_triage(
    /// The service that is failing.
    service: Service,
    /// How bad it is.
    #[arg(default = Severity::Major)]
    severity: Severity,
    cx: Context<'_>,
) -> Result<Vec<Message>> {
    let observations = if cx.can_ask() {
        cx.ask("observations", "What do you see?").await?
    } else {
        None
    };
    let details = match observations {
        Some(Observations {
            symptom,
            recent_deploy,
        }) => {
            text!("<symptom>{symptom}</symptom>\nDeployed in the last hour: {recent_deploy}.")
        }
        None => "First ask me for the symptom, and whether anything was deployed in the last hour."
            .into(),
    };
    let request = text!(
        "
        We have a {severity} incident in {service}. Follow the runbook above, and put restoring service before
        finding the cause. Give me one step at a time, with what I should see if it worked.

        {details}
        "
    );
    Ok(vec![
        Message::user(cx.embed(&format!("runbook://{service}")).await?),
        Message::user(request),
    ])
}

fn list_incident_ids(db: &Db) -> Result<Vec<String>> {
    db.query_column(
        "SELECT CAST(id AS TEXT) FROM incidents ORDER BY id DESC",
        [],
    )
}

/// Write the timeline and lessons of an incident.
#[prompt(title = "Summarize an incident", blocking)]
pub fn summarize_incident(
    /// The incident's number.
    #[arg(complete = list_incident_ids)]
    id: u32,
    db: State<Db>,
) -> Result<Vec<Message>> {
    let log = db
        .query_column("SELECT log FROM incidents WHERE id = ?", [id])?
        .pop();
    let log = log.ok_or_else(|| Error::invalid_argument("id", "no such incident"))?;
    let request = text!(
        "
        Summarize incident {id} without blame: a timeline, the impact, the cause, and at most three actions that
        would have prevented it or shortened it. Mark whatever the log does not show as a guess.

        <log>
        {log}
        </log>
        "
    );
    Ok(vec![
        Message::user(request),
        Message::assistant("Timeline:"),
    ])
}
