//! The config's `onRequest`: what no home has by default, and any client may ask for.

use std::collections::BTreeMap;

use tenantbox_net::HostPattern;

use crate::error::{Error, Result};
use crate::input::{Input, LARGEST_INTEGER, Value};
use crate::sandbox::Limits;

pub struct Grants {
    pub hosts: Allowed,
    pub methods: Allowed,
    pub images: Allowed,
    pub unprotected_paths: Allowed,
    pub private_addresses: bool,
    pub certificates: bool,
    pub audit: bool,
    /// By name. `None` lifts them all.
    limits: Option<BTreeMap<String, u64>>,
}

pub enum Allowed {
    Any,
    Listed(Vec<String>),
}

impl Grants {
    pub fn read(on_request: Input) -> Result<Self> {
        let [hosts, methods, images, paths, private_addresses, certificates, audit, limits] = on_request.fields([
            "allowedHosts",
            "allowedMethods",
            "images",
            "unprotectedPaths",
            "allowPrivateAddresses",
            "trustedCertificates",
            "audit",
            "limits",
        ])?;
        let hosts = Allowed::read(hosts)?;
        if let Some(rule) = hosts.listed().find_map(|host| HostPattern::parse(host).err()) {
            return Err(Error::invalid(format_args!("Each of onRequest.allowedHosts {rule}.")));
        }
        Ok(Self {
            hosts,
            methods: Allowed::read(methods)?,
            images: Allowed::read(images)?,
            unprotected_paths: Allowed::read(paths)?,
            private_addresses: read_switch(private_addresses)?,
            certificates: read_switch(certificates)?,
            audit: read_switch(audit)?,
            limits: read_limits(limits)?,
        })
    }

    /// The most that a client may ask for, where `own` is what a home gets by default.
    pub fn ceiling(&self, limit: &str, own: u64) -> u64 {
        self.limits.as_ref().map_or(LARGEST_INTEGER, |limits| limits.get(limit).map_or(own, |most| own.max(*most)))
    }
}

impl Allowed {
    fn read(option: Input) -> Result<Self> {
        match option.value {
            Value::Boolean(true) => Ok(Self::Any),
            _ => option.list()?.into_iter().map(Input::text).collect::<Result<_>>().map(Self::Listed),
        }
    }

    pub fn listed(&self) -> impl Iterator<Item = &str> {
        let entries = if let Self::Listed(entries) = self { &entries[..] } else { &[] };
        entries.iter().map(String::as_str)
    }

    pub fn any(&self, covers: impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Any => true,
            Self::Listed(entries) => entries.iter().any(|entry| covers(entry)),
        }
    }
}

fn read_switch(option: Input) -> Result<bool> {
    match option.value {
        Value::Missing => Ok(false),
        Value::Boolean(is_on) => Ok(is_on),
        _ => Err(option.must_be("true or false")),
    }
}

fn read_limits(limits: Input) -> Result<Option<BTreeMap<String, u64>>> {
    if matches!(limits.value, Value::Boolean(true)) {
        return Ok(None);
    }
    Limits::read(Input::new(limits.name().to_owned(), limits.value.clone()))?;
    let given = limits.entries()?.into_iter().filter(|(_, limit)| limit.is_given());
    given.map(|(name, limit)| Ok((name, limit.positive()?))).collect::<Result<_>>().map(Some)
}
