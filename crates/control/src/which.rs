//! `which`, as Debian has it.

use tenantbox_command::{Context, DEFAULT_PATH, Process, Result, Status, Usage};

static USAGE: Usage = Usage::new(
    "[-as] NAME...",
    "Print the file that each NAME would run.",
    &[("-a, --all", "print every match in PATH"), ("-s", "print nothing")],
)
.stopping_at_operand();

pub fn which(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let search_path = context.env.get("PATH").unwrap_or(DEFAULT_PATH.as_bytes());
    let mut found_all = !args.operands.is_empty();
    for &name in &args.operands {
        let mut is_found = false;
        for (file, is_executable) in candidates(context.process, name, search_path) {
            context.budget.poll()?;
            if is_executable && !args.has("-s") && (!is_found || args.has("-a")) {
                context.stdout.write_line(&file)?;
            }
            is_found |= is_executable;
        }
        found_all &= is_found;
    }
    Ok(Status::from(!found_all))
}

/// Each with whether it is executable. A name with a slash is not searched for.
fn candidates<'a>(
    process: &'a Process,
    name: &'a [u8],
    search_path: &'a [u8],
) -> Box<dyn Iterator<Item = (Vec<u8>, bool)> + 'a> {
    if !name.contains(&b'/') {
        return Box::new(process.search(name, search_path));
    }
    Box::new(process.files.stat(name).into_iter().map(|file| (name.to_vec(), file.is_file() && file.permits(1))))
}
