//! `jobs`, `wait`, `kill` and `disown`.

use bstr::ByteSlice;
use tenantbox_command::{Status, signal};

use super::{Args, trap};
use crate::exec::Job;
use crate::flow::Flow;
use crate::shell::Shell;
use crate::syntax::print;
use crate::text::{decimal, parse_integer};

fn command_text(job: &Job) -> Vec<u8> {
    job.command.as_deref().map(print::and_or).unwrap_or_default()
}

/// `%1`, `%%`, `%-`, `%name` or `%?text`.
fn find_job(shell: &Shell, spec: &[u8]) -> Flow<Job> {
    let mut newest_first = shell.jobs.listed().rev().take_while(|_| shell.budget.poll().is_ok());
    let found = match spec.strip_prefix(b"%").unwrap_or(spec) {
        b"" | b"%" | b"+" => newest_first.next(),
        b"-" => newest_first.take(2).last(),
        [b'?', text @ ..] => newest_first.find(|job| command_text(job).contains_str(text)),
        text => match parse_integer(text) {
            Some(number) => newest_first.find(|job| job.number == usize::try_from(number).ok()),
            None => newest_first.find(|job| command_text(job).starts_with(text)),
        },
    };
    found.cloned().ok_or_else(|| shell.fail(format_args!("{}: no such job", spec.as_bstr())))
}

fn parse_pid(text: &[u8]) -> Option<u32> {
    parse_integer(text)?.try_into().ok()
}

pub(super) fn no_job_control(shell: &mut Shell, _: Args) -> Flow<Status> {
    Err(shell.fail("no job control"))
}

pub(super) fn jobs(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "lprs")?;
    shell.budget.yield_now()?;
    let all: Vec<Job> = shell.jobs.listed().cloned().collect();
    let show = |shell: &mut Shell, job: &Job| match () {
        // No job is ever stopped.
        () if options.has(b's') || (options.has(b'r') && job.status().is_some()) => Ok(()),
        () if options.has(b'p') => shell.print_line(&[&decimal(job.pid)]),
        () => {
            let mark = all
                .iter()
                .rev()
                .zip("+-".chars())
                .find(|(recent, _)| recent.pid == job.pid)
                .map_or(' ', |(_, mark)| mark);
            let pid = if options.has(b'l') { format!("{:5}", job.pid) } else { String::new() };
            let head = format!("[{}]{mark} {pid} {:<24}", job.number.unwrap_or(0), state(job));
            if job.status().is_some() {
                shell.jobs.unlist(job.pid);
            }
            shell.print_line(&[head.as_bytes(), &command_text(job), if job.status().is_none() { b" &" } else { b"" }])
        }
    };
    if options.operands.is_empty() {
        all.iter().try_for_each(|job| show(shell, job))?;
    }
    shell.for_each(options.operands, |shell, spec| find_job(shell, spec).and_then(|job| show(shell, &job)))
}

fn state(job: &Job) -> String {
    match job.status() {
        None => "Running".into(),
        Some(0) => "Done".into(),
        Some(status) if status == 128 + signal::TERM => "Terminated".into(),
        Some(status) if status == 128 + signal::KILL => "Killed".into(),
        Some(status) => format!("Exit {status}"),
    }
}

pub(super) fn disown(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "har")?;
    let specs = match options.operands {
        [] if options.has(b'a') || options.has(b'r') => shell.jobs.listed().map(|job| decimal(job.pid)).collect(),
        [] => vec![b"%%".to_vec()],
        specs => specs.to_vec(),
    };
    shell.for_each(&specs, |shell, spec| {
        let pid = parse_pid(spec).map_or_else(|| find_job(shell, spec).map(|job| job.pid), Ok)?;
        // `-h` only spares a job the hang-up that a script never sends.
        if !options.has(b'h') {
            shell.jobs.unlist(pid);
        }
        Ok(())
    })
}

pub(super) fn wait(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "fnp:")?;
    let mut status = 0;
    let mut waited_for = None;
    let find = |operand: &Vec<u8>| shell.budget.poll().map(|()| child(shell, operand));
    let targets = options.operands.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    if options.has(b'n') {
        let mut candidates =
            if targets.is_empty() { shell.jobs.children().to_vec() } else { targets.into_iter().flatten().collect() };
        candidates.retain(|job| job.number.is_some());
        (status, waited_for) = if candidates.is_empty() { (127, None) } else { wait_for_any(shell, &candidates)? };
    } else if targets.is_empty() {
        let last = shell.last_background;
        let children = shell.jobs.children().iter().filter(|job| job.command.is_some() || Some(job.pid) == last);
        for job in children.cloned().collect::<Vec<_>>() {
            if let (interrupted, None) = wait_for_any(shell, &[job])? {
                return Ok(interrupted);
            }
        }
        shell.jobs.forget_finished();
    } else {
        for target in targets {
            (status, waited_for) =
                target.map_or_else(|missing| Ok((missing, None)), |job| wait_for_any(shell, &[job]))?;
        }
    }
    if let (Some(variable), Some(pid)) = (options.value(b'p'), waited_for) {
        let place = shell.place_named(variable)?;
        shell.store(&place, decimal(pid), false)?;
    }
    Ok(status)
}

/// The error is the status to give, and has been reported.
fn child(shell: &Shell, operand: &[u8]) -> Result<Job, Status> {
    let pid = match parse_pid(operand) {
        Some(pid) => pid,
        None if operand.starts_with(b"%") => find_job(shell, operand).map_err(|_| 127)?.pid,
        None => {
            shell.complain(format_args!("`{}': not a pid or valid job spec", operand.as_bstr()));
            return Err(1);
        }
    };
    shell.jobs.children().iter().find(|job| job.pid == pid).cloned().ok_or_else(|| {
        shell.complain(format_args!("pid {pid} is not a child of this shell"));
        127
    })
}

/// The status and pid of one that has finished. A trapped signal ends the wait with no pid.
fn wait_for_any(shell: &mut Shell, jobs: &[Job]) -> Flow<(Status, Option<u32>)> {
    loop {
        shell.budget.poll()?;
        if let Some((status, pid)) = jobs.iter().find_map(|job| Some((job.status()?, job.pid))) {
            shell.jobs.unlist(pid);
            return Ok((status, Some(pid)));
        }
        match shell.pid.next_pending() {
            Some(signal) if shell.traps.command(signal).is_some_and(|command| command.is_empty()) => {
                shell.run_pending_traps()?
            }
            Some(signal) => return Ok((128 + signal, None)),
            None => shell.budget.wait_for_any_exit(None)?,
        }
    }
}

pub(super) fn kill(shell: &mut Shell, args: Args) -> Flow<Status> {
    let first = args.first().map_or(&[][..], |first| first);
    let (name, targets) = match (first, args) {
        (b"-l" | b"-L", [_]) => return trap::list_signals(shell),
        (b"-l" | b"-L", [_, signals @ ..]) => return shell.for_each(signals, |shell, signal| translate(shell, signal)),
        (b"-s" | b"-n", [_, name, targets @ ..]) => (&name[..], targets),
        (b"-s" | b"-n", _) => return Err(shell.fail(format_args!("{}: option requires an argument", first.as_bstr()))),
        ([b'-', name @ ..], [_, targets @ ..]) if name != b"-" => (name, targets),
        _ => (&b"TERM"[..], args),
    };
    let signal = signal::parse(name).ok_or_else(|| trap::invalid_signal(shell, name))?;
    let targets = super::options::without_separator(targets);
    if targets.is_empty() {
        return Err(shell.show_usage());
    }
    let status = shell.for_each(targets, |shell, target| send(shell, target, signal))?;
    // The signal takes effect now, as it would by the time a real shell ran its next command.
    shell.budget.yield_now()?;
    Ok(status)
}

fn send(shell: &Shell, target: &[u8], signal: u8) -> Flow<()> {
    // Killing a job takes all that it started along, so a process group is the same as its leader.
    let pid = match parse_pid(target.strip_prefix(b"-").unwrap_or(target)) {
        Some(0) => shell.script.pid,
        Some(pid) => pid,
        None if target.starts_with(b"%") => find_job(shell, target)?.pid,
        None => return Err(shell.fail(format_args!("{}: arguments must be process or job IDs", target.as_bstr()))),
    };
    if matches!(signal::name(signal), Some("STOP" | "TSTP" | "TTIN" | "TTOU")) {
        return Err(shell.fail("stopping a job is not supported in this sandbox"));
    }
    let is_delivered = shell.process.system.pids.send(&shell.budget, pid, signal);
    if is_delivered { Ok(()) } else { Err(shell.fail(format_args!("({pid}) - No such process"))) }
}

/// `kill -l`: a number or an exit status to a name, and a name to a number.
fn translate(shell: &Shell, text: &[u8]) -> Flow<()> {
    let translated = match parse_integer(text) {
        Some(0) => Some("EXIT".into()),
        Some(number) => {
            u8::try_from(if number > 128 { number - 128 } else { number }).ok().and_then(signal::name).map(Vec::from)
        }
        None => crate::exec::parse_condition(text).map(decimal),
    };
    shell.print_line(&[&translated.ok_or_else(|| trap::invalid_signal(shell, text))?])
}
