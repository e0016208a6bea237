//! `bc`: GNU's calculator language. Each line is parsed to a tree and run before the next is read.

mod decimal;
mod lexer;
mod machine;
mod output;
mod parser;
mod syntax;

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, OpenOptions, Reader, Result, Status, Stream, Usage};

use self::lexer::Lexer;
use self::machine::Machine;
use self::parser::{Failure, Parser};

const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "Calculate to any precision: run each FILE, and then standard input.",
    &[
        ("-l, --mathlib", "define s, c, a, l, e and j, and set the scale to 20"),
        ("-q, --quiet", "print no banner, which there never is"),
    ],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let preset = context.env.get("BC_ENV_ARGS").unwrap_or_default().fields().map(Vec::from);
    let words: Vec<_> = preset.chain(context.args.iter().cloned()).collect();
    let args = context.parse_from(&USAGE, &words)?;
    let mut machine = Machine::new(context);
    if args.has("-l") {
        let library = Reader::new(Stream::from_bytes(include_str!("bc/mathlib.bc")), machine.context.budget);
        run(&mut machine, b"(mathlib)", Some(library))?;
    }
    for &path in &args.operands {
        let Ok(file) = machine.context.open_reader(path, OpenOptions::READ) else {
            machine.context.write_stderr(&[b"File ", path, b" is unavailable.\n"].concat());
            return Ok(1);
        };
        run(&mut machine, path, Some(file))?;
    }
    run(&mut machine, b"(standard_in)", None).map(|()| 0)
}

/// Without a `file`, runs standard input, which `read()` takes its lines from too.
fn run(machine: &mut Machine, name: &[u8], mut file: Option<Reader>) -> Result<()> {
    let mut lexer = Lexer::default();
    loop {
        let input = file.as_mut().unwrap_or(&mut machine.stdin);
        if input.buffered().is_empty() {
            // Whoever feeds us may be waiting for the answer.
            machine.context.stdout.flush()?;
        }
        match Parser::new(&mut lexer, input, &mut machine.names, machine.context.budget).line() {
            Ok(None) => return Ok(()),
            Ok(Some(line)) => machine.run_line(line)?,
            Err(Failure::Syntax { line, message }) => {
                machine.context.write_stderr(format!("{} {line}: {message}\n", name.as_bstr()).as_bytes());
            }
            Err(Failure::Quit) => return Err(Error::Exit(0)),
            Err(Failure::Fatal(error)) => return Err(error),
        }
    }
}
