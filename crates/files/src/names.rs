//! `basename` and `dirname`.

use tenantbox_command::fs::path;
use tenantbox_command::{Context, Result, Status, Usage};

use crate::arguments::{require_operand, terminator};

const ZERO: (&str, &str) = ("-z, --zero", "end each name with NUL");

const BASENAME: Usage = Usage::new(
    "NAME [SUFFIX], or OPTION... NAME...",
    "Print the last component of a path, less a suffix.",
    &[
        ("-a, --multiple", "take every operand as a NAME"),
        ("-s, --suffix=SUFFIX", "remove SUFFIX, and take every operand as a NAME"),
        ZERO,
    ],
)
.stopping_at_operand();

const DIRNAME: Usage = Usage::new("[OPTION] NAME...", "Print each path without its last component.", &[ZERO]);

pub fn basename(context: &mut Context) -> Result<Status> {
    let args = context.parse(&BASENAME)?;
    require_operand(&args, "operand")?;
    let (names, suffix) = if args.has("-a") || args.has("-s") {
        (&args.operands[..], args.value("-s"))
    } else {
        args.limit_operands(2)?;
        (&args.operands[..1], args.operands.get(1).copied())
    };
    for name in names {
        let base = path::basename(name);
        let stem = suffix.and_then(|suffix| base.strip_suffix(suffix)).filter(|stem| !stem.is_empty());
        context.stdout.write(stem.unwrap_or(base))?;
        context.stdout.write_byte(terminator(&args, "-z"))?;
    }
    Ok(0)
}

pub fn dirname(context: &mut Context) -> Result<Status> {
    let args = context.parse(&DIRNAME)?;
    require_operand(&args, "operand")?;
    for name in &args.operands {
        context.stdout.write(path::dirname(name))?;
        context.stdout.write_byte(terminator(&args, "-z"))?;
    }
    Ok(0)
}
