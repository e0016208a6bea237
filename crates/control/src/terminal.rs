//! `tty`, `tput` and `clear`. No stream is a terminal, so whatever `TERM` names is taken for a dumb one.

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Status, Usage};

const TYPE_OPTION: (&str, &str) = ("-T TYPE", "the terminal's type, instead of TERM");

static TTY: Usage = Usage::new(
    "[-s]",
    "Say that standard input is not a terminal.",
    &[("-s, --silent, --quiet", "only set the status")],
);
static TPUT: Usage =
    Usage::new("[-T TYPE] CAPABILITY [PARAMETER]...", "Print a capability of a terminal that has few.", &[TYPE_OPTION]);
static CLEAR: Usage = Usage::new(
    "[-x] [-T TYPE]",
    "Fail to clear the screen, since there is none.",
    &[TYPE_OPTION, ("-x", "keep the scrollback")],
);

pub fn tty(context: &mut Context) -> Result<Status> {
    let args = context.parse(&TTY)?;
    args.limit_operands(0)?;
    if !args.has("-s") {
        context.stdout.write_line(b"not a tty")?;
    }
    Ok(1)
}

pub fn tput(context: &mut Context) -> Result<Status> {
    let args = context.parse(&TPUT)?;
    if !has_type(context, &args) {
        return Err(Error::failed("No value for $TERM and no -T specified"));
    }
    let size = |variable, usual: &'static [u8]| {
        let is_number = |value: &&[u8]| !value.is_empty() && value.iter().all(u8::is_ascii_digit);
        context.env.get(variable).filter(is_number).unwrap_or(usual)
    };
    match *args.operands.first().ok_or_else(|| Error::usage("missing capability"))? {
        b"cols" => context.stdout.write_line(size("COLUMNS", b"80"))?,
        b"lines" => context.stdout.write_line(size("LINES", b"24"))?,
        b"colors" => context.stdout.write_line(b"-1")?,
        b"bel" => context.stdout.write(b"\x07")?,
        b"cr" => context.stdout.write(b"\r")?,
        b"init" | b"reset" => {}
        name if ABSENT.as_bytes().fields().any(|absent| absent == name) => return Ok(1),
        name => {
            context.warn(format_args!("unknown terminfo capability '{}'", name.as_bstr()));
            return Ok(4);
        }
    }
    Ok(0)
}

/// Capabilities that scripts ask for, and that a dumb terminal lacks.
const ABSENT: &str = "blink bold civis clear cnorm cub cub1 cud cuf cuf1 cup cuu cuu1 dim dl1 ed el el1 flash home hpa \
    invis op rc rev ritm rmam rmcup rmso rmul sc setab setaf setb setf sgr sgr0 sitm smam smcup smso smul vpa";

pub fn clear(context: &mut Context) -> Result<Status> {
    let args = context.parse(&CLEAR)?;
    if !has_type(context, &args) {
        context.write_stderr(b"TERM environment variable not set.\n");
    }
    Ok(1)
}

fn has_type(context: &Context, args: &Args) -> bool {
    args.value("-T").or(context.env.get("TERM")).is_some_and(|name| !name.is_empty())
}
