//! A new tenant that starts with another's files.

use std::sync::Arc;

use super::tenant::Lease;
use super::{Home, HomeOptions, Location};
use crate::audit;
use crate::error::{Error, Reply, Result};
use crate::input::{Input, Value};

impl Home {
    /// Puts the fork where `place` says, or else beside this tenant.
    pub fn place_fork(&self, options: HomeOptions, place: Input) -> Result<HomeOptions> {
        let tenant_id = options.location.tenant_id;
        if tenant_id == self.location.tenant_id {
            return Err(Error::invalid("A fork needs a tenantId of its own."));
        }
        let [data_dir, volume_path] = place.fields(["dataDir", "volumePath"])?;
        let location = match (&data_dir.value, &volume_path.value) {
            (Value::Missing, Value::Missing) => self.location.beside(tenant_id),
            _ => Location::read(Input::new("tenantId", Value::Text(tenant_id)), data_dir, volume_path)?,
        };
        Ok(HomeOptions { location, ..options })
    }

    pub fn fork(self: &Arc<Self>, options: HomeOptions, listener: audit::Listener, reply: Reply<Arc<Self>>) {
        self.run(reply, move |home| {
            let lease = Lease::take_fork(&options.location, &home.tenant().volume)?;
            Self::on(lease, options, listener)
        });
    }
}
