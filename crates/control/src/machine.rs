//! `uname`, `arch`, `hostname` and `nproc`. They describe the sandbox, which is the same on every host.

use tenantbox_command::{Context, Error, Result, Status, Usage, quote};

use crate::parse_integer;

const HOST_NAME: &str = "sandbox";
const ARCHITECTURE: &str = "x86_64";
const UNKNOWN: &str = "unknown";

static UNAME: Usage = Usage::new(
    "[OPTION]...",
    "Print what kind of system this is.",
    &[
        ("-a, --all", "all that is known"),
        ("-s, --kernel-name", "the kernel's name (the default)"),
        ("-n, --nodename", "the host name"),
        ("-r, --kernel-release", "the kernel's release"),
        ("-v, --kernel-version", "the kernel's version"),
        ("-m, --machine", "the architecture"),
        ("-p, --processor", "the processor type"),
        ("-i, --hardware-platform", "the hardware platform"),
        ("-o, --operating-system", "the operating system"),
    ],
);
static ARCH: Usage = Usage::new("", "Print the architecture.", &[]);
static HOSTNAME: Usage = Usage::new(
    "[OPTION]",
    "Print the name of this host.",
    &[
        ("-s, --short", "the name up to its first dot"),
        ("-f, --fqdn, --long", "the full name"),
        ("-i, --ip-address", "the address of the name"),
        ("-I, --all-ip-addresses", "every address but the loopback: none"),
    ],
);
static NPROC: Usage = Usage::new(
    "[OPTION]...",
    "Print how many cores a call can use, which is 1.",
    &[("--all", "count every core"), ("--ignore=N", "leave out N cores, if any would remain")],
);

pub fn uname(context: &mut Context) -> Result<Status> {
    const FIELDS: [(&str, &str); 8] = [
        ("-s", "Linux"),
        ("-n", HOST_NAME),
        ("-r", "6.1.0-tenantbox"),
        ("-v", "#1 SMP"),
        ("-m", ARCHITECTURE),
        ("-p", UNKNOWN),
        ("-i", UNKNOWN),
        ("-o", "GNU/Linux"),
    ];
    let args = context.parse(&UNAME)?;
    args.limit_operands(0)?;
    let is_wanted = |(option, value): &(&str, &str)| if args.has("-a") { *value != UNKNOWN } else { args.has(option) };
    let values: Vec<_> = FIELDS.into_iter().filter(is_wanted).map(|(_, value)| value).collect();
    print(context, &if values.is_empty() { FIELDS[0].1.to_string() } else { values.join(" ") })
}

pub fn arch(context: &mut Context) -> Result<Status> {
    context.parse(&ARCH)?.limit_operands(0)?;
    print(context, ARCHITECTURE)
}

pub fn hostname(context: &mut Context) -> Result<Status> {
    let args = context.parse(&HOSTNAME)?;
    match args.last_of(&["-s", "-f", "-i", "-I"]) {
        _ if !args.operands.is_empty() => Err(Error::failed("you must be root to change the host name")),
        Some("-i") => print(context, "127.0.0.1"),
        Some("-I") => print(context, ""),
        _ => print(context, HOST_NAME),
    }
}

pub fn nproc(context: &mut Context) -> Result<Status> {
    let args = context.parse(&NPROC)?;
    if let Some(count) = args.value("--ignore").filter(|count| parse_integer::<u64>(count).is_none()) {
        return Err(Error::failed(format_args!("invalid number: {}", quote::curly(count))));
    }
    args.limit_operands(0)?;
    print(context, "1")
}

fn print(context: &mut Context, line: &str) -> Result<Status> {
    context.stdout.write_line(line.as_bytes())?;
    Ok(0)
}
