use tenantbox_command::{Context, Error, OpenOptions, Result, Status, Stream, Usage, choose, quote};

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Copy standard input to standard output and to each file.",
    &[
        ("-a, --append", "add to the files, do not replace them"),
        ("-i, --ignore-interrupts", "has no effect, as there is no terminal"),
        ("-p, --output-error[=MODE]", "outlive a closed pipe; MODE is warn, warn-nopipe, exit or exit-nopipe"),
    ],
);

/// What to do when an output fails.
#[derive(Clone, Copy, PartialEq)]
struct Policy {
    exits: bool,
    reports_closed_pipe: bool,
}

const POLICIES: [(&str, Policy); 4] = [
    ("warn", Policy { exits: false, reports_closed_pipe: true }),
    ("warn-nopipe", Policy { exits: false, reports_closed_pipe: false }),
    ("exit", Policy { exits: true, reports_closed_pipe: true }),
    ("exit-nopipe", Policy { exits: true, reports_closed_pipe: false }),
];

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mode = args.has("-p").then(|| args.value("-p").unwrap_or(b"warn-nopipe"));
    let policy = mode.map(|mode| choose("--output-error", mode, &POLICIES)).transpose()?;
    let options = if args.has("-a") { OpenOptions::APPEND } else { OpenOptions::WRITE };
    let mut outputs: Vec<(&[u8], Stream)> = vec![(b"standard output", context.stdout.stream().clone())];
    for &name in &args.operands {
        context.budget.poll()?;
        match context.process.open(name, options) {
            Ok(stream) => outputs.push((name, stream)),
            Err(errno) => report(context, name, errno.into(), policy)?,
        }
    }
    let mut stdin = context.stdin();
    while !outputs.is_empty()
        && let Some(chunk) = stdin.chunk().map_err(|error| error.about("read error"))?
    {
        let mut index = 0;
        while let Some((name, stream)) = outputs.get(index) {
            context.budget.poll()?;
            match stream.write_chunk(chunk.clone()) {
                Ok(()) => index += 1,
                Err(error) => {
                    report(context, name, error, policy)?;
                    outputs.remove(index);
                }
            }
        }
    }
    Ok(0)
}

fn report(context: &mut Context, name: &[u8], error: Error, policy: Option<Policy>) -> Result<()> {
    let cause = match (error, policy) {
        (Error::BrokenPipe, Some(Policy { reports_closed_pipe: false, .. })) => return Ok(()),
        (error @ Error::BrokenPipe, Some(_)) => error.to_string(),
        (Error::Os(errno) | Error::Write(errno), _) => errno.to_string(),
        (other, _) => return Err(other),
    };
    context.fail(format_args!("{}: {cause}", quote::if_needed(name)));
    if policy.is_some_and(|policy| policy.exits) { Err(Error::Exit(1)) } else { Ok(()) }
}
