//! Where a tenant's volume is.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::input::Input;

pub struct Location {
    pub tenant_id: String,
    /// Absolute, since the host may change its directory before a worker opens the file. `None` for a volume in memory.
    pub path: Option<PathBuf>,
}

impl Location {
    pub fn read(tenant_id: Input, data_dir: Input, volume_path: Input) -> Result<Self> {
        let tenant_id = tenant_id.id()?;
        let data_dir = data_dir.optional(Input::path)?;
        let path = match volume_path.optional(Input::path)? {
            Some(path) if path == ":memory:" => None,
            Some(path) => Some(path.into()),
            None => Some(Path::new(data_dir.as_deref().unwrap_or("data")).join("tenants").join(file_name(&tenant_id))),
        };
        Ok(Self { tenant_id, path: path.map(|path| std::path::absolute(&path).unwrap_or(path)) })
    }

    /// For another tenant: in the same folder, or in memory too.
    pub fn beside(&self, tenant_id: String) -> Self {
        Self { path: self.path.as_ref().map(|path| path.with_file_name(file_name(&tenant_id))), tenant_id }
    }
}

/// An id that is not plain gets a name with a dot before its hash, which no plain one has.
fn file_name(tenant_id: &str) -> String {
    let is_plain = |character: char| matches!(character, 'a'..='z' | '0'..='9' | '_' | '-');
    if tenant_id.chars().all(is_plain) {
        return format!("{tenant_id}.db");
    }
    let lowercase = tenant_id.to_ascii_lowercase();
    let hint: String = lowercase.chars().take(32).map(|one| if is_plain(one) { one } else { '_' }).collect();
    format!("_{hint}.{}.db", &blake3::hash(tenant_id.as_bytes()).to_hex()[..40])
}
