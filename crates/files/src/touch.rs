use tenantbox_command::fs::Timestamp;
use tenantbox_command::{Args, Context, Errno, Error, OpenOptions, Result, Status, Usage, choose, quote};
use tenantbox_format::time;

use crate::arguments::require_operand;
use crate::clock::Clock;
use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "[OPTION]... FILE...",
    "Set the times of files to now, and create those that do not exist.",
    &[
        ("-a", "set only the time of access"),
        ("-c, --no-create", "create no file"),
        ("-d, --date=DATE", "use DATE, written as for date -d"),
        ("-f", "has no effect"),
        ("-h, --no-dereference", "set the times of a symlink itself, and create no file"),
        ("-m", "set only the time of modification"),
        ("-r, --reference=FILE", "use the times of FILE"),
        ("-t STAMP", "use [[CC]YY]MMDDhhmm[.ss]"),
        ("--time=WORD", "access for -a, or modify for -m"),
    ],
);

const TIMES: &[(&str, &str)] = &[("atime", "-a"), ("access", "-a"), ("use", "-a"), ("mtime", "-m"), ("modify", "-m")];

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let worded = args.values("--time").map(|word| choose("--time", word, TIMES)).collect::<Result<Vec<_>>>()?;
    let [only_accessed, only_modified] = ["-a", "-m"].map(|option| args.has(option) || worded.contains(&option));
    let chosen = chosen_times(context, &args)?;
    require_operand(&args, "file operand")?;
    let follows = !args.has("-h");
    for_each(context, &args.operands, |context, path| {
        if path == b"-" {
            return Ok(());
        }
        let is_missing = follows && !args.has("-c") && context.files.stat(path).is_err();
        if is_missing && !path.ends_with(b"/") {
            let creating = OpenOptions { truncate: false, ..OpenOptions::WRITE };
            context.files.open(path, creating).explain("cannot touch", path)?;
        }
        let [accessed, modified] = chosen.unwrap_or([Timestamp::now(); 2]);
        let accessed = (only_accessed || !only_modified).then_some(accessed);
        let modified = (only_modified || !only_accessed).then_some(modified);
        match context.files.set_times(path, accessed, modified, follows) {
            Err(Errno::NotFound) if args.has("-c") => Ok(()),
            Err(Errno::PermissionDenied) if follows => Err(Errno::PermissionDenied).explain("cannot touch", path),
            outcome => outcome.explain("setting times of", path),
        }
    })?;
    Ok(0)
}

/// The times of access and of modification, unless they are to be now.
fn chosen_times(context: &Context, args: &Args) -> Result<Option<[Timestamp; 2]>> {
    if args.last_of(&["-d", "-r", "-t"]).is_none() {
        return Ok(None);
    }
    let clock = Clock::new(context.env);
    let invalid = |text| Error::failed(format_args!("invalid date format {}", quote::curly(text)));
    if let Some(text) = args.value("-t") {
        let stamp = time::parse_stamp(text, &clock.local(clock.now)).ok_or_else(|| invalid(text))?;
        if args.has("-d") || args.has("-r") {
            return Err(Error::usage("cannot specify times from more than one source"));
        }
        return Ok(Some([Timestamp(time::to_nanoseconds(&stamp)); 2]));
    }
    let mut times = [clock.now; 2];
    if let Some(file) = args.value("-r") {
        let metadata = if args.has("-h") { context.files.lstat(file) } else { context.files.stat(file) };
        let metadata = metadata.explain("failed to get attributes of", file)?;
        times = [metadata.accessed, metadata.modified];
    }
    if let Some(text) = args.value("-d") {
        for time in &mut times {
            *time = clock.parse(text, *time).ok_or_else(|| invalid(text))?;
        }
    }
    Ok(Some(times))
}
