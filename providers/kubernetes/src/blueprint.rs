//! What a sandbox's pod and network policy are made of.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};
use tenantbox_machine::container::{self, AGENT_FOLDER, EXPIRY_LABEL, ROOT_CAPABILITIES};
use tenantbox_machine::{Error, Fault, Folders, Network, Result, Settings, Spec, quote};

use crate::access::take_name;

/// The container that scripts run in.
pub const CONTAINER: &str = "sandbox";
/// Its value is the pod's name, which is also its policy's. Every object of ours has it.
pub const POD_LABEL: &str = "tenantbox.pod";
/// How long a pod lives before it is assigned, on top of a sandbox's lifetime. A deadline can only be lowered.
pub const UNASSIGNED_SECONDS: u64 = 30 * 60;

/// The provider's own settings for its pods.
pub struct Blueprint {
    node: Option<String>,
    runtime_class: Option<String>,
    resources: Resources,
    pull_secrets: Vec<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Resources {
    requests: BTreeMap<String, String>,
    limits: BTreeMap<String, String>,
}

impl Blueprint {
    pub fn take(settings: &mut Settings) -> Result<Self> {
        let expected = r#"{ requests?, limits? }, with quantities as strings such as "250m""#;
        let resources: Resources = settings.take("resources", expected)?.unwrap_or_default();
        if let Some(name) = ["cpu", "memory"].into_iter().find(|&name| resources.limits.contains_key(name)) {
            let message = format!("Give the limit of {name} as sandbox.provider.{name}, not in resources.limits.");
            return Err(Error::new(Fault::InvalidSetting, message));
        }
        Ok(Self {
            node: take_name(settings, "workerId")?,
            runtime_class: take_name(settings, "runtimeClassName")?,
            resources,
            pull_secrets: settings.take("imagePullSecrets", "an array of names")?.unwrap_or_default(),
        })
    }

    /// Without the pull secrets, which make no difference to a pod that runs.
    pub fn shape(&self) -> String {
        json!([self.node, self.runtime_class, self.resources.requests, self.resources.limits]).to_string()
    }

    pub fn template(&self, spec: &Spec) -> Template {
        let seconds = container::lifetime_seconds(spec) + UNASSIGNED_SECONDS;
        let (user_id, folders) = (container::user_id(spec), Folders::default());
        let mounts =
            [(&*folders.workspace, "workspace"), (&*folders.home, "home"), (AGENT_FOLDER, "agent"), ("/tmp", "tmp")]
                .map(|(path, folder)| json!({ "name": "files", "mountPath": path, "subPath": folder }));
        // The kubelet's folders are root's, and git, for one, refuses to work in a folder of someone else's.
        let make_folders = "cd /files && mkdir workspace home agent tmp && chmod 1777 tmp";
        let pod = json!({
            "restartPolicy": "Never",
            "activeDeadlineSeconds": seconds,
            "terminationGracePeriodSeconds": 0,
            "automountServiceAccountToken": false,
            "enableServiceLinks": false,
            "hostname": "sandbox",
            "runtimeClassName": self.runtime_class,
            "affinity": self.node.as_deref().map(affinity_to),
            "imagePullSecrets": self.pull_secrets.iter().map(|name| json!({ "name": name })).collect::<Value>(),
            "securityContext": {
                "runAsNonRoot": !spec.is_root,
                "runAsUser": user_id,
                "runAsGroup": user_id,
                "seccompProfile": { "type": "RuntimeDefault" },
            },
            "volumes": [{ "name": "files", "emptyDir": {} }],
            "initContainers": [self.container("folders", spec, make_folders, &[json!({ "name": "files", "mountPath": "/files" })])],
            "containers": [self.container(CONTAINER, spec, &container::keeper(seconds), &mounts)],
        });
        Template { pod, is_isolated: spec.network != Network::Open, seconds }
    }

    fn container(&self, name: &str, spec: &Spec, script: &str, mounts: &[Value]) -> Value {
        let Resources { requests, mut limits } = self.resources.clone();
        limits.extend(spec.cpu.map(|cores| ("cpu".into(), format!("{}m", (cores * 1e3).ceil()))));
        limits.extend(spec.memory_bytes.map(|bytes| ("memory".into(), bytes.to_string())));
        let capabilities: &[&str] = if spec.is_root { &ROOT_CAPABILITIES } else { &[] };
        json!({
            "name": name,
            "image": container::image(spec),
            "imagePullPolicy": "IfNotPresent",
            // The kubelet reads `$(` and `$$` in a command as its own.
            "command": ["sh", "-c", script.replace('$', "$$")],
            "workingDir": "/",
            "resources": { "requests": requests, "limits": limits },
            "securityContext": {
                "allowPrivilegeEscalation": false,
                "capabilities": { "drop": ["ALL"], "add": capabilities },
            },
            "volumeMounts": mounts,
        })
    }
}

/// Unlike `nodeName` this goes through the scheduler, which says so if the node is missing or full.
fn affinity_to(node: &str) -> Value {
    let term = json!({ "matchFields": [{ "key": "metadata.name", "operator": "In", "values": [node] }] });
    json!({ "nodeAffinity": { "requiredDuringSchedulingIgnoredDuringExecution": { "nodeSelectorTerms": [term] } } })
}

/// All of a pod and its policy but their name.
pub struct Template {
    pod: Value,
    is_isolated: bool,
    seconds: u64,
}

impl Template {
    /// `purpose` is one more label, which says what the pod is for.
    pub fn pod(&self, name: &str, purpose: (&str, &str)) -> Value {
        let mut labels = labels(name);
        labels.extend([(purpose.0, purpose.1.into()), (EXPIRY_LABEL, container::expiry_after(self.seconds))]);
        json!({ "apiVersion": "v1", "kind": "Pod", "metadata": { "name": name, "labels": labels }, "spec": self.pod })
    }

    /// It has no rules, so it denies all. Even a sandbox with an open network takes no connection from others.
    pub fn policy(&self, name: &str) -> Value {
        let denied: &[&str] = if self.is_isolated { &["Ingress", "Egress"] } else { &["Ingress"] };
        json!({
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": { "name": name, "labels": labels(name) },
            "spec": { "podSelector": { "matchLabels": { POD_LABEL: name } }, "policyTypes": denied },
        })
    }

    /// The same in every process for pods that can stand in for each other.
    pub fn fingerprint(&self) -> String {
        let hash = blake3::hash(json!([self.pod, self.is_isolated]).to_string().as_bytes());
        hash.to_hex().chars().take(32).collect()
    }
}

fn labels(name: &str) -> BTreeMap<&str, String> {
    BTreeMap::from([("app.kubernetes.io/managed-by", "tenantbox".into()), (POD_LABEL, name.into())])
}

/// Run once, when a pod becomes a sandbox.
pub fn first_script(folders: &Folders) -> String {
    format!("{}; mkdir -p -m 700 {} 2>&1", container::CHECK_PROGRAMS, quote(&folders.state))
}
