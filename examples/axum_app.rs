//! Adds prompts at `/mcp` to an axum application that has its own routes, state and middleware.
//!
//! ```sh
//! cargo run --example axum_app -- 127.0.0.1:8080
//! curl localhost:8080/notes -d 'Fixed the login page'
//! ```

use std::sync::{Arc, Mutex};

use axum::extract::{self, Request};
use axum::routing::get;
use axum::{Json, Router, middleware};
use mcp_prompts::{Context, HttpConfig, Result, Server, State, prompt, text};

/// The state that the routes and the prompt share.
#[derive(Clone, Default)]
struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    fn list_all(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }
}

async fn list_notes(notes: extract::State<Notes>) -> Json<Vec<String>> {
    Json(notes.list_all())
}

async fn add_note(extract::State(notes): extract::State<Notes>, note: String) {
    notes.0.lock().unwrap().push(note);
}

#[derive(Clone)]
struct Language(String);

async fn detect_language(mut request: Request) -> Request {
    let header = request
        .headers()
        .get("accept-language")
        .and_then(|value| value.to_str().ok());
    if let Some(language) = header
        .and_then(|languages| languages.split([',', ';']).next())
        .map(str::to_owned)
    {
        request.extensions_mut().insert(Language(language));
    }
    request
}

/// Turn the team's notes into a status update.
#[prompt]
fn status_update(notes: State<Notes>, cx: Context<'_>) -> String {
    let notes = notes.list_all().join("\n");
    let language = cx.extension().map_or("en", |Language(tag)| tag);
    text!(
        "
        Write a short status update from these notes, in the language <language>{language}</language>.

        <notes>{notes}</notes>
        "
    )
}

#[tokio::main]
async fn main() -> Result<()> {
    let notes = Notes::default();
    let server = Server::builder("notes", "1.0.0")
        .state(notes.clone())
        .prompts([STATUS_UPDATE])
        .build()?;
    let mcp_service = server.http_service(HttpConfig::new());
    let app = Router::new()
        .route("/notes", get(list_notes).post(add_note))
        .route_service("/mcp", mcp_service.clone())
        .layer(middleware::map_request(detect_language))
        .with_state(notes);

    let address = std::env::args().nth(1).unwrap_or("127.0.0.1:8080".into());
    let listener = tokio::net::TcpListener::bind(address).await?;
    eprintln!("notes is serving at http://{}/mcp", listener.local_addr()?);
    let shutdown = async move {
        let _ = tokio::signal::ctrl_c().await;
        // A graceful shutdown waits for all responses, and a subscription never ends by itself.
        mcp_service.close_streams();
    };
    Ok(axum::serve(listener, app)
        .with_graceful_shutdown(shutdown)
        .await?)
}
