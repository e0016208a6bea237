//! The commands that come with the sandbox.

use std::sync::{Arc, LazyLock};

use tenantbox_command::{Command, Registry, program_file};
use tenantbox_fs::Programs;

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

/// The content of `/usr/bin` for a home with these custom commands.
pub fn files(custom_commands: &[String]) -> Programs {
    if custom_commands.is_empty() { STANDARD_FILES.clone() } else { build_files(custom_commands) }
}

fn build_files(custom_commands: &[String]) -> Programs {
    let mut names = STANDARD.names();
    names.extend(custom_commands.iter().map(String::as_bytes).filter(|name| STANDARD.get(name).is_none()));
    Programs::new(names.into_iter().map(|name| (name.to_vec(), program_file(name).into())))
}
