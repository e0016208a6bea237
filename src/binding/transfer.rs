//! A home's methods for backup, export and import, and the deletion of a tenant.

use napi::bindgen_prelude::Unknown;
use napi_derive::napi;
use tenantbox_budget::Interrupt;

use super::{Engine, HomeHandle, argument, read_options, start};
use crate::home::Location;
use crate::transfer::{self, Transfer};

#[napi]
impl HomeHandle {
    #[napi(catch_unwind)]
    pub fn transfer(&self, request: u32, method: String, path: Unknown, options: Unknown) {
        let transfer = Transfer::read(&method, argument("hostPath", path), read_options(options));
        start(&self.port, request, transfer, |transfer, reply| {
            let (port, interrupt) = (self.port.clone(), Interrupt::default());
            let abortable = port.host(request, &interrupt);
            let report = move |progress| {
                let _until_the_end = &abortable;
                port.report_progress(request, progress);
            };
            transfer.start(&self.home, interrupt, report, reply);
        });
    }
}

#[napi]
impl Engine {
    #[napi(catch_unwind)]
    pub fn delete_tenant(&self, request: u32, options: Unknown) {
        let fields = read_options(options).fields(["tenantId", "dataDir", "volumePath"]);
        let location = fields.and_then(|[tenant_id, data_dir, path]| Location::read(tenant_id, data_dir, path));
        start(&self.port, request, location, transfer::delete_tenant);
    }
}
