//! `--check`: reading a list of checksums, and comparing the files with it.

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Errno, Error, Reader, Result, Status, quote};

use super::{Algorithm, escape};

/// Which lines a command understands.
#[derive(Clone, Copy)]
pub enum Expected {
    /// For BLAKE2b, of any length.
    Only(Algorithm),
    AnySha,
    AnyTagged,
}

struct Line {
    algorithm: Algorithm,
    checksum: Vec<u8>,
    name: Vec<u8>,
}

#[derive(Default)]
struct Tally {
    well_formed: usize,
    malformed: usize,
    unreadable: usize,
    mismatched: usize,
    matched: usize,
}

struct Verifier {
    expected: Expected,
    reports_matches: bool,
    is_silent: bool,
    reports_malformed: bool,
    ignores_missing: bool,
    is_strict: bool,
}

pub fn verify(context: &mut Context, args: &Args, expected: Expected) -> Result<Status> {
    let verbosity = args.last_of(&["--quiet", "-q", "--status", "-s", "-w"]);
    let verifier = Verifier {
        expected,
        reports_matches: matches!(verbosity, None | Some("-w")),
        is_silent: matches!(verbosity, Some("--status" | "-s")),
        reports_malformed: verbosity == Some("-w"),
        ignores_missing: args.has("--ignore-missing"),
        is_strict: args.has("--strict"),
    };
    let mut all_passed = true;
    context.for_each_input(&args.operands, |context, list, reader| {
        let list = quote::if_needed(if list == b"-" { b"standard input" } else { list });
        let tally = verifier.check_list(context, &list, reader)?;
        all_passed &= verifier.conclude(context, &list, &tally);
        Ok(())
    })?;
    Ok(Status::from(!all_passed))
}

impl Verifier {
    fn check_list(&self, context: &mut Context, list: &str, reader: &mut Reader) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut number = 0u64;
        while let Some(text) = reader.line(b'\n')? {
            number += 1;
            let text = text.strip_suffix(b"\n").unwrap_or(text);
            let text = text.strip_suffix(b"\r").unwrap_or(text);
            if matches!(text, [] | [b'#', ..]) {
                continue;
            }
            if let Some(line) = self.expected.parse(text) {
                tally.well_formed += 1;
                self.check_file(context, &line, &mut tally)?;
                continue;
            }
            tally.malformed += 1;
            if self.reports_malformed {
                let kind = if let Expected::Only(algorithm) = self.expected { algorithm.tag() } else { "SHA".into() };
                context.warn(format_args!("{list}: {number}: improperly formatted {kind} checksum line"));
            }
        }
        Ok(tally)
    }

    fn check_file(&self, context: &mut Context, line: &Line, tally: &mut Tally) -> Result<()> {
        let opened = context.open_input(&line.name).map_err(Error::from);
        let (count, verdict) =
            match opened.and_then(|mut reader| line.algorithm.hex_digest(&mut reader, context.budget)) {
                Ok(checksum) if checksum.as_bytes().eq_ignore_ascii_case(&line.checksum) => (&mut tally.matched, "OK"),
                Ok(_) => (&mut tally.mismatched, "FAILED"),
                Err(Error::Os(Errno::NotFound)) if self.ignores_missing => return Ok(()),
                Err(error) => {
                    context.warn(format_args!("{}: {}", quote::if_needed(&line.name), error.errno()?));
                    (&mut tally.unreadable, "FAILED open or read")
                }
            };
        *count += 1;
        if self.is_silent || (verdict == "OK" && !self.reports_matches) {
            return Ok(());
        }
        match escape(&line.name).filter(|_| line.name.contains(&b'\n')) {
            Some(escaped) => context.stdout.write(&[b"\\", &escaped[..]].concat())?,
            None => context.stdout.write(&line.name)?,
        }
        writeln!(context.stdout, ": {verdict}")
    }

    /// Sums up a list, and says whether it passed.
    fn conclude(&self, context: &mut Context, list: &str, tally: &Tally) -> bool {
        if tally.well_formed == 0 {
            context.warn(format_args!("{list}: no properly formatted checksum lines found"));
        } else if !self.is_silent {
            for (count, one, many, fault) in [
                (tally.malformed, "line is", "lines are", "improperly formatted"),
                (tally.unreadable, "listed file", "listed files", "could not be read"),
                (tally.mismatched, "computed checksum", "computed checksums", "did NOT match"),
            ] {
                if count > 0 {
                    context.warn(format_args!("WARNING: {count} {} {fault}", if count == 1 { one } else { many }));
                }
            }
            if self.ignores_missing && tally.matched == 0 {
                context.warn(format_args!("{list}: no file was verified"));
            }
        }
        tally.matched > 0 && tally.mismatched + tally.unreadable == 0 && !(self.is_strict && tally.malformed > 0)
    }
}

impl Expected {
    fn parse(self, text: &[u8]) -> Option<Line> {
        let text = text.trim_ascii_start();
        let (is_escaped, text) = text.strip_prefix(b"\\").map_or((false, text), |rest| (true, rest));
        let (algorithm, checksum, name) = self.parse_tagged(text).or_else(|| self.parse_plain(text))?;
        let is_checksum = 4 * checksum.len() == algorithm.bits() && checksum.iter().all(u8::is_ascii_hexdigit);
        let name = if is_escaped { unescape(name)? } else { name.to_vec() };
        (is_checksum && !name.is_empty()).then(|| Line { algorithm, checksum: checksum.to_vec(), name })
    }

    /// `ALGORITHM (name) = checksum`.
    fn parse_tagged(self, text: &[u8]) -> Option<(Algorithm, &[u8], &[u8])> {
        let (tag, rest) = text.split_once_str("(")?;
        let (name, rest) = rest.rsplit_once_str(")")?;
        let algorithm = Algorithm::from_tag(tag.trim_ascii_end()).filter(|&algorithm| match self {
            Self::Only(Algorithm::Blake2b { .. }) => matches!(algorithm, Algorithm::Blake2b { .. }),
            Self::Only(expected) => algorithm == expected,
            Self::AnySha => Algorithm::SHAS.contains(&algorithm),
            Self::AnyTagged => true,
        })?;
        Some((algorithm, rest.trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start(), name))
    }

    /// `checksum  name`, `checksum *name` or `checksum name`.
    fn parse_plain(self, text: &[u8]) -> Option<(Algorithm, &[u8], &[u8])> {
        let (checksum, rest) = text.split_at(text.find_byteset(" \t")?);
        let bits = 4 * checksum.len();
        let algorithm = match self {
            Self::Only(Algorithm::Blake2b { .. }) => Algorithm::blake2b(bits)?,
            Self::Only(algorithm) => algorithm,
            Self::AnySha => Algorithm::SHAS.into_iter().find(|sha| sha.bits() == bits)?,
            Self::AnyTagged => return None,
        };
        let ([_, b' ' | b'*', name @ ..] | [_, name @ ..]) = rest else { return None };
        Some((algorithm, checksum, name))
    }
}

fn unescape(name: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = name.iter().copied();
    let mut plain = Vec::new();
    while let Some(byte) = bytes.next() {
        plain.push(match (byte, (byte == b'\\').then(|| bytes.next())) {
            (_, None) | (_, Some(Some(b'\\'))) => byte,
            (_, Some(Some(b'n'))) => b'\n',
            (_, Some(Some(b'r'))) => b'\r',
            _ => return None,
        });
    }
    Some(plain)
}
