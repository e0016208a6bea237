//! Calls a tool that a provider has on a session's machine, such as AgentBay's desktop.

use serde_json::Value;
use tenantbox_budget::Interrupt;
use tenantbox_machine::{Fault, runtime};

use super::{Call, Session};
use crate::error::{Code, Error, Reply, Result};
use crate::redact::Redactor;

impl Session {
    /// `input` and the result are JSON.
    pub fn call_provider_tool(&self, name: String, input: String, reply: Reply<String>) {
        let interrupt = Interrupt::default();
        self.run(&interrupt.clone(), reply, move |call, _| {
            let mut result = call_tool(call, &name, &input, &interrupt)?;
            // An image's base64 may have a key's shape by chance. The sandbox's type hides those in what it makes of this.
            redact(&mut result, &call.home.sandbox.redactor.clone().without_shapes());
            Ok(result.to_string())
        });
    }
}

fn call_tool(call: &Call, name: &str, input: &str, interrupt: &Interrupt) -> Result<Value> {
    let fleet = call.home.fleet.as_ref().ok_or_else(|| tenantbox_machine::Error::no_tool(name))?;
    let arguments = serde_json::from_str(input).map_err(|_| Error::invalid("A tool's input must be JSON."))?;
    let subject = format!("{name} {input}").into_bytes();
    let check = call.home.sandbox.policy.check_text(&subject);
    match &check {
        Ok(()) => call.record(call.entry("provider_tool", &subject)),
        Err(blocked) => call.record_block(&subject, blocked),
    }
    call.commit(|_| Ok(()))?;
    check.map_err(|blocked| Error::new(Code::Blocked, blocked.reason))?;

    let mut in_use = fleet.acquire(&call.home, &call.session_id, interrupt)?;
    let outcome = runtime()?.block_on(in_use.running().machine.call_tool(name, arguments));
    if outcome.as_ref().is_err_and(|error| error.fault == Fault::Gone) {
        in_use.discard();
    }
    Ok(outcome?)
}

/// String by string, since JSON's escapes would hide a secret.
fn redact(value: &mut Value, redactor: &Redactor) {
    match value {
        Value::String(text) => *text = redactor.text(std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| redact(item, redactor)),
        Value::Object(fields) => fields.values_mut().for_each(|field| redact(field, redactor)),
        _ => {}
    }
}
