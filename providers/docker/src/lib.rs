//! Sandboxes as Docker containers.

use tenantbox_machine::Kind;

pub const KINDS: &[Kind] = &[];
