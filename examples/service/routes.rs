//! The HTTP routes.

use std::collections::BTreeMap;

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::{get, post, put};
use axum::{Extension, Json, Router, middleware};
use mcp_prompts::{Caller, HttpService, Reply, RpcError, Severity};
use serde_json::json;

use super::application::Application;
use super::authentication::{authenticate_request, get_tenant};
use super::store::{MAX_PROMPTS_PER_TENANT, compile_prompt};

const MAX_MARKDOWN_BYTES: usize = 64 * 1024;

type Rejection = (StatusCode, String);

/// The routes for tenants. Each one needs a bearer token.
pub fn create_tenant_router(application: &Application, mcp_service: HttpService) -> Router {
    let edit_routes = put(save_prompt).delete(delete_prompt);
    let keys = application.keys.clone();
    Router::new()
        .route_service("/mcp", mcp_service)
        .route(
            "/prompts/{name}",
            edit_routes.layer(DefaultBodyLimit::max(MAX_MARKDOWN_BYTES)),
        )
        .route("/prompts/{name}/messages", post(render_messages))
        .route("/prompts/{name}/text", post(render_text))
        .layer(middleware::from_fn_with_state(keys, authenticate_request))
        .with_state(application.clone())
}

/// The routes for operators. They show file paths and the prompt names of all tenants, so they have
/// their own listener.
pub fn create_operations_router(application: &Application) -> Router {
    Router::new()
        .route("/health", get(check_health))
        .route("/metrics", get(export_metrics))
        .with_state(application.clone())
}

async fn save_prompt(
    State(application): State<Application>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    markdown: String,
) -> Result<StatusCode, Rejection> {
    let tenant = authorize_edit(&caller)?;
    // The static prompt would win the name conflict, so the edit would have no effect.
    if application
        .server
        .list()
        .iter()
        .any(|info| info.name == name)
    {
        return Err((
            StatusCode::CONFLICT,
            format!("{name:?} is the name of a static prompt"),
        ));
    }
    // One invalid row would fail all of the tenant's listings.
    if let Err(error) = compile_prompt(&name, &markdown) {
        return Err((StatusCode::UNPROCESSABLE_ENTITY, error.to_string()));
    }
    let is_saved = application.store.save_prompt(tenant, name, markdown).await;
    if !is_saved.map_err(log_internal_error)? {
        let message = format!("a tenant can have at most {MAX_PROMPTS_PER_TENANT} prompts");
        return Err((StatusCode::CONFLICT, message));
    }
    Ok(StatusCode::NO_CONTENT)
}

async fn delete_prompt(
    State(application): State<Application>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
) -> Result<StatusCode, Rejection> {
    let tenant = authorize_edit(&caller)?;
    let is_deleted = application.store.delete_prompt(tenant, name).await;
    if !is_deleted.map_err(log_internal_error)? {
        return Err((StatusCode::NOT_FOUND, "no such prompt".into()));
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Runs a prompt for a program that is not an MCP client. Middleware applies as it does on `/mcp`.
async fn render_messages(
    State(application): State<Application>,
    Extension(caller): Extension<Caller>,
    Path(name): Path<String>,
    Json(arguments): Json<BTreeMap<String, String>>,
) -> Result<Json<Reply>, Rejection> {
    let arguments: Vec<_> = arguments
        .iter()
        .map(|(name, value)| (name.as_str(), value.as_str()))
        .collect();
    match application
        .server
        .bind_caller(caller)
        .get(&name, &arguments)
        .await
    {
        Ok(reply) => Ok(Json(reply)),
        Err(error) if error.code == RpcError::INVALID_PARAMS => {
            Err((StatusCode::BAD_REQUEST, error.message))
        }
        Err(error) => Err((StatusCode::INTERNAL_SERVER_ERROR, error.message)),
    }
}

/// Like [`render_messages`], for a model API that takes a single text.
async fn render_text(
    application: State<Application>,
    caller: Extension<Caller>,
    name: Path<String>,
    arguments: Json<BTreeMap<String, String>>,
) -> Result<String, Rejection> {
    let reply = render_messages(application, caller, name, arguments).await?;
    Ok(reply.flatten_to_text())
}

/// Responds with 503 only if the database is unavailable. After an invalid override the last valid
/// template is still served, so the replica is degraded but must stay in the load balancer.
async fn check_health(State(application): State<Application>) -> impl IntoResponse {
    let diagnostics = application.server.list_diagnostics();
    let has_load_error = diagnostics
        .iter()
        .any(|diagnostic| diagnostic.severity == Severity::Error);
    let (status_code, status) = match application.store.list_revisions().await {
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
        Ok(_) if has_load_error => (StatusCode::OK, "degraded"),
        Ok(_) => (StatusCode::OK, "ok"),
    };
    (
        status_code,
        Json(json!({"status": status, "diagnostics": diagnostics})),
    )
}

async fn export_metrics(
    State(application): State<Application>,
) -> Result<impl IntoResponse, Rejection> {
    let content_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    let text = application
        .metrics
        .encode_text()
        .map_err(log_internal_error)?;
    Ok(([(header::CONTENT_TYPE, content_type)], text))
}

/// Returns the tenant whose prompts `caller` may edit.
fn authorize_edit(caller: &Caller) -> Result<String, Rejection> {
    match get_tenant(caller) {
        Some(tenant) if caller.has_scope("prompts:edit") => Ok(tenant.to_owned()),
        _ => Err((
            StatusCode::FORBIDDEN,
            "the token lacks the scope \"prompts:edit\"".into(),
        )),
    }
}

fn log_internal_error(error: anyhow::Error) -> Rejection {
    eprintln!("request failed: {error:#}");
    (StatusCode::INTERNAL_SERVER_ERROR, "internal error".into())
}
