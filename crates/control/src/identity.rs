//! `whoami`, `id` and `groups`. Each account has one group, of the same name and number.

use tenantbox_command::fs::USER_ID;
use tenantbox_command::{Context, Error, Result, Status, Usage, quote};

use crate::parse_integer;

static WHOAMI: Usage = Usage::new("", "Print the name of the current user.", &[]);
static GROUPS: Usage = Usage::new("[USER]...", "Print the groups of each USER, or of the current one.", &[]);
static ID: Usage = Usage::new(
    "[OPTION]... [USER]...",
    "Print the user and group ids of each USER, or of the current one.",
    &[
        ("-u, --user", "print only the user id"),
        ("-g, --group", "print only the group id"),
        ("-G, --groups", "print only the ids of all groups"),
        ("-n, --name", "with -u, -g or -G, print names"),
        ("-r, --real", "with -u, -g or -G, print the real id, which is the same"),
        ("-z, --zero", "with -u, -g or -G, end with NUL"),
        ("-a", "accepted, and changes nothing"),
    ],
);

const CURRENT: (&str, u32) = ("user", USER_ID);
const ACCOUNTS: [(&str, u32); 2] = [("root", 0), CURRENT];

pub fn whoami(context: &mut Context) -> Result<Status> {
    context.parse(&WHOAMI)?.limit_operands(0)?;
    writeln!(context.stdout, "{}", CURRENT.0)?;
    Ok(0)
}

pub fn groups(context: &mut Context) -> Result<Status> {
    let users = context.parse(&GROUPS)?.operands;
    for_each_account(
        context,
        &users,
        |(name, _)| {
            if users.is_empty() { format!("{name}\n") } else { format!("{name} : {name}\n") }
        },
    )
}

pub fn id(context: &mut Context) -> Result<Status> {
    let args = context.parse(&ID)?;
    let choices = ["-u", "-g", "-G"].iter().filter(|choice| args.has(choice)).count();
    match choices {
        2.. => return Err(Error::failed("cannot print \"only\" of more than one choice")),
        0 if args.has("-n") || args.has("-r") => {
            return Err(Error::failed("cannot print only names or real IDs in default format"));
        }
        0 if args.has("-z") => return Err(Error::failed("option --zero not permitted in default format")),
        _ => {}
    }
    let end = if args.has("-z") { '\0' } else { '\n' };
    for_each_account(context, &args.operands, |(name, id)| match choices {
        0 => format!("uid={id}({name}) gid={id}({name}) groups={id}({name})\n"),
        _ if args.has("-n") => format!("{name}{end}"),
        _ => format!("{id}{end}"),
    })
}

fn for_each_account(
    context: &mut Context,
    users: &[&[u8]],
    describe: impl Fn((&str, u32)) -> String,
) -> Result<Status> {
    for &user in if users.is_empty() { const { &[CURRENT.0.as_bytes()] } } else { users } {
        match ACCOUNTS.into_iter().find(|&(name, id)| name.as_bytes() == user || parse_integer(user) == Some(id)) {
            Some(account) => context.stdout.write(describe(account).as_bytes())?,
            None => context.fail(format_args!("{}: no such user", quote::curly(user))),
        }
    }
    Ok(0)
}
