//! Clients of the cloud sandboxes.

use tenantbox_machine::Kind;

pub const KINDS: &[Kind] = &[];
