//! `timeout` and `sleep`.

use std::time::{Duration, Instant};

use tenantbox_command::{Context, Error, Result, Status, Stop, Usage, quote, signal};
use tenantbox_format::number::parse_float_prefix;

use crate::{OWN_FAILURE, launch};

static TIMEOUT: Usage = Usage::new(
    "[OPTION]... DURATION COMMAND [ARG]...",
    "Run COMMAND, and end it if it still runs after DURATION: a number, then s, m, h or d. The status is then 124.",
    &[
        ("-s, --signal=SIGNAL", "send this signal instead of TERM"),
        ("-k, --kill-after=DURATION", "send KILL this long after the first signal"),
        ("-v, --verbose", "report each signal"),
        ("--preserve-status", "exit as the command did, even after a timeout"),
        ("--foreground", "accepted: there is no terminal to keep"),
    ],
)
.stopping_at_operand();

static SLEEP: Usage =
    Usage::new("DURATION...", "Wait for the sum of the durations. Each is a number, then s, m, h or d.", &[]);

const TIMED_OUT: Status = 124;

pub fn sleep(context: &mut Context) -> Result<Status> {
    let args = context.parse(&SLEEP)?;
    let mut total = Duration::ZERO;
    let mut complaint = args.operands.is_empty().then(|| Error::usage("missing operand"));
    for operand in args.operands {
        match parse_duration(operand) {
            Ok(duration) => total = total.saturating_add(duration),
            Err(error) => complaint.replace(error).into_iter().for_each(|earlier| context.warn(earlier)),
        }
    }
    complaint.map_or(Ok(()), Err)?;
    context.budget.sleep(total)?;
    Ok(0)
}

pub fn timeout(context: &mut Context) -> Result<Status> {
    let args = context.parse(&TIMEOUT)?;
    let first_signal = args.value("-s").map_or(Ok(signal::TERM), |name| {
        signal::parse(name).ok_or_else(|| Error::usage(format_args!("{}: invalid signal", quote::curly(name))))
    })?;
    let grace = args.value("-k").map_or(Ok(Duration::ZERO), parse_duration)?;
    let [limit, name, ..] = args.operands[..] else {
        context.write_stderr(b"Try 'timeout --help' for more information.\n");
        return Ok(OWN_FAILURE);
    };
    let steps = [(parse_duration(limit)?, first_signal), (grace, signal::KILL)];
    let child = launch::spawn(context.process, launch::owned(&args.operands[1..]))?;
    let mut last_sent = None;
    for (patience, signal) in steps {
        let until = Instant::now().checked_add(patience).filter(|_| !patience.is_zero());
        if child.wait(until)? {
            break;
        }
        if args.has("-v") {
            let signal = signal::name(signal).unwrap_or("EXIT");
            context.warn(format_args!("sending signal {signal} to command {}", quote::curly(name)));
        }
        if signal::is_fatal(signal) {
            context.budget.kill(child.id(), signal);
        }
        last_sent = Some(signal);
    }
    let status = match child.join()? {
        Err(Error::Stopped(stop @ Stop::Killed(_))) => stop.exit_status(),
        outcome => launch::status_of(context, outcome, format_args!("failed to run command {}", quote::curly(name)))?,
    };
    Ok(match last_sent {
        Some(signal::KILL) => Stop::Killed(signal::KILL).exit_status(),
        Some(_) if !args.has("--preserve-status") => TIMED_OUT,
        _ => status,
    })
}

fn parse_duration(text: &[u8]) -> Result<Duration> {
    let invalid = || Error::usage(format_args!("invalid time interval {}", quote::curly(text)));
    let (count, length) = parse_float_prefix(text).filter(|(count, _)| *count >= 0.0).ok_or_else(invalid)?;
    let unit = match &text[length..] {
        b"" | b"s" => 1.0,
        b"m" => 60.0,
        b"h" => 3600.0,
        b"d" => 86400.0,
        _ => return Err(invalid()),
    };
    Ok(Duration::try_from_secs_f64(count.abs() * unit).unwrap_or(Duration::MAX))
}
