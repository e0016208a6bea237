//! Sandboxes as Kubernetes pods.

use tenantbox_machine::Kind;

pub const KINDS: &[Kind] = &[];
