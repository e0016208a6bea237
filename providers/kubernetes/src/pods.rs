//! The life of a pod and its network policy, which come and go together.

use std::collections::HashSet;

use serde_json::json;
use tenantbox_machine::container::{self, EXPIRY_LABEL, NAME_LABEL};
use tenantbox_machine::{Result, Spec};

use crate::blueprint::{POD_LABEL, Template, UNASSIGNED_SECONDS};
use crate::cluster::{Cluster, Resource};
use crate::pod::{Pod, Policy};

/// Its value names the pool that the pod waits in. An assigned pod has none, and never gets one again.
pub const POOL_LABEL: &str = "tenantbox.pool";
/// A host makes a pod right after its policy, so a policy that is alone for this long has lost its host.
const ABANDONED_AFTER_SECONDS: u64 = 300;

/// The policy comes first, so that the pod never runs without it.
pub async fn launch(cluster: &Cluster, template: &Template, name: &str, purpose: (&str, &str)) -> Result<()> {
    cluster.create::<Policy>(Resource::Policies, &template.policy(name)).await?;
    let pod: Pod = cluster.create(Resource::Pods, &template.pod(name, purpose)).await?;
    // Now the cluster removes the policy with the pod, whoever deletes that.
    let owner = json!({ "apiVersion": "v1", "kind": "Pod", "name": name, "uid": pod.metadata.uid });
    cluster.patch(Resource::Policies, name, &json!({ "metadata": { "ownerReferences": [owner] } })).await.map(drop)
}

/// Makes a running pod the sandbox `name`, with one lifetime left. Of all who try this on one version of a pod, the API
/// server lets only the first succeed.
pub async fn claim(cluster: &Cluster, pod: &Pod, name: &str, spec: &Spec) -> Result<bool> {
    assign(cluster, pod, name, spec, Some(&pod.metadata.resource_version)).await
}

/// The same for a pod that was launched for `name`, and that nobody else would take.
pub async fn start_lifetime(cluster: &Cluster, pod: &Pod, name: &str, spec: &Spec) -> Result<bool> {
    assign(cluster, pod, name, spec, None).await
}

async fn assign(cluster: &Cluster, pod: &Pod, name: &str, spec: &Spec, version: Option<&str>) -> Result<bool> {
    let lifetime = container::lifetime_seconds(spec);
    let labels = json!({ POOL_LABEL: null, NAME_LABEL: name, EXPIRY_LABEL: container::expiry_after(lifetime) });
    let metadata = match version {
        Some(version) => json!({ "labels": labels, "resourceVersion": version }),
        None => json!({ "labels": labels }),
    };
    // One more second, as the cluster's times are rounded down.
    let deadline = (pod.active_seconds() + 1).min(UNASSIGNED_SECONDS) + lifetime;
    let patch = json!({ "metadata": metadata, "spec": { "activeDeadlineSeconds": deadline } });
    cluster.patch(Resource::Pods, &pod.metadata.name, &patch).await
}

pub async fn delete(cluster: &Cluster, name: &str) -> Result<()> {
    cluster.delete(Resource::Pods, name, None).await?;
    cluster.delete(Resource::Policies, name, None).await.map(drop)
}

/// Spares a pod that has changed since it was read, as someone may have claimed it.
pub async fn delete_if_unchanged(cluster: &Cluster, pod: &Pod) -> Result<bool> {
    let name = &pod.metadata.name;
    let is_deleted = cluster.delete(Resource::Pods, name, Some(pod.metadata.resource_version.clone())).await?;
    if is_deleted {
        cluster.delete(Resource::Policies, name, None).await?;
    }
    Ok(is_deleted)
}

/// The cluster stops a pod at its deadline but keeps its record, and gives no deadline to one that found no node.
pub async fn reap(cluster: &Cluster) -> Result<()> {
    // In this order, a policy is never seen without a pod that it has had for a while.
    let policies: Vec<Policy> = cluster.list(Resource::Policies, POD_LABEL).await?;
    let pods: Vec<Pod> = cluster.list(Resource::Pods, POD_LABEL).await?;
    for pod in pods.iter().filter(|pod| pod.has_ended() || pod.has_expired()) {
        delete_if_unchanged(cluster, pod).await?;
    }
    let names: HashSet<_> = pods.iter().map(|pod| &pod.metadata.name).collect();
    for Policy { metadata } in &policies {
        if !names.contains(&metadata.name) && metadata.age_seconds() > ABANDONED_AFTER_SECONDS {
            cluster.delete(Resource::Policies, &metadata.name, None).await?;
        }
    }
    Ok(())
}
