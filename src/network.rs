//! Joins the egress policy to the host's options, and to a call's guard, redactor and audit.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde::Serialize;
use tenantbox_budget::Stop;
use tenantbox_command::{self as command, Context, Registry, Runnable, Status};
use tenantbox_net::{self as net, Client, Credential, HostPattern, Policy, Refusal, Trust};

use crate::audit::Entry;
use crate::error::{Error, Result};
use crate::guard::{Blocked, Category, Guard, Verdict};
use crate::input::{Input, Value};
use crate::redact::{Redactor, StreamRedactor};
use crate::sandbox::Limits;
use crate::session::Call;

const DEFAULT_METHODS: [&str; 2] = ["GET", "HEAD"];

static CLOSED: LazyLock<Arc<Policy>> = LazyLock::new(|| {
    Arc::new(Policy {
        hosts: Vec::new(),
        methods: Vec::new(),
        credentials: Vec::new(),
        allows_private_addresses: false,
        trust: Trust::default(),
        connections: net::Connections::default(),
        limits: net::Limits { timeout: Duration::ZERO, request_bytes: u64::MAX, response_bytes: 0 },
    })
});

pub struct Network {
    policy: Arc<Policy>,
    /// Knows the values of the credentials, and nothing else.
    scrubber: Redactor,
}

/// What a model should be told about the network.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    commands: Vec<&'static str>,
    hosts: Vec<String>,
    methods: Vec<String>,
    has_credentials: bool,
}

impl Network {
    /// `None` if no host is allowed.
    pub fn read(options: [Input; 5], limits: &Limits) -> Result<Option<Arc<Self>>> {
        let [allowed_hosts, allowed_methods, credentials, allow_private_addresses, trusted_certificates] = options;
        let hosts = allowed_hosts.list()?.into_iter().map(read_host).collect::<Result<Vec<_>>>()?;
        let policy = Policy {
            methods: read_methods(allowed_methods)?,
            credentials: read_credentials(credentials, &hosts)?,
            hosts,
            allows_private_addresses: match allow_private_addresses.value {
                Value::Missing => false,
                Value::Boolean(allows) => allows,
                _ => return Err(allow_private_addresses.must_be("true or false")),
            },
            trust: trusted_certificates.list()?.into_iter().try_fold(Trust::default(), add_authorities)?,
            connections: net::Connections::default(),
            limits: net::Limits {
                timeout: Duration::from_millis(limits.request_timeout_ms),
                request_bytes: limits.request_bytes,
                response_bytes: limits.response_bytes,
            },
        };
        let scrubber = Redactor::new(policy.credentials.iter().map(Credential::secret).collect())?.without_shapes();
        Ok((!policy.hosts.is_empty()).then(|| Arc::new(Self { policy: Arc::new(policy), scrubber })))
    }

    pub fn policy(&self) -> &Arc<Policy> {
        &self.policy
    }

    pub fn credential_scrubber(&self) -> StreamRedactor {
        self.scrubber.stream()
    }

    pub fn hosts(&self) -> Vec<String> {
        self.policy.hosts.iter().map(HostPattern::to_string).collect()
    }

    pub fn describe(&self) -> Description {
        Description {
            commands: command_names().collect(),
            hosts: self.hosts(),
            methods: self.policy.methods.clone(),
            has_credentials: !self.policy.credentials.is_empty(),
        }
    }
}

fn read_host(entry: Input) -> Result<HostPattern> {
    let place = entry.name().to_owned();
    HostPattern::parse(&entry.text()?).map_err(|rule| Error::invalid(format_args!("{place} {rule}.")))
}

fn read_methods(methods: Input) -> Result<Vec<String>> {
    let read = |method: Input| match &method.value {
        Value::Text(name) if name.eq_ignore_ascii_case("CONNECT") => {
            Err(Error::invalid(format_args!("{} would open a tunnel to any host. Remove it.", method.name())))
        }
        Value::Text(name)
            if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-') =>
        {
            Ok(name.to_ascii_uppercase())
        }
        _ => Err(method.must_be("an HTTP method such as POST")),
    };
    let given = methods.optional(|methods| methods.list()?.into_iter().map(read).collect())?;
    Ok(given.unwrap_or_else(|| DEFAULT_METHODS.map(String::from).into()))
}

fn read_credentials(by_host: Input, allowed: &[HostPattern]) -> Result<Vec<Credential>> {
    let mut credentials = Vec::new();
    for (host, headers) in by_host.entries()? {
        let complaint = |rule| Error::invalid(format_args!("The key of {} {rule}.", headers.name()));
        let host = HostPattern::parse(&host).map_err(complaint)?;
        if !allowed.iter().any(|allowed| allowed.overlaps(&host)) {
            return Err(complaint("matches nothing in sandbox.allowedHosts. Add it there, with the same port"));
        }
        for (name, value) in headers.entries()? {
            let invalid = Error::invalid(format_args!("{} is not a valid header.", value.name()));
            credentials.push(Credential::new(host.clone(), &name, &value.text()?).ok_or(invalid)?);
        }
    }
    Ok(credentials)
}

fn add_authorities(trust: Trust, pem: Input) -> Result<Trust> {
    let invalid = Error::invalid(format_args!("{} must hold certificates in PEM format.", pem.name()));
    trust.with_authorities(&pem.bytes()?).ok_or(invalid)
}

pub fn command_names() -> impl Iterator<Item = &'static str> {
    net::COMMANDS.iter().map(|command| command.name)
}

/// Gives a call its network commands, if its home has a network.
pub fn add_commands(registry: &mut Arc<Registry>, call: &Arc<Call>, verdict: &Verdict) {
    if call.home.sandbox.network.is_some() {
        for command in net::COMMANDS {
            let program = program(call, verdict, command.failure_status, command.main);
            Arc::make_mut(registry).add_custom(command.name, program);
        }
    }
}

/// A command that is given the call's client. In a home with no network, that client blocks every request.
pub fn program(
    call: &Arc<Call>,
    verdict: &Verdict,
    failure_status: Status,
    main: impl Fn(&mut Context, &Client) -> command::Result<Status> + Send + Sync + 'static,
) -> Arc<dyn Runnable> {
    Arc::new(Program { main, failure_status, call: call.clone(), verdict: verdict.clone() })
}

struct Program<Main> {
    main: Main,
    failure_status: Status,
    call: Arc<Call>,
    verdict: Verdict,
}

impl<Main: Fn(&mut Context, &Client) -> command::Result<Status> + Send + Sync> Runnable for Program<Main> {
    fn run(&self, context: &mut Context) -> command::Result<Status> {
        let call = self.call.clone();
        let policy = call.home.sandbox.network.as_ref().map_or_else(|| &*CLOSED, |network| &network.policy).clone();
        let overseer = Overseer { guard: call.guard(&self.verdict, Some(context.budget)), call };
        (self.main)(context, &Client::new(policy, Rc::new(overseer), context.budget))
    }

    fn failure_status(&self) -> Status {
        self.failure_status
    }
}

struct Overseer {
    call: Arc<Call>,
    guard: Rc<Guard>,
}

impl net::Overseer for Overseer {
    fn contains_secret(&self, data: &[u8]) -> bool {
        self.call.home.sandbox.redactor.contains_secret(data)
    }

    fn record(&self, method: &str, url: &str) -> command::Result<()> {
        let entry = Entry { method: Some(method.into()), ..self.call.entry("network", url.as_bytes()) };
        self.call.record_now(entry)
    }

    fn block(&self, refusal: Refusal) -> Stop {
        let blocked = match refusal {
            Refusal::Network(reason) => Blocked { category: Category::Network, reason },
            Refusal::Credential(reason) => Blocked { category: Category::Credential, reason },
        };
        self.guard.enforce(Err(blocked)).err().unwrap_or(Stop::Blocked)
    }

    fn credential_scrubber(&self) -> Box<dyn net::Scrubber> {
        let sandbox = &self.call.home.sandbox;
        Box::new(sandbox.network.as_ref().map_or(&sandbox.redactor, |network| &network.scrubber).stream())
    }
}

impl net::Scrubber for StreamRedactor {
    fn push(&mut self, data: &[u8], output: &mut Vec<u8>) {
        StreamRedactor::push(self, data, output);
    }

    fn finish(&mut self, output: &mut Vec<u8>) {
        StreamRedactor::finish(self, output);
    }
}
