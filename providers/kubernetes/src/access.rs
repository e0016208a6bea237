//! Which cluster, and as whom.

use std::fmt::Display;
use std::path::PathBuf;

use hyper::Uri;
use kube::Config;
use kube::config::{AuthInfo, KubeConfigOptions, Kubeconfig, KubeconfigError};
use serde_json::json;
use tenantbox_machine::{Error, Fault, Result, Settings};

#[derive(Clone)]
pub struct Access {
    /// Empty for a host that goes by `serverUrl` alone, or by its own service account.
    kubeconfigs: Vec<PathBuf>,
    /// Whether the host chose the kubeconfig or its context in the settings, and so meant them for `server`.
    is_chosen: bool,
    context: Option<String>,
    namespace: Option<String>,
    server: Option<Uri>,
    ca_file: Option<String>,
    pub token: Option<String>,
}

impl Access {
    pub fn take(settings: &mut Settings) -> Result<Self> {
        let (kubeconfig, context) = (settings.text("kubeconfig")?, settings.text("context")?);
        let is_chosen = kubeconfig.is_some() || context.is_some();
        let listed = kubeconfig.or_else(|| Settings::variable("KUBECONFIG"));
        let kubeconfigs = listed.iter().flat_map(std::env::split_paths).filter(|path| !path.as_os_str().is_empty());
        let access = Self {
            kubeconfigs: kubeconfigs.collect(),
            is_chosen,
            context,
            namespace: take_name(settings, "namespace")?,
            server: settings.text("serverUrl")?.as_deref().map(server_url).transpose()?,
            ca_file: settings.text("caFile")?,
            token: settings.text("apiKey")?,
        };
        if access.ca_file.is_some() && (access.server.is_none() || is_chosen) {
            let message = "sandbox.provider.caFile goes with serverUrl, and with no kubeconfig or context.";
            return Err(Error::new(Fault::InvalidSetting, message));
        }
        Ok(access)
    }

    pub fn place(&self) -> String {
        json!([self.server.as_ref().map(Uri::to_string), self.kubeconfigs_text(), self.context, self.namespace])
            .to_string()
    }

    fn kubeconfigs_text(&self) -> Vec<String> {
        self.kubeconfigs.iter().map(|path| path.display().to_string()).collect()
    }

    pub async fn config(&self) -> Result<Config> {
        let mut config = match (&self.server, self.configured().await) {
            (None, configured) => configured?,
            (Some(server), configured) if self.is_chosen => {
                let mut config = configured?;
                config.cluster_url = server.clone();
                config
            }
            (Some(server), Ok(config)) if config.cluster_url == *server && self.ca_file.is_none() => config,
            // Credentials that were merely found are not sent to some other server.
            (Some(server), _) => self.standalone(server).await?,
        };
        if let Some(token) = &self.token {
            config.auth_info = AuthInfo { token: Some(token.clone().into()), ..Default::default() };
        }
        if let Some(namespace) = &self.namespace {
            config.default_namespace.clone_from(namespace);
        }
        // This client cannot use a proxy, and would refuse to work beside one that is meant for other traffic.
        if ["HTTPS_PROXY", "https_proxy"].into_iter().any(|name| Settings::variable(name).is_some()) {
            config.proxy_url = None;
        }
        Ok(config)
    }

    /// From the kubeconfigs that were named, the one in the home folder, or the service account of the host's pod.
    async fn configured(&self) -> Result<Config> {
        let read = match self.kubeconfigs.as_slice() {
            [] => Kubeconfig::read(),
            paths => paths.iter().try_fold(Kubeconfig::default(), |all, path| all.merge(Kubeconfig::read_from(path)?)),
        };
        match read {
            Err(KubeconfigError::ReadConfig(..) | KubeconfigError::FindPath)
                if self.kubeconfigs.is_empty() && !self.is_chosen =>
            {
                Config::incluster().map_err(|_| not_configured("there is no kubeconfig, and the host is not in a pod"))
            }
            read => load(read.map_err(unusable)?, self.context.clone()).await,
        }
    }

    async fn standalone(&self, server: &Uri) -> Result<Config> {
        let kubeconfig = serde_json::from_value(json!({
            "clusters": [{ "name": "given", "cluster": { "server": server.to_string(), "certificate-authority": self.ca_file } }],
            "users": [{ "name": "given", "user": {} }],
            "contexts": [{ "name": "given", "context": { "cluster": "given", "user": "given" } }],
        }));
        load(kubeconfig.map_err(not_configured)?, Some("given".into())).await
    }
}

/// The name of an object in the cluster. It goes into paths and selectors, so it is checked here.
pub fn take_name(settings: &mut Settings, setting: &'static str) -> Result<Option<String>> {
    let Some(name) = settings.text(setting)? else { return Ok(None) };
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte));
    if is_plain && name.len() <= 253 && !name.starts_with(['-', '.']) {
        return Ok(Some(name));
    }
    let message =
        format!("sandbox.provider.{setting} must be a Kubernetes name: lowercase letters, digits, - and dots.");
    Err(Error::new(Fault::InvalidSetting, message))
}

fn server_url(text: &str) -> Result<Uri> {
    let is_plain = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && !text.contains(['@', '?']);
    text.parse().ok().filter(is_plain).ok_or_else(|| {
        let message = "sandbox.provider.serverUrl must be like https://host:6443. A token goes in apiKey.";
        Error::new(Fault::InvalidSetting, message)
    })
}

async fn load(kubeconfig: Kubeconfig, context: Option<String>) -> Result<Config> {
    let options = KubeConfigOptions { context, ..Default::default() };
    Config::from_custom_kubeconfig(kubeconfig, &options).await.map_err(unusable)
}

fn unusable(error: KubeconfigError) -> Error {
    match error {
        // The parser quotes the lines around a mistake, and those may hold a key.
        KubeconfigError::Parse(_) => not_configured("the kubeconfig is not valid YAML, or not a kubeconfig"),
        error => not_configured(error),
    }
}

fn not_configured(cause: impl Display) -> Error {
    let cure = "Set sandbox.provider.kubeconfig or KUBECONFIG and a context of it, or serverUrl and apiKey";
    Error::new(Fault::NotConfigured, format_args!("No Kubernetes cluster is configured: {cause}. {cure}."))
}
