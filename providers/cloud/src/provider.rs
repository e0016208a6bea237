//! The lifecycle that is the same on every cloud.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tenantbox_machine::{Machine, Progress, Provider, Result, Spec, async_trait, lock};

use crate::cloud::{Cloud, State};
use crate::creation::{Creation, MayExist};
use crate::egress::Allowed;
use crate::folders::{self, Found, Purpose};
use crate::http::{Failure, Outcome, Repeat, retry};
use crate::machine::CloudMachine;

const MOST_ID_BYTES: usize = 200;

struct CloudProvider {
    cloud: Arc<dyn Cloud>,
    place: String,
    /// By name, the creates that have not succeeded.
    unfinished: Mutex<HashMap<String, MayExist>>,
}

/// `scope` is the team and project, where a maker has those. The key is no part of the place, as keys get replaced.
pub fn provider_of(cloud: impl Cloud + 'static, scope: &[&str]) -> Arc<dyn Provider> {
    let place = [&[cloud.api().base.as_str()], scope].concat().join(" ");
    Arc::new(CloudProvider { cloud: Arc::new(cloud), place, unfinished: Mutex::default() })
}

#[async_trait]
impl Provider for CloudProvider {
    fn place(&self) -> String {
        self.place.clone()
    }

    fn secrets(&self) -> Vec<String> {
        self.cloud.api().secrets().to_vec()
    }

    fn check(&self, spec: &Spec) -> Result<()> {
        Allowed::of(&spec.network).check_has_no_port(self.cloud.api().profile)?;
        self.cloud.check(spec)
    }

    async fn create(&self, name: &str, spec: &Spec, progress: Progress<'_>) -> Result<Arc<dyn Machine>> {
        let may_exist = lock(&self.unfinished).entry(name.into()).or_default().clone();
        let machine = Creation { cloud: &self.cloud, name, spec, progress, may_exist }.run().await?;
        lock(&self.unfinished).remove(name);
        Ok(Arc::new(machine))
    }

    async fn find(&self, _name: &str, id: &str, spec: &Spec) -> Result<Option<Arc<dyn Machine>>> {
        let found = unless_missing(self.reconnect(id, spec).await);
        Ok(found.map_err(|failure| failure.explain(self.cloud.api(), "find a sandbox"))?.flatten())
    }

    async fn remove(&self, name: &str, id: Option<&str>) -> Result<()> {
        let unfinished = lock(&self.unfinished).remove(name);
        // To look for one whose create was refused would be refused too, and it would pass for a leftover.
        if let Some(may_exist) = unfinished
            && !*may_exist.lock().await
        {
            return Ok(());
        }
        match id {
            Some(id) => delete(&*self.cloud, id).await,
            None => self.delete_all(self.cloud.search(name).await).await,
        }
    }

    async fn reap(&self) -> Result<()> {
        self.delete_all(self.cloud.overdue().await).await
    }
}

impl CloudProvider {
    async fn reconnect(&self, id: &str, spec: &Spec) -> Outcome<Option<Arc<dyn Machine>>> {
        let State::Running(shell) = self.cloud.inspect(checked(id)?, spec.is_root).await? else { return Ok(None) };
        let found = retry(Repeat::Freely, || folders::visit(self.cloud.api(), &*shell, id, Purpose::Find)).await?;
        let Found::Folders { folders, .. } = found else { return Ok(None) };
        Ok(Some(Arc::new(CloudMachine::new(self.cloud.clone(), id.into(), shell, folders))))
    }

    /// One that cannot be deleted does not save the others.
    async fn delete_all(&self, ids: Outcome<Vec<String>>) -> Result<()> {
        let mut result = Ok(());
        for id in ids.map_err(|failure| failure.explain(self.cloud.api(), "list its sandboxes"))? {
            result = result.and(delete(&*self.cloud, &id).await);
        }
        result
    }
}

pub async fn delete(cloud: &dyn Cloud, id: &str) -> Result<()> {
    let outcome = async { cloud.delete(checked(id)?).await }.await;
    unless_missing(outcome).map(drop).map_err(|failure| failure.explain(cloud.api(), "delete a sandbox"))
}

pub fn unless_missing<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(failure) if failure.is_missing() => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// An id goes into URLs, host names and paths, where an empty one or `..` would mean something else.
pub fn checked(id: &str) -> Outcome<&str> {
    let is_plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    let is_id = is_plain && (1..=MOST_ID_BYTES).contains(&id.len()) && !id.starts_with('.');
    if is_id { Ok(id) } else { Err(Failure::malformed("the sandbox's id is not one")) }
}
