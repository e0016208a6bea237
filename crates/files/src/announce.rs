use tenantbox_command::fs::TreeChange;
use tenantbox_command::{Context, Result};

use crate::Follow;

/// Lets the guard refuse a recursive change to any of `roots` before the first file is touched.
pub fn announce(context: &Context, roots: &[&[u8]], follow: Follow, change: TreeChange) -> Result<()> {
    let files = context.files;
    for root in roots {
        let metadata = if follow.applies_at(0) { files.stat(root) } else { files.lstat(root) };
        if metadata.is_ok_and(|metadata| metadata.is_dir()) {
            let verdict = files.check_tree_change(root, change);
            context.budget.check()?;
            verdict?;
        }
        context.budget.poll()?;
    }
    Ok(())
}
