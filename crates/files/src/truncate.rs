use tenantbox_command::{Context, Errno, Error, OpenOptions, Result, Status, Usage, quote};
use tenantbox_format::size::{self, SizeError};

use crate::arguments::require_operand;
use crate::attributes::BLOCK_BYTES;
use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "OPTION... FILE...",
    "Cut files short, or extend them with zeros.",
    &[
        ("-c, --no-create", "pass over files that do not exist"),
        ("-o, --io-blocks", "count SIZE in blocks of 4096 bytes"),
        ("-r, --reference=FILE", "start from the size of FILE"),
        ("-s, --size=SIZE", "the size; + and - adjust it, < and > bound it, / and % round it down and up"),
    ],
);

#[derive(Clone, Copy)]
struct Resize {
    /// `=` if the size stands alone.
    operator: u8,
    amount: u64,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let unit = if args.has("-o") { BLOCK_BYTES } else { 1 };
    let resize = match (args.value("-s").map(|text| Resize::parse(text, unit)).transpose()?, args.has("-r")) {
        (None, false) => return Err(Error::usage("you must specify either ‘--size’ or ‘--reference’")),
        (Some(Resize { operator: b'=', .. }), true) => {
            return Err(Error::usage("you must specify a relative ‘--size’ with ‘--reference’"));
        }
        (None, true) if args.has("-o") => return Err(Error::usage("‘--io-blocks’ was specified but ‘--size’ was not")),
        (resize, _) => resize.unwrap_or(Resize { operator: b'+', amount: 0 }),
    };
    require_operand(&args, "file operand")?;
    let reference = args.value("-r").map(|file| context.files.stat(file).explain("cannot stat", file)).transpose()?;
    let options = OpenOptions { create: !args.has("-c"), truncate: false, ..OpenOptions::WRITE };
    for_each(context, &args.operands, |context, path| {
        let stream = match context.process.open(path, options) {
            Err(Errno::NotFound) if !options.create => return Ok(()),
            opened => opened.explain_with(|| format!("cannot open {} for writing", quote::always(path)))?,
        };
        let old = reference.or_else(|| stream.file()?.metadata().ok()).map_or(0, |metadata| metadata.size);
        let new = resize.apply(old);
        let outcome = stream.file().ok_or(Errno::Invalid).and_then(|file| file.set_len(new));
        outcome.explain_with(|| format!("failed to truncate {} at {new} bytes", quote::always(path)))
    })?;
    Ok(0)
}

impl Resize {
    fn parse(text: &[u8], unit: u64) -> Result<Self> {
        let text = text.trim_ascii_start();
        let (operator, digits, shown) = match text {
            [sign @ (b'+' | b'-'), digits @ ..] => (*sign, digits, text),
            [operator @ (b'<' | b'>' | b'/' | b'%'), digits @ ..] => (*operator, digits, digits),
            _ => (b'=', text, text),
        };
        let fits =
            |amount: u64| amount.checked_mul(unit).filter(|&it| it <= i64::MAX as u64).ok_or(SizeError::Overflow);
        match size::parse_with_units(digits, b"EgGkKmMPtTYZ").and_then(fits) {
            Ok(0) if b"/%".contains(&operator) => Err(Error::failed("division by zero")),
            Ok(amount) => Ok(Self { operator, amount }),
            Err(error) => Err(Error::failed(format_args!("Invalid number: {}{}", quote::curly(shown), error.note()))),
        }
    }

    fn apply(self, old: u64) -> u64 {
        match self.operator {
            b'+' => old.saturating_add(self.amount),
            b'-' => old.saturating_sub(self.amount),
            b'<' => old.min(self.amount),
            b'>' => old.max(self.amount),
            b'/' => old - old % self.amount,
            b'%' => old.div_ceil(self.amount).saturating_mul(self.amount),
            _ => self.amount,
        }
    }
}
