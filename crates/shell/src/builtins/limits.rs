//! `umask`, `ulimit` and `times`.

use bstr::ByteSlice;
use tenantbox_command::Status;
use tenantbox_format::mode::{self, ModeChange};

use super::Args;
use crate::exec::MOST_DESCRIPTORS;
use crate::flow::Flow;
use crate::shell::Shell;
use crate::text::parse_integer;

pub(super) fn umask(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "pS")?;
    if let Some(text) = options.operands.first() {
        let mask = if text.first().is_some_and(u8::is_ascii_digit) {
            mode::parse_octal(text)
                .ok_or_else(|| shell.fail(format_args!("{}: octal number out of range", text.as_bstr())))?
        } else {
            let change = ModeChange::parse(text)
                .ok_or_else(|| shell.fail(format_args!("`{}': invalid symbolic mode", text.as_bstr())))?;
            !change.apply(!shell.process.files.umask() & 0o777, 0, false)
        };
        shell.process.files.set_umask(mask & 0o777);
        if !options.has(b'S') {
            return Ok(0);
        }
    }
    let mask = shell.process.files.umask();
    let (option, shown) = if options.has(b'S') {
        let allowed = mode::render(!mask & 0o777);
        ("-S ", format!("u={},g={},o={}", &allowed[..3], &allowed[3..6], &allowed[6..]).replace('-', ""))
    } else {
        ("", format!("{mask:04o}"))
    };
    let line = if options.has(b'p') { format!("umask {option}{shown}") } else { shown };
    shell.print_line(&[line.as_bytes()]).map(|()| 0)
}

/// The call's budget is what binds a script, so only the number of descriptors can be changed.
pub(super) fn ulimit(shell: &mut Shell, args: Args) -> Flow<Status> {
    const RESOURCES: [(u8, &str, &str); 8] = [
        (b'c', "core file size", "blocks, "),
        (b'd', "data seg size", "kbytes, "),
        (b'f', "file size", "blocks, "),
        (b'n', "open files", ""),
        (b's', "stack size", "kbytes, "),
        (b't', "cpu time", "seconds, "),
        (b'u', "max user processes", ""),
        (b'v', "virtual memory", "kbytes, "),
    ];
    let options = shell.parse_options(args, "SHacdfnstuv")?;
    let mut asked: Vec<_> = RESOURCES.iter().filter(|(letter, ..)| options.has(b'a') || options.has(*letter)).collect();
    if asked.is_empty() {
        asked.push(&RESOURCES[2]);
    }
    for (letter, name, unit) in &asked {
        let limit = match letter {
            b'c' => "0".into(),
            b'n' => shell.descriptor_limit.to_string(),
            b'u' => tenantbox_command::budget::MOST_TASKS.to_string(),
            _ => "unlimited".into(),
        };
        let label = format!("({unit}-{})", char::from(*letter));
        match options.operands.first() {
            Some(wanted) if *wanted == limit.as_bytes() => {}
            Some(wanted)
                if *letter == b'n'
                    && let Some(limit) = descriptor_limit(wanted) =>
            {
                shell.descriptor_limit = limit
            }
            Some(_) => return Err(shell.fail(format_args!("{name}: cannot modify limit: Operation not permitted"))),
            None if asked.len() > 1 => shell.print(format!("{name:<20} {label:>19} {limit}\n").as_bytes())?,
            None => shell.print_line(&[limit.as_bytes()])?,
        }
    }
    Ok(0)
}

fn descriptor_limit(text: &[u8]) -> Option<i32> {
    i32::try_from(parse_integer(text)?).ok().filter(|limit| (0..=MOST_DESCRIPTORS).contains(limit))
}

/// Processor time is not measured, and shows as zero.
pub(super) fn times(shell: &mut Shell, args: Args) -> Flow<Status> {
    shell.parse_options(args, "")?;
    shell.print(b"0m0.000s 0m0.000s\n".repeat(2).as_slice()).map(|()| 0)
}
