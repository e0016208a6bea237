//! What a sandbox's container is made of.

use std::collections::HashMap;
use std::io;

use bollard::models::{ContainerCreateBody, HealthConfig, HostConfig, HostConfigLogConfig, ResourcesUlimits};
use tenantbox_machine::container::{self, AGENT_FOLDER, CHECK_PROGRAMS, EXPIRY_LABEL, NAME_LABEL, ROOT_CAPABILITIES};
use tenantbox_machine::{Folders, Network, Spec};

/// The provider's own settings for its containers.
pub struct Blueprint {
    pub pids_limit: u32,
    pub runtime: Option<String>,
}

impl Blueprint {
    pub fn container(&self, name: &str, spec: &Spec) -> ContainerCreateBody {
        let seconds = container::lifetime_seconds(spec);
        let labels = [(NAME_LABEL.into(), name.into()), (EXPIRY_LABEL.into(), container::expiry_after(seconds))];
        ContainerCreateBody {
            image: Some(container::image(spec).into()),
            entrypoint: Some(vec!["sh".into(), "-c".into()]),
            cmd: Some(vec![container::keeper(seconds)]),
            user: Some(keeper_user(spec).into()),
            working_dir: Some("/".into()),
            hostname: Some("sandbox".into()),
            labels: Some(HashMap::from(labels)),
            healthcheck: Some(HealthConfig { test: Some(vec!["NONE".into()]), ..Default::default() }),
            stop_signal: Some("SIGKILL".into()),
            host_config: Some(self.confinement(spec)),
            ..Default::default()
        }
    }

    fn confinement(&self, spec: &Spec) -> HostConfig {
        let memory = spec.memory_bytes.map(|bytes| i64::try_from(bytes).unwrap_or(i64::MAX));
        HostConfig {
            auto_remove: Some(true),
            network_mode: Some(if spec.network == Network::Open { "bridge" } else { "none" }.into()),
            cap_drop: Some(vec!["ALL".into()]),
            cap_add: spec.is_root.then(|| ROOT_CAPABILITIES.map(String::from).into()),
            security_opt: Some(vec!["no-new-privileges".into()]),
            ipc_mode: Some("private".into()),
            // An engine's default init could be killed from inside, by way of its child.
            init: Some(false),
            pids_limit: Some(self.pids_limit.into()),
            memory,
            // Memory and swap together.
            memory_swap: memory,
            nano_cpus: spec.cpu.map(|cores| (cores * 1e9).ceil() as i64),
            // A core dump would land in the workspace, or with the handler of the engine's host.
            ulimits: Some(vec![ResourcesUlimits { name: Some("core".into()), soft: Some(0), hard: Some(0) }]),
            log_config: Some(HostConfigLogConfig { typ: Some("none".into()), config: None }),
            runtime: self.runtime.clone(),
            ..Default::default()
        }
    }
}

/// Process 1 is not the scripts' user, so they cannot hold up its clock. For root it has to be: an engine may give an
/// exec only the capabilities that the container's own user has.
fn keeper_user(spec: &Spec) -> &'static str {
    if spec.is_root { "0:0" } else { "65534:65534" }
}

/// An archive of the folders that scripts need. The engine unpacks it with rights that nothing in the container has,
/// onto the container's own disk: a tmpfs would count as memory, and a volume could be left behind.
pub fn folders_archive(folders: &Folders, user_id: u32) -> io::Result<Vec<u8>> {
    let entries = [
        ("/tmp", 0, 0o1777),
        (folders.workspace.as_str(), user_id, 0o755),
        (folders.home.as_str(), user_id, 0o755),
        (AGENT_FOLDER, user_id, 0o755),
        (folders.state.as_str(), user_id, 0o700),
    ];
    let mut archive = tar::Builder::new(Vec::new());
    for (path, owner, mode) in entries {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(tar::EntryType::Directory);
        header.set_size(0);
        header.set_mode(mode);
        header.set_uid(owner.into());
        header.set_gid(owner.into());
        header.set_mtime(container::now());
        archive.append_data(&mut header, path.trim_start_matches('/'), io::empty())?;
    }
    archive.into_inner()
}

/// Run once, as root. It gives the user a name if the image has none for it, since ssh and others insist on one.
pub fn first_script(folders: &Folders, user_id: u32) -> String {
    let home = &folders.home;
    format!(
        r#"{CHECK_PROGRAMS}
        add() {{
          while IFS=: read -r _ _ id _; do [ "$id" = {user_id} ] && return; done <"$1"
          echo "$2" >>"$1"
        }}
        add /etc/passwd user:x:{user_id}:{user_id}::{home}:/bin/sh
        add /etc/group user:x:{user_id}:
        exit 0"#
    )
}
