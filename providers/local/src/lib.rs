//! Sandboxes as host processes, confined by bubblewrap.

use tenantbox_machine::Kind;

pub const KINDS: &[Kind] = &[];
