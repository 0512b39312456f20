//! Assembles and runs one replica.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use mcp_prompts::{HttpConfig, Server};
use tokio::net::TcpListener;

use super::authentication::{TokenKeys, get_tenant};
use super::metrics::Metrics;
use super::store::TenantStore;
use super::{prompts, routes};

const POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Settings {
    /// The SQLite file, which is created if it does not exist
    #[arg(long)]
    pub database: PathBuf,
    /// The directory of git repositories, each at TENANT/NAME
    #[arg(long)]
    pub repositories: PathBuf,
    /// A directory whose files replace the templates, as in examples/service/templates/NAME.md
    #[arg(long)]
    pub template_overrides: Option<PathBuf>,
    /// A host name that clients use for /mcp, in addition to localhost
    #[arg(long = "allow-host")]
    pub allowed_hosts: Vec<String>,
}

#[derive(Clone)]
pub struct Application {
    pub server: Server,
    pub(super) store: Arc<TenantStore>,
    pub(super) metrics: Arc<Metrics>,
    pub(super) keys: Arc<TokenKeys>,
    http_config: HttpConfig,
}

impl Application {
    pub fn new(
        settings: Settings,
        keys: TokenKeys,
        elicitation_secret: &str,
    ) -> anyhow::Result<Self> {
        let store = Arc::new(TenantStore::open_database(&settings.database)?);
        let metrics = Arc::new(Metrics::new());
        let middleware_metrics = metrics.clone();
        let mut builder = prompts::create_builder(settings.repositories)
            .add_provider(store.clone())
            .ask_secret(elicitation_secret)
            // The first middleware is the outermost, so refusals are counted too.
            .around(move |cx, next| Box::pin(middleware_metrics.clone().record_request(cx, next)))
            .around(|cx, next| {
                Box::pin(async move {
                    prompts::authorize_environment(cx)?;
                    next.await
                })
            });
        if let Some(directory) = settings.template_overrides {
            builder = builder.override_templates(directory);
        }

        let allowed_hosts = settings.allowed_hosts.into_iter();
        let http_config = allowed_hosts.fold(HttpConfig::new(), HttpConfig::allow_host);
        http_config.validate_settings()?;
        Ok(Self {
            server: builder.build()?,
            store,
            metrics,
            keys: Arc::new(keys),
            http_config,
        })
    }

    /// Serves until `shutdown` completes and the tenants' requests in flight have finished.
    pub async fn serve_requests(
        self,
        listener: TcpListener,
        operations_listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> anyhow::Result<()> {
        // Read before the first request, so that no client can miss a change.
        let revisions = self.store.list_revisions().await?;
        let mcp_service = self.server.http_service(self.http_config.clone());
        let tenant_router = routes::create_tenant_router(&self, mcp_service.clone());
        let operations_router = routes::create_operations_router(&self);
        let shutdown = async move {
            shutdown.await;
            mcp_service.close_streams();
        };
        let tenant_server = axum::serve(listener, tenant_router).with_graceful_shutdown(shutdown);
        tokio::select! {
            result = tenant_server => result?,
            result = axum::serve(operations_listener, operations_router) => result?,
            () = self.announce_changes(revisions) => {}
        }
        Ok(())
    }

    /// Sends `list_changed` to each tenant whose revision changes. A notification reaches only the
    /// clients of one process, so every replica polls, including the one that saved the edit.
    async fn announce_changes(&self, mut announced: HashMap<String, i64>) {
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            match self.store.list_revisions().await {
                Ok(current) if current == announced => {}
                Ok(current) => {
                    self.server.notify_list_changed(|caller| {
                        let tenant = caller.and_then(get_tenant);
                        tenant.is_some_and(|tenant| current.get(tenant) != announced.get(tenant))
                    });
                    announced = current;
                }
                Err(error) => eprintln!("cannot read the tenants' revisions: {error:#}"),
            }
        }
    }
}
