//! `chown` and `chgrp`.

use bstr::ByteSlice;
use tenantbox_command::fs::{TreeChange, USER_ID};
use tenantbox_command::{Context, Errno, Error, Result, Status, Usage, quote};

use super::{OWNER_OPTIONS, Target, change_each, is_verbose, reference, take_setting};
use crate::Follow;
use crate::arguments::require_operand;
use crate::attributes::{owner_id, owner_name};
use crate::report::Explain;

const CHOWN: Usage = Usage::new(
    "[OPTION]... [OWNER][:GROUP] FILE...",
    "Change the owner of files. Only root could give one away.",
    OWNER_OPTIONS,
);
const CHGRP: Usage =
    Usage::new("[OPTION]... GROUP FILE...", "Change the group of files, to one that the user is in.", OWNER_OPTIONS);

pub fn chown(context: &mut Context) -> Result<Status> {
    change_owner(context, &CHOWN, "ownership", |setting| {
        let (user, group) = setting.split_once_str(":").unwrap_or((setting, b""));
        Ok([known_id(user, "user", setting)?, known_id(group, "group", setting)?])
    })
}

pub fn chgrp(context: &mut Context) -> Result<Status> {
    change_owner(context, &CHGRP, "group", |setting| Ok([None, known_id(setting, "group", setting)?]))
}

fn known_id(name: &[u8], what: &str, setting: &[u8]) -> Result<Option<u32>> {
    let unknown = || Error::failed(format_args!("invalid {what}: {}", quote::curly(setting)));
    if name.is_empty() { Ok(None) } else { owner_id(name).map(Some).ok_or_else(unknown) }
}

/// Each file of the user's has the user's only group, so the one change that is allowed changes nothing.
fn change_owner(
    context: &mut Context,
    usage: &'static Usage,
    subject: &str,
    parse_ids: impl Fn(&[u8]) -> Result<[Option<u32>; 2]>,
) -> Result<Status> {
    let mut args = context.parse(usage)?;
    let ids = match reference(context, &args)? {
        Some(reference) => parse_ids(owner_name(&reference).as_bytes())?,
        None => parse_ids(take_setting(&mut args)?)?,
    };
    require_operand(&args, "operand")?;
    let follow = match args.last_of(&["-H", "-L", "-P"]) {
        _ if !args.has("-R") && args.last_of(&["-h", "--dereference"]) != Some("-h") => Follow::Root,
        Some("-H") => Follow::Root,
        Some("-L") => Follow::Always,
        _ => Follow::Never,
    };
    change_each(context, &args, follow, TreeChange::Partial, |context, path, target| {
        let old = match target {
            Target::File(old) => old,
            Target::Dangling => return Err(Errno::NotFound).explain("cannot dereference", path),
            Target::Unreachable => return Ok(()),
        };
        if ids.iter().flatten().any(|&id| id != USER_ID || old.owner != USER_ID) {
            let what = if ids[0].is_some() { "changing ownership of" } else { "changing group of" };
            return Err(Errno::NotPermitted).explain(what, path);
        }
        if is_verbose(&args) {
            let names: Vec<_> = ids.iter().flatten().map(|_| owner_name(&old)).collect();
            writeln!(context.stdout, "{subject} of {} retained as {}", quote::always(path), names.join(":"))?;
        }
        Ok(())
    })
}
