//! The options of `createTenantHome`.

use std::path::PathBuf;

use super::tenant;
use crate::audit::Retention;
use crate::error::Result;
use crate::file_methods::WORKSPACE;
use crate::input::Input;
use crate::sandbox::Sandbox;
use crate::seed::{self, Seed};

pub struct HomeOptions {
    pub tenant_id: String,
    /// `None` for a volume that is kept in memory.
    pub volume_path: Option<PathBuf>,
    pub workspace_files: Seed,
    pub sandbox: Sandbox,
    pub retention: Retention,
    pub has_audit_hook: bool,
}

impl HomeOptions {
    pub fn read(options: Input) -> Result<Self> {
        let [tenant_id, data_dir, volume_path, workspace_files, sandbox, agent, _model, _attachments, audit, on_audit] =
            options.fields([
                "tenantId",
                "dataDir",
                "volumePath",
                "workspaceFiles",
                "sandbox",
                "agent",
                "model",
                "attachments",
                "audit",
                "onAudit",
            ])?;
        let tenant_id = tenant_id.id()?;
        let data_dir = data_dir.optional(Input::path)?;
        let volume_path = match volume_path.optional(Input::path)? {
            Some(path) if path == ":memory:" => None,
            Some(path) => Some(path.into()),
            None => Some(tenant::volume_path(data_dir.as_deref().unwrap_or("data").as_ref(), &tenant_id)),
        };
        Ok(Self {
            tenant_id,
            // Settled now, since the host may change its directory before a worker opens the file.
            volume_path: volume_path.map(|path| std::path::absolute(&path).unwrap_or(path)),
            workspace_files: seed::read(workspace_files, WORKSPACE)?,
            sandbox: Sandbox::read(sandbox, agent)?,
            retention: Retention::read(audit)?,
            has_audit_hook: on_audit.is_callback()?,
        })
    }
}
