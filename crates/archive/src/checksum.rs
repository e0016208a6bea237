//! `md5sum`, the `sha*sum` family, `b2sum`, `shasum` and `cksum`: one program with several ways to pick the algorithm.

mod algorithm;
mod verify;

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Status, Usage, quote};

pub use self::algorithm::Algorithm;
use self::verify::Expected;
use crate::parse_integer;

macro_rules! usage {
    ($($own:expr),*) => {
        Usage::new(
            "[OPTION]... [FILE]...",
            "Print the checksum of each FILE, or check the files that a list of checksums names.",
            &[
                $($own,)*
                ("-c, --check", "check the checksums that the FILEs list"),
                ("--tag", "write 'ALGORITHM (name) = checksum'"),
                ("-b, --binary", "mark each name with *"),
                ("-t, --text", "mark each name with a space (the default)"),
                ("-z, --zero", "end each line with NUL, and escape nothing"),
                ("--ignore-missing", "with -c, pass over files that do not exist"),
                ("--quiet", "with -c, do not print OK"),
                ("--status", "with -c, only set the status"),
                ("--strict", "with -c, fail for a line that is not well formed"),
                ("-w, --warn", "with -c, report each such line"),
            ],
        )
    };
}

const LENGTH: (&str, &str) = ("-l, --length=BITS", "the size of a BLAKE2b checksum, up to 512");

static SUM: Usage = usage!();
static B2SUM: Usage = usage!(LENGTH);
static SHASUM: Usage = usage!(
    ("-a, --algorithm=NUMBER", "1 (the default), 224, 256, 384 or 512"),
    ("-q", "like --quiet"),
    ("-s", "like --status")
);
static CKSUM: Usage = usage!(
    ("-a, --algorithm=NAME", "crc (the default), md5, sha1, sha224, sha256, sha384, sha512 or blake2b"),
    ("--untagged", "write 'checksum  name'"),
    LENGTH
);

pub fn sum(context: &mut Context, algorithm: Algorithm) -> Result<Status> {
    let args = context.parse(&SUM)?;
    run(context, &args, algorithm, Expected::Only(algorithm), args.has("--tag"))
}

pub fn b2sum(context: &mut Context) -> Result<Status> {
    let args = context.parse(&B2SUM)?;
    let algorithm = blake2b(context, &args)?;
    run(context, &args, algorithm, Expected::Only(algorithm), args.has("--tag"))
}

pub fn shasum(context: &mut Context) -> Result<Status> {
    let args = context.parse(&SHASUM)?;
    let algorithm = Algorithm::from_tag(&[b"SHA", args.value("-a").unwrap_or(b"1")].concat());
    let algorithm = algorithm.ok_or_else(|| Error::usage("Unrecognized algorithm"))?;
    let expected = if args.has("-a") { Expected::Only(algorithm) } else { Expected::AnySha };
    run(context, &args, algorithm, expected, args.has("--tag"))
}

pub fn cksum(context: &mut Context) -> Result<Status> {
    let args = context.parse(&CKSUM)?;
    let algorithm = match args.value("-a") {
        None if args.has("-c") => return verify::verify(context, &args, Expected::AnyTagged),
        None | Some(b"crc") => return print_crcs(context, &args),
        Some(b"blake2b") => blake2b(context, &args)?,
        Some(name) => Algorithm::from_tag(&name.to_ascii_uppercase())
            .ok_or_else(|| Error::usage(format_args!("invalid argument {} for ‘--algorithm’", quote::curly(name))))?,
    };
    run(
        context,
        &args,
        algorithm,
        Expected::Only(algorithm),
        args.last_of(&["--tag", "--untagged"]) != Some("--untagged"),
    )
}

fn blake2b(context: &mut Context, args: &Args) -> Result<Algorithm> {
    let text = args.value("-l").unwrap_or(b"0");
    let complaint = format!("invalid length: {}", quote::curly(text));
    let reason = match parse_integer::<usize>(text).ok_or_else(|| Error::failed(&complaint))? {
        0 => return Ok(Algorithm::BLAKE2B_512),
        bits if bits % 8 != 0 => "length is not a multiple of 8",
        513.. => "maximum digest length for ‘BLAKE2b’ is 512 bits",
        bits => return Ok(Algorithm::Blake2b { bytes: bits / 8 }),
    };
    context.warn(complaint);
    Err(Error::failed(reason))
}

fn run(
    context: &mut Context,
    args: &Args,
    algorithm: Algorithm,
    expected: Expected,
    is_tagged: bool,
) -> Result<Status> {
    refuse_mixed_modes(args)?;
    if args.has("-c") {
        return verify::verify(context, args, expected);
    }
    let marker = if args.last_of(&["-b", "-t"]) == Some("-b") { b" *" } else { b"  " };
    let ends_with_nul = args.has("-z");
    context.for_each_input(&args.operands, |context, name, reader| {
        let checksum = algorithm.hex_digest(reader, context.budget)?;
        let escaped = if ends_with_nul { None } else { escape(name) };
        let (flag, name): (&[u8], _) = escaped.as_deref().map_or((b"", name), |escaped| (b"\\", escaped));
        let line = if is_tagged {
            [flag, algorithm.tag().as_bytes(), b" (", name, b") = ", checksum.as_bytes()].concat()
        } else {
            [flag, checksum.as_bytes(), marker, name].concat()
        };
        context.stdout.write(&line)?;
        context.stdout.write_byte(if ends_with_nul { 0 } else { b'\n' })
    })?;
    Ok(0)
}

fn refuse_mixed_modes(args: &Args) -> Result<()> {
    for (name, _) in args.options() {
        let complaint = match (name, args.has("-c")) {
            ("-z", true) => "the --zero option is not supported when verifying checksums".into(),
            ("--tag", true) => "the --tag option is meaningless when verifying checksums".into(),
            ("-b" | "-t", true) => "the --binary and --text options are meaningless when verifying checksums".into(),
            ("-w", false) => "the --warn option is meaningful only when verifying checksums".into(),
            ("--ignore-missing" | "--strict" | "--quiet" | "--status", false) => {
                format!("the {name} option is meaningful only when verifying checksums")
            }
            _ => continue,
        };
        return Err(Error::usage(complaint));
    }
    Ok(())
}

/// The name as a list of checksums spells it, if that is not as it is.
fn escape(name: &[u8]) -> Option<Vec<u8>> {
    name.find_byteset("\\\n\r").map(|_| name.replace("\\", r"\\").replace("\n", r"\n").replace("\r", r"\r"))
}

fn print_crcs(context: &mut Context, args: &Args) -> Result<Status> {
    if args.has("-c") {
        return Err(Error::failed("--check is not supported with --algorithm={bsd,sysv,crc}"));
    }
    context.for_each_input(&args.operands, |context, name, reader| {
        let (crc, size) = algorithm::posix_crc(reader, context.budget)?;
        write!(context.stdout, "{crc} {size}")?;
        if !args.operands.is_empty() {
            context.stdout.write(&[b" ", name].concat())?;
        }
        context.stdout.write_byte(if args.has("-z") { 0 } else { b'\n' })
    })?;
    Ok(0)
}
