//! jq and yq.

use tenantbox_command::Command;

pub const COMMANDS: &[Command] = &[];
