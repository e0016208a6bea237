//! The command line.

use bstr::ByteSlice;
use tenantbox_command::{Args, Bytes, Context, Error, Result, Status, Usage};

use crate::data::Encoding;
use crate::interpreter::{Interpreter, Invocation};
use crate::syntax::{Compiler, Source};

const USAGE: Usage = Usage::new(
    "[OPTION]... ['PROGRAM'] [FILE | NAME=VALUE]...",
    "Run an awk program on each record of the files, or of standard input.",
    &[
        ("-F, --field-separator=FS", "split fields at FS"),
        ("-v, --assign=NAME=VALUE", "set a variable before the program starts"),
        ("-f, --file=FILE", "read program text from FILE"),
        ("-e, --source=TEXT", "take TEXT as program text"),
        ("-i, --include=FILE", "read a library once; 'inplace' makes the output replace each input file"),
        ("-b, --characters-as-bytes", "treat text as bytes, whatever the locale"),
        ("-r, --re-interval", "allow {n,m} in regular expressions, which is the default"),
        ("-O, --optimize", "has no effect"),
    ],
)
.stopping_at_operand();

pub fn main(context: &mut Context) -> Result<Status> {
    let args = parse_arguments(context)?;
    let assignments = assignments(context, &args)?;
    let is_bytes = args.has("-b") || !context.env.is_utf8();
    let has_program = args.has("-f") || args.has("-e");
    let (inline_program, operands) = match args.operands.split_first() {
        _ if has_program => (None, &args.operands[..]),
        Some((program, operands)) => (Some(*program), operands),
        None => return Err(show_usage(context, "")),
    };

    let mut compiler = Compiler::new(context);
    for option in args.options().chain([("-e", inline_program)]) {
        match option {
            ("-f", Some(path)) => compiler.add_file(path)?,
            ("-i", Some(name)) => compiler.include(name)?,
            ("-e", Some(text)) => compiler.add(Source { file: None, text: Bytes::copy_from_slice(text) })?,
            _ => {}
        }
    }
    let program = compiler.finish()?;
    let encoding = if is_bytes { Encoding::Bytes } else { Encoding::Utf8 };
    Interpreter::new(context, &program, encoding).run(&Invocation { assignments, operands })
}

/// Scripts also ask for the version with `-V` and `-W version`.
fn parse_arguments<'a>(context: &mut Context<'a>) -> Result<Args<'a>> {
    let words: Vec<_> = context.args.iter().take(2).map(Vec::as_slice).collect();
    let parsed = match words[..] {
        [b"-V" | b"-Wversion" | b"-Wv", ..] | [b"-W", b"version"] => {
            context.parse_from(&USAGE, &[b"--version".into()]).and(Err(Error::Exit(0)))
        }
        _ => context.parse(&USAGE),
    };
    parsed.map_err(|error| match error {
        Error::Usage(complaint) => show_usage(context, &format!("{}: {complaint}\n", context.name())),
        error => error,
    })
}

/// The names and values of `-v` and `-F`, in the order given.
fn assignments<'a>(context: &mut Context, args: &Args<'a>) -> Result<Vec<(&'a [u8], &'a [u8])>> {
    let assignment = |option: (&str, Option<&'a [u8]>)| match option {
        ("-F", Some(separator)) => Some(Ok((&b"FS"[..], separator))),
        ("-v", Some(word)) => Some(word.split_once_str("=").ok_or_else(|| {
            let complaint = format!("`{}' argument to `-v' not in `var=value' form", word.as_bstr());
            show_usage(context, &format!("{}: {complaint}\n\n", context.name()))
        })),
        _ => None,
    };
    args.options().filter_map(assignment).collect()
}

fn show_usage(context: &mut Context, preface: &str) -> Error {
    context.write_stderr(format!("{preface}{}", USAGE.help(&context.name())).as_bytes());
    Error::Exit(1)
}
