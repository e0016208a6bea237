//! `nohup`, `nice` and `stdbuf`. There is no terminal, scheduler or C library to adjust, so they only run the command.

use tenantbox_command::{Context, Error, Result, Status, Usage, quote};
use tenantbox_format::size;

use crate::{launch, parse_integer};

static NOHUP: Usage = Usage::new("COMMAND [ARG]...", "Run COMMAND. It still ends with the call that started it.", &[])
    .stopping_at_operand();

static NICE: Usage = Usage::new(
    "[OPTION] [COMMAND [ARG]...]",
    "Run COMMAND, or print the niceness, which is always 0.",
    &[("-n, --adjustment=N", "accepted: all commands have the same priority")],
)
.stopping_at_operand();

static STDBUF: Usage = Usage::new(
    "OPTION... COMMAND [ARG]...",
    "Run COMMAND. A MODE is L, 0 or a size, and changes nothing.",
    &[
        ("-i, --input=MODE", "buffering of standard input"),
        ("-o, --output=MODE", "buffering of standard output"),
        ("-e, --error=MODE", "buffering of standard error"),
    ],
)
.stopping_at_operand();

pub fn nohup(context: &mut Context) -> Result<Status> {
    let command = context.parse(&NOHUP)?.operands;
    let name = command.first().ok_or_else(|| Error::usage("missing operand"))?;
    run(context, &command, format!("failed to run command {}", quote::always(name)))
}

pub fn nice(context: &mut Context) -> Result<Status> {
    let is_old_adjustment = |word: &Vec<u8>| word.strip_prefix(b"-").and_then(parse_integer::<i64>).is_some();
    let skipped = context.args.iter().take_while(|word| is_old_adjustment(word)).count();
    let args = context.parse_from(&NICE, &context.args[skipped..])?;
    if let Some(adjustment) = args.value("-n").filter(|adjustment| parse_integer::<i128>(adjustment).is_none()) {
        return Err(Error::failed(format_args!("invalid adjustment {}", quote::curly(adjustment))));
    }
    match args.operands.first() {
        Some(name) => run(context, &args.operands, quote::curly(name)),
        None if args.has("-n") || skipped > 0 => Err(Error::usage("a command must be given with an adjustment")),
        None => context.stdout.write_line(b"0").and(Ok(0)),
    }
}

pub fn stdbuf(context: &mut Context) -> Result<Status> {
    let args = context.parse(&STDBUF)?;
    for (stream, mode) in args.options() {
        match mode.unwrap_or_default() {
            b"L" if stream == "-i" => return Err(Error::usage("line buffering stdin is meaningless")),
            mode if mode == b"L" || size::parse(mode).is_ok() => {}
            mode => return Err(Error::failed(format_args!("invalid mode {}", quote::curly(mode)))),
        }
    }
    let name = args.operands.first().ok_or_else(|| Error::usage("missing operand"))?;
    if args.options().next().is_none() {
        return Err(Error::usage("you must specify a buffering mode option"));
    }
    run(context, &args.operands, format!("failed to run command {}", quote::curly(name)))
}

fn run(context: &mut Context, command: &[&[u8]], subject: String) -> Result<Status> {
    let outcome = context.process.exec(launch::owned(command));
    launch::status_of(context, outcome, subject)
}
