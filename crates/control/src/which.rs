//! `which`, as Debian has it.

use tenantbox_command::{Context, DEFAULT_PATH, Result, Status, Usage};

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
        context.budget.poll()?;
        let files: Vec<_> = if name.contains(&b'/') {
            let program = context.files.stat(name).ok().filter(|file| file.is_file() && file.permits(1));
            program.map(|_| name.to_vec()).into_iter().collect()
        } else {
            let programs = context.process.search(name, search_path).filter(|(_, is_executable)| *is_executable);
            programs.map(|(file, _)| file).take(if args.has("-a") { usize::MAX } else { 1 }).collect()
        };
        found_all &= !files.is_empty();
        if !args.has("-s") {
            files.iter().try_for_each(|file| context.stdout.write_line(file))?;
        }
    }
    Ok(Status::from(!found_all))
}
