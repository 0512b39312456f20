//! The official SDK's `SkillCatalog`, for the directory that `--dir` names.

use rmcp::handler::server::skill_catalog::SkillCatalog;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, model::*, service::RequestContext};

type Context = RequestContext<RoleServer>;

struct Skills(SkillCatalog);

impl ServerHandler for Skills {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_resources();
        ServerConfig::new(capabilities.enable_skills_with_directory_read().build())
    }

    async fn list_skills(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListSkillsResult, ErrorData> {
        Ok(self.0.list_skills())
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        self.0.get_skill(&request.uri)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        match self.0.read_resource(&request.uri) {
            Some(result) => Ok(result.into()),
            None => Err(ErrorData::resource_not_found(request.uri, None)),
        }
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = peers::get_option("--dir").ok_or("--dir is required")?;
    let handler = Skills(SkillCatalog::from_dir(directory)?);
    let service = handler.serve(rmcp::transport::io::stdio_pipes()).await?;
    service.waiting().await?;
    Ok(())
}
