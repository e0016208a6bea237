//! `uuidgen`, for random (version 4) identifiers.

use std::io::Read;

use tenantbox_command::{Context, OpenOptions, Result, Status, Usage};

static USAGE: Usage =
    Usage::new("[-r]", "Print a new UUID.", &[("-r, --random", "make it from random bytes (the default)")]);

pub fn uuidgen(context: &mut Context) -> Result<Status> {
    context.parse(&USAGE)?.limit_operands(0)?;
    let mut bytes = [0; 16];
    context.open_reader(b"/dev/urandom", OpenOptions::READ)?.read_exact(&mut bytes)?;
    // The version and the variant, as RFC 9562 places them.
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    writeln!(context.stdout, "{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..])?;
    Ok(0)
}
