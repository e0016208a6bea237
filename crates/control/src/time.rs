//! `/usr/bin/time`. A command is no process of the host's, so only the elapsed time and the status can be measured.

use std::time::{Duration, Instant};

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, OpenOptions, Result, Status, Usage};

use crate::launch;

static USAGE: Usage = Usage::new(
    "[OPTION]... COMMAND [ARG]...",
    "Run COMMAND and report how long it took. CPU time, memory and I/O cannot be measured here, and show as 0.",
    &[
        ("-f, --format=FORMAT", "%e is seconds, %E is m:ss, %x the status, %C the command"),
        ("-p, --portability", "report as POSIX does"),
        ("-v, --verbose", "report at length"),
        ("-o, --output=FILE", "report to FILE instead of standard error"),
        ("-a, --append", "with -o, add to the file"),
        ("-q, --quiet", "do not mention a failure of the command"),
    ],
)
.stopping_at_operand();

const DEFAULT_FORMAT: &[u8] = b"%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata %Mmaxresident)k\n\
    %Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults %Wswaps";
const POSIX_FORMAT: &[u8] = b"real %e\nuser %U\nsys %S";
const VERBOSE_FORMAT: &[u8] = b"\tCommand being timed: \"%C\"\n\
    \tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n\
    \tCPU time, memory and I/O: not measured in this sandbox\n\
    \tExit status: %x";

struct Run<'a> {
    command: &'a [&'a [u8]],
    elapsed: Duration,
    status: Status,
}

pub fn time(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let name = args.operands.first().ok_or_else(|| Error::usage("missing program to run"))?;
    let format = match args.last_of(&["-f", "-p"]) {
        _ if args.has("-v") => VERBOSE_FORMAT,
        Some("-p") => POSIX_FORMAT,
        _ => args.value("-f").or(context.env.get("TIME")).unwrap_or(DEFAULT_FORMAT),
    };
    let options = if args.has("-a") { OpenOptions::APPEND } else { OpenOptions::WRITE };
    let path = args.value("-o").unwrap_or(b"/dev/stderr");
    let mut report = context.open_writer(path, options).map_err(|errno| Error::from(errno).about(path.as_bstr()))?;

    let start = Instant::now();
    let outcome = context.process.exec(launch::owned(&args.operands));
    let status = launch::status_of(context, outcome, format_args!("cannot run {}", name.as_bstr()))?;
    let run = Run { command: &args.operands, elapsed: start.elapsed(), status };

    if status != 0 && !args.has("-q") && format != POSIX_FORMAT {
        writeln!(report, "Command exited with non-zero status {status}")?;
    }
    let mut bytes = format.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'%' => report.write(&run.figure(bytes.next()))?,
            b'\\' => report.write(&unescape(bytes.next()))?,
            _ => report.write_byte(byte)?,
        }
    }
    report.write_byte(b'\n')?;
    report.flush()?;
    Ok(status)
}

impl Run<'_> {
    fn figure(&self, letter: Option<u8>) -> Vec<u8> {
        let (seconds, hundredths) = (self.elapsed.as_secs(), self.elapsed.subsec_millis() / 10);
        match letter {
            Some(b'%') => "%".into(),
            Some(b'C') => self.command.join(&b' '),
            Some(b'x') => self.status.to_string().into(),
            Some(b'e') => format!("{seconds}.{hundredths:02}").into(),
            Some(b'E') if seconds < 3600 => format!("{}:{:02}.{hundredths:02}", seconds / 60, seconds % 60).into(),
            Some(b'E') => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60).into(),
            Some(b'U' | b'S') => "0.00".into(),
            Some(b'P') => "?%".into(),
            Some(b'Z') => "4096".into(),
            Some(letter) if b"DFIKMORWXckprstw".contains(&letter) => "0".into(),
            _ => b"?".iter().copied().chain(letter).collect(),
        }
    }
}

fn unescape(letter: Option<u8>) -> Vec<u8> {
    match letter {
        Some(b't') => "\t".into(),
        Some(b'n') => "\n".into(),
        Some(b'\\') => "\\".into(),
        _ => b"?\\".iter().copied().chain(letter).collect(),
    }
}
