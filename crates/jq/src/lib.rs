//! jq and yq.
//!
//! [`compile`] turns a filter into a [`program`], which [`run`] applies to [`value`]s with the help of the
//! [`builtins`]. The command in [`jq`] reads and writes those values as [`json`]. The one in [`yq`] runs the same
//! engine on [`yaml`], with its own syntax and builtins on top.

mod builtins;
mod compile;
mod exception;
mod jq;
mod json;
mod program;
mod run;
mod value;
mod yaml;
mod yq;

use tenantbox_command::Command;

pub const COMMANDS: &[Command] =
    &[Command::new("jq", jq::main).failing_with(jq::USAGE_FAILURE), Command::new("yq", yq::main)];
