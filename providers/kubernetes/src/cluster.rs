//! Requests in one namespace, and what their failures mean.

use std::sync::Arc;
use std::time::Duration;

use kube::api::{AttachParams, DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions};
use kube::client::Connection;
use kube::core::{Request, Status};
use kube::{Client, Config};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenantbox_machine::container::{self, describe, excerpt};
use tenantbox_machine::{Error, Fault, Result};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::access::Access;

const CONNECT_TIME: Duration = Duration::from_secs(10);
const REQUEST_TIME: Duration = Duration::from_secs(45);

type Built = std::result::Result<hyper::Request<Vec<u8>>, kube::core::request::Error>;

#[derive(Clone, Copy)]
pub enum Resource {
    Pods,
    Policies,
}

/// Clones share their connections. It connects at its first request.
#[derive(Clone)]
pub struct Cluster {
    access: Arc<Access>,
    link: Arc<Mutex<Option<Arc<Link>>>>,
}

struct Link {
    /// Tries again when the API server is busy.
    patient: Client,
    /// Never does, since a script must not start twice.
    once: Client,
    server: String,
}

impl Cluster {
    pub fn new(access: Access) -> Self {
        Self { access: Arc::new(access), link: Arc::default() }
    }

    pub fn access(&self) -> &Access {
        &self.access
    }

    pub async fn create<T: DeserializeOwned>(&self, resource: Resource, object: &Value) -> Result<T> {
        let made = self.send(resource, |at| at.create(&PostParams::default(), object.to_string().into())).await?;
        made.ok_or_else(|| {
            let message = "The cluster has no such namespace. Create it, or change sandbox.provider.namespace.";
            Error::new(Fault::NotConfigured, message)
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, resource: Resource, name: &str) -> Result<Option<T>> {
        self.send(resource, |at| at.get(name, &GetParams::default())).await
    }

    pub async fn list<T: DeserializeOwned>(&self, resource: Resource, selector: &str) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        struct List<T> {
            items: Vec<T>,
        }
        let list = self.send::<List<T>>(resource, |at| at.list(&ListParams::default().labels(selector))).await?;
        Ok(list.map_or_else(Vec::new, |list| list.items))
    }

    /// False if the object is gone, or has changed since the version that `patch` names.
    pub async fn patch(&self, resource: Resource, name: &str, patch: &Value) -> Result<bool> {
        let patched = self.send::<Value>(resource, |at| at.patch(name, &PatchParams::default(), &Patch::Merge(patch)));
        Ok(patched.await?.is_some())
    }

    /// At once. False if the object is gone, or has changed since `version`.
    pub async fn delete(&self, resource: Resource, name: &str, version: Option<String>) -> Result<bool> {
        let only_if = Preconditions { resource_version: version, uid: None };
        let params = DeleteParams::default().grace_period(0).preconditions(only_if);
        Ok(self.send::<Value>(resource, |at| at.delete(name, &params)).await?.is_some())
    }

    /// None if the pod is gone.
    pub async fn exec(&self, pod: &str, container: &str, command: [&str; 3]) -> Result<Option<Connection>> {
        let link = self.link().await?;
        let params = AttachParams::default().container(container).stdin(true);
        let request = link.path(Resource::Pods).exec(pod, command, &params);
        link.answer(async { link.once.connect(request.map_err(kube::Error::BuildRequest)?).await }).await
    }

    /// None for "not found" and "conflict", which are answers and not failures.
    async fn send<T: DeserializeOwned>(
        &self,
        resource: Resource,
        build: impl FnOnce(Request) -> Built,
    ) -> Result<Option<T>> {
        let link = self.link().await?;
        let request = build(link.path(resource));
        let text = link.answer(async { link.patient.request_text(request.map_err(kube::Error::BuildRequest)?).await });
        let parsed = text.await?.map(|text| serde_json::from_str(&text)).transpose();
        parsed.map_err(|_| link.unreachable("its answer is not an API server's"))
    }

    async fn link(&self) -> Result<Arc<Link>> {
        let mut slot = self.link.lock().await;
        if let Some(link) = slot.as_ref().filter(|link| !link.has_expired()) {
            return Ok(Arc::clone(link));
        }
        let config = self.access.config().await?;
        // A kubeconfig may run a program for its credentials.
        let opened = timeout(REQUEST_TIME, tokio::task::spawn_blocking(|| Link::open(config))).await;
        let Ok(Ok(link)) = opened else { return Err(no_credentials()) };
        Ok(Arc::clone(slot.insert(Arc::new(link?))))
    }
}

impl Link {
    fn open(mut config: Config) -> Result<Self> {
        config.connect_timeout = Some(CONNECT_TIME);
        // A script may leave its input unread for as long as it likes.
        config.write_timeout = None;
        let client = |may_retry| {
            let mut config = config.clone();
            config.default_retry = may_retry;
            Client::try_from(config).map_err(|error| match error {
                kube::Error::Auth(_) => no_credentials(),
                error => {
                    let message = format!("The cluster's settings cannot be used: {error}. Check the kubeconfig.");
                    Error::new(Fault::NotConfigured, message)
                }
            })
        };
        let url = &config.cluster_url;
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        Ok(Self { patient: client(true)?, once: client(false)?, server: format!("{}{port}", url.host().unwrap_or("")) })
    }

    /// Of a client certificate that a program gave. Tokens renew themselves.
    fn has_expired(&self) -> bool {
        let end = self.patient.valid_until().map(|end| u64::try_from(end.as_second()).unwrap_or(0));
        end.is_some_and(|end| end <= container::now())
    }

    fn path(&self, resource: Resource) -> Request {
        let namespace = self.patient.default_namespace();
        Request::new(match resource {
            Resource::Pods => format!("/api/v1/namespaces/{namespace}/pods"),
            Resource::Policies => format!("/apis/networking.k8s.io/v1/namespaces/{namespace}/networkpolicies"),
        })
    }

    async fn answer<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<Option<T>> {
        match timeout(REQUEST_TIME, request).await.map_err(|_| self.unreachable("it did not answer in time"))? {
            Ok(answer) => Ok(Some(answer)),
            Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => Ok(None),
            Err(kube::Error::Api(status)) => Err(self.refusal(&status)),
            Err(kube::Error::Auth(_)) => Err(no_credentials()),
            Err(error) => Err(self.unreachable(&describe(&error))),
        }
    }

    fn refusal(&self, status: &Status) -> Error {
        let cause = excerpt(&status.message);
        let (fault, cure) = match status.code {
            401 => (Fault::Unauthorized, "Renew the kubeconfig's credentials, or apiKey"),
            403 if cause.contains("quota") => (Fault::ResourceLimit, "Close sandboxes, or see the namespace's quota"),
            403 if cause.contains("RuntimeClass") => (Fault::InvalidSetting, "Change runtimeClassName"),
            403 if cause.contains("PodSecurity") => {
                (Fault::PermissionDenied, "user: \"root\" needs the baseline level")
            }
            403 => (Fault::PermissionDenied, "Give the host the role in deploy/kubernetes/rbac.yaml"),
            400 | 422 => (Fault::InvalidSetting, "Change sandbox.provider"),
            _ => (Fault::Unreachable, "Try again, or check the cluster's health"),
        };
        Error::new(fault, format_args!("The Kubernetes cluster at {} refused a request: {cause}. {cure}.", self.server))
    }

    fn unreachable(&self, cause: &str) -> Error {
        let cure = "Check that it runs, and its address and certificate authority in the kubeconfig or serverUrl";
        Error::new(
            Fault::Unreachable,
            format_args!("Cannot reach the Kubernetes cluster at {}: {cause}. {cure}.", self.server),
        )
    }
}

/// It gives no cause, as that may quote what a credentials program printed.
fn no_credentials() -> Error {
    Error::new(Fault::Unauthorized, "The cluster's credentials could not be had. Check that kubectl works with them.")
}
