use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use tenantbox_command::fs::{self, path};
use tenantbox_command::{Args, Context, Env, Errno, Error, Files, OpenOptions, Result, Status, Usage, quote};

use crate::attributes::LONGEST_NAME;
use crate::report::Explain;

const MOST_ATTEMPTS: usize = 10_000;

const USAGE: Usage = Usage::new(
    "[OPTION]... [TEMPLATE]",
    "Create a file with an unused name, and print the name. The last run of X in TEMPLATE is filled in.",
    &[
        ("-d, --directory", "create a directory"),
        ("-u, --dry-run", "only print a name"),
        ("-q, --quiet", "do not say why creation failed"),
        ("--suffix=SUFFIX", "add SUFFIX to TEMPLATE"),
        ("-p DIR", "create it under DIR"),
        ("--tmpdir[=DIR]", "the same, and without DIR under $TMPDIR or /tmp"),
        ("-t", "create it under $TMPDIR, the DIR of -p, or /tmp"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let (template, blanks) = template(&args, context.env)?;
    let mut name = template.clone();
    let mut outcome = Err(Errno::Exists);
    for _ in 0..MOST_ATTEMPTS {
        context.budget.poll()?;
        name[blanks.clone()].copy_from_slice(&random_letters(blanks.len()));
        outcome = create(context.files, &args, &name);
        if outcome != Err(Errno::Exists) {
            break;
        }
    }
    if outcome.is_err() && args.has("-q") {
        return Ok(1);
    }
    let kind = if args.has("-d") { "directory" } else { "file" };
    outcome.explain_with(|| format!("failed to create {kind} via template {}", quote::curly(&template)))?;
    context.stdout.write_line(&name)?;
    Ok(0)
}

pub fn random_letters(count: usize) -> Vec<u8> {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let keyed = RandomState::new();
    (0..count).map(|index| LETTERS[keyed.hash_one(index) as usize % LETTERS.len()]).collect()
}

fn create(files: &Files, args: &Args, name: &[u8]) -> fs::Result<()> {
    match (args.has("-u"), args.has("-d")) {
        (true, _) => match files.lstat(name) {
            Ok(_) => Err(Errno::Exists),
            Err(Errno::NotFound) => Ok(()),
            Err(errno) => Err(errno),
        },
        (false, true) => files.mkdir(name, 0o700),
        (false, false) => files.open(name, OpenOptions { mode: 0o600, ..OpenOptions::CREATE_NEW }).map(drop),
    }
}

/// The whole path, and where its run of `X` is.
fn template(args: &Args, env: &Env) -> Result<(Vec<u8>, Range<usize>)> {
    let given: &[u8] = match args.operands[..] {
        [] => b"tmp.XXXXXXXXXX",
        [given] => given,
        _ => return Err(Error::usage("too many templates")),
    };
    let invalid =
        |before, text: &[u8], after| Err(Error::failed(format_args!("{before}{}{after}", quote::curly(text))));
    if args.has("--suffix") && !given.ends_with(b"X") {
        return invalid("with --suffix, template ", given, " must end in X");
    }
    let (stem, own_suffix) = given.split_at(memchr::memrchr(b'X', given).map_or(given.len(), |last| last + 1));
    let suffix = args.value("--suffix").unwrap_or(own_suffix);
    let name = [stem, suffix].concat();
    let blanks = stem.iter().rev().take(LONGEST_NAME).take_while(|&&byte| byte == b'X').count();
    let directory = directory(args, env);
    if suffix.contains(&b'/') {
        return invalid("invalid suffix ", suffix, ", contains directory separator");
    } else if blanks < 3 {
        return invalid("too few X's in template ", &name, "");
    } else if args.has("-t") && name.contains(&b'/') {
        return invalid("invalid template, ", &name, ", contains directory separator");
    } else if directory.is_some() && name.starts_with(b"/") {
        return invalid("invalid template, ", &name, "; with --tmpdir, it may not be absolute");
    }
    let path = path::join(directory.unwrap_or_default(), &name);
    let end = path.len() - suffix.len();
    Ok((path, end - blanks..end))
}

fn directory<'a>(args: &Args<'a>, env: &'a Env) -> Option<&'a [u8]> {
    let option = args.last_of(&["-p", "--tmpdir"]);
    let given = option.and_then(|option| args.value(option)).filter(|directory| !directory.is_empty());
    let from_env = env.get("TMPDIR").filter(|directory| !directory.is_empty());
    let chosen = if args.has("-t") { from_env.or(given) } else { given.or(from_env) };
    (option.is_some() || args.has("-t") || args.operands.is_empty()).then_some(chosen.unwrap_or(b"/tmp"))
}
