//! The options of `createTenantHome`.

use super::Location;
use crate::audit::Retention;
use crate::error::Result;
use crate::file_methods::WORKSPACE;
use crate::input::{Input, Value};
use crate::machines::Progress;
use crate::sandbox::Sandbox;
use crate::seed::{self, Seed};

pub struct HomeOptions {
    pub location: Location,
    /// Whether each commit waits for the disk.
    pub syncs_commits: bool,
    pub workspace_files: Seed,
    pub sandbox: Sandbox,
    pub retention: Retention,
    pub has_audit_hook: bool,
    /// For whoever opens the home to set.
    pub progress: Option<Progress>,
}

impl HomeOptions {
    pub fn read(options: Input) -> Result<Self> {
        let [
            tenant_id,
            data_dir,
            volume_path,
            durability,
            workspace_files,
            sandbox,
            agent,
            _model,
            _attachments,
            _remote,
            audit,
            on_audit,
        ] = options.fields([
            "tenantId",
            "dataDir",
            "volumePath",
            "durability",
            "workspaceFiles",
            "sandbox",
            "agent",
            "model",
            "attachments",
            "remote",
            "audit",
            "onAudit",
        ])?;
        Ok(Self {
            location: Location::read(tenant_id, data_dir, volume_path)?,
            syncs_commits: match &durability.value {
                Value::Missing => false,
                Value::Text(text) if text == "normal" || text == "full" => text == "full",
                _ => return Err(durability.must_be("\"normal\" or \"full\"")),
            },
            workspace_files: seed::read(workspace_files, WORKSPACE)?,
            sandbox: Sandbox::read(sandbox, agent)?,
            retention: Retention::read(audit)?,
            has_audit_hook: on_audit.is_callback()?,
            progress: None,
        })
    }
}
