//! The commands that come with the sandbox.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use tenantbox_command::{Command, Registry, program_file};
use tenantbox_fs::Programs;

use crate::network;
use crate::sandbox::Sandbox;

const COMMANDS: &[&[Command]] = &[
    tenantbox_archive::COMMANDS,
    tenantbox_awk::COMMANDS,
    tenantbox_control::COMMANDS,
    tenantbox_data::COMMANDS,
    tenantbox_diff::COMMANDS,
    tenantbox_files::COMMANDS,
    tenantbox_jq::COMMANDS,
    tenantbox_search::COMMANDS,
    tenantbox_sed::COMMANDS,
    tenantbox_shell::COMMANDS,
    tenantbox_text::COMMANDS,
];

pub static STANDARD: LazyLock<Arc<Registry>> = LazyLock::new(|| Arc::new(Registry::new(COMMANDS.concat())));
static STANDARD_FILES: LazyLock<Programs> = LazyLock::new(|| build_files(&[]));

/// The content of `/usr/bin` and `/agent` for a home with these options.
pub fn files(sandbox: &Sandbox) -> Programs {
    let mut added: Vec<_> = sandbox.custom_commands.iter().map(String::as_bytes).collect();
    if sandbox.network.is_some() {
        added.extend(network::command_names().map(|name| name.as_bytes()));
    }
    added.extend(sandbox.guests.command_names().into_iter().map(str::as_bytes));
    let is_standard = added.is_empty() && sandbox.agent_files.is_empty();
    if is_standard { STANDARD_FILES.clone() } else { build_files(&added).with_files(&sandbox.agent_files) }
}

fn build_files(added: &[&[u8]]) -> Programs {
    let names: BTreeSet<_> = STANDARD.names().into_iter().chain(added.iter().copied()).collect();
    Programs::new(names.into_iter().map(|name| (name.to_vec(), program_file(name).into())))
}
