//! A home's methods for backup, export and import, and the backup and deletion of a tenant that has no home.

use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use tenantbox_budget::Interrupt;

use super::{Engine, HomeHandle, argument, read_options, start};
use crate::error::Result;
use crate::home::Location;
use crate::transfer::{self, Transfer};

fn read_location(tenant: Unknown) -> Result<Location> {
    let [tenant_id, data_dir, volume_path] = read_options(tenant).fields(["tenantId", "dataDir", "volumePath"])?;
    Location::read(tenant_id, data_dir, volume_path)
}

#[napi]
impl HomeHandle {
    #[napi(catch_unwind)]
    pub fn transfer(&self, request: u32, method: String, path: Unknown, options: Unknown) {
        let transfer = Transfer::read(&method, argument("hostPath", path), read_options(options));
        start(&self.port, request, transfer, |transfer, reply| {
            let interrupt = Interrupt::default();
            let report = self.port.reporter(request, &interrupt);
            transfer.start(&self.home, interrupt, report, reply);
        });
    }
}

#[napi]
impl Engine {
    #[napi(catch_unwind)]
    pub fn backup_tenant(&self, request: u32, tenant: Unknown, path: Unknown, options: Unknown) {
        let transfer = Transfer::read("backup", argument("hostPath", path), read_options(options));
        let arguments = read_location(tenant).and_then(|location| Ok((location, transfer?)));
        start(&self.port, request, arguments, |(location, transfer), reply| {
            let interrupt = Interrupt::default();
            let report = self.port.reporter(request, &interrupt);
            transfer::backup_tenant(location, transfer.path, interrupt, report, reply);
        });
    }

    #[napi(catch_unwind)]
    pub fn delete_tenant(&self, request: u32, tenant: Unknown) {
        start(&self.port, request, read_location(tenant), transfer::delete_tenant);
    }
}
