mod set;

use tenantbox_command::{Args, Context, Error, Result, Status, Usage, quote};

use self::set::{Class, Members, Part, Set};

static USAGE: Usage = Usage::new(
    "[OPTION]... SET1 [SET2]",
    "Replace, delete or squeeze the bytes of standard input.\n\
     A set is made of bytes, escapes (\\n, \\012), ranges (a-z), classes ([:alpha:]) and repeats ([x*5], [x*]).",
    &[
        ("-d, --delete", "delete the bytes of SET1"),
        ("-s, --squeeze-repeats", "shorten each run of a byte of the last set to one"),
        ("-c, -C, --complement", "use all the bytes that are not in SET1"),
        ("-t, --truncate-set1", "cut SET1 to the length of SET2"),
    ],
)
.stopping_at_operand();

const PIECE_BYTES: usize = 64 << 10;

/// What becomes of each byte.
struct Tables {
    deleted: Option<Members>,
    replacements: Option<[u8; 256]>,
    squeezed: Option<Members>,
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    check_operand_count(&args)?;
    let tables = Tables::from_args(context, &args)?;
    let mut stdin = context.stdin();
    let mut last_written = None;
    while let Some(chunk) = stdin.chunk().map_err(|error| error.about("read error"))? {
        for piece in chunk.chunks(PIECE_BYTES) {
            context.stdout.write(&tables.apply(piece, &mut last_written))?;
        }
    }
    Ok(0)
}

fn check_operand_count(args: &Args) -> Result<()> {
    let (deletes, squeezes) = (args.has("-d"), args.has("-s"));
    let most = if deletes && !squeezes { 1 } else { 2 };
    let message = match args.operands[..] {
        [] => "missing operand".to_owned(),
        [only] if deletes == squeezes => {
            let purpose = if deletes { "both deleting and squeezing repeats" } else { "translating" };
            format!("missing operand after {}\nTwo strings must be given when {purpose}.", quote::curly(only))
        }
        [_, extra] if most == 1 => format!(
            "extra operand {}\nOnly one string may be given when deleting without squeezing repeats.",
            quote::curly(extra)
        ),
        _ => return args.limit_operands(most),
    };
    Err(Error::usage(message))
}

impl Tables {
    fn from_args(context: &mut Context, args: &Args) -> Result<Self> {
        let listed = Set::parse(context, args.operands[0])?;
        let second = args.operands.get(1).map(|text| Set::parse(context, text)).transpose()?;
        if listed.fill_count() > 0 {
            return Err(Error::failed("the [c*] repeat construct may not appear in string1"));
        }
        if second.as_ref().is_some_and(|second| second.fill_count() > 1) {
            return Err(Error::failed("only one [c*] repeat construct may appear in string2"));
        }
        let complement = args.has("-c").then(|| listed.complement());
        let first = complement.as_ref().unwrap_or(&listed);
        let mut tables = Self { deleted: args.has("-d").then(|| first.members()), replacements: None, squeezed: None };
        let last = match second {
            Some(second) if args.has("-d") && second.fill_count() > 0 => {
                return Err(Error::failed("the [c*] construct may appear in string2 only when translating"));
            }
            Some(mut second) if !args.has("-d") => {
                second.fill_to(first.len());
                check_translation(first, &second, args, listed.has_class())?;
                tables.replacements = Some(replacements(first, &second, args.has("-t"), context)?);
                Some(second)
            }
            other => other,
        };
        tables.squeezed = args.has("-s").then(|| last.as_ref().unwrap_or(first).members());
        Ok(tables)
    }

    fn apply(&self, piece: &[u8], last_written: &mut Option<u8>) -> Vec<u8> {
        let mut text = match &self.replacements {
            Some(replacements) => piece.iter().map(|&byte| replacements[usize::from(byte)]).collect(),
            None => piece.to_vec(),
        };
        if let Some(deleted) = &self.deleted {
            keep_if(&mut text, |byte| !deleted[usize::from(byte)]);
        }
        if let Some(squeezed) = &self.squeezed {
            let mut previous = last_written.map_or(u16::MAX, u16::from);
            keep_if(&mut text, |byte| {
                let repeats = std::mem::replace(&mut previous, byte.into()) == byte.into();
                !(repeats & squeezed[usize::from(byte)])
            });
            *last_written = u8::try_from(previous).ok();
        }
        text
    }
}

/// `Vec::retain` without a branch, which on text would often be mispredicted.
fn keep_if(text: &mut Vec<u8>, mut is_kept: impl FnMut(u8) -> bool) {
    let bytes = text.as_mut_slice();
    let mut kept = 0;
    for index in 0..bytes.len() {
        let byte = bytes[index];
        bytes[kept] = byte;
        kept += usize::from(is_kept(byte));
    }
    text.truncate(kept);
}

fn check_translation(first: &Set, second: &Set, args: &Args, first_has_class: bool) -> Result<()> {
    let is_case = |part: &Part| matches!(part, Part::Class(Class::Lower | Class::Upper));
    let case_starts =
        |set: &Set| -> Vec<_> { set.offsets().filter(|(_, part)| is_case(part)).map(|(start, _)| start).collect() };
    let (first_case_starts, first_length) = (case_starts(first), first.len());
    let is_misaligned = |start: &usize| *start <= first_length && first_case_starts.binary_search(start).is_err();
    let is_extended = first.len() > second.len() && !args.has("-t");
    let fault = if second.parts.iter().any(|part| matches!(part, Part::Equivalent(_))) {
        "[=c=] expressions may not appear in string2 when translating"
    } else if second.parts.iter().any(|part| matches!(part, Part::Class(_)) && !is_case(part)) {
        "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'"
    } else if !args.has("-c") && case_starts(second).iter().any(is_misaligned) {
        "misaligned [:upper:] and/or [:lower:] construct"
    } else if is_extended && second.len() == 0 {
        "when not truncating set1, string2 must be non-empty"
    } else if is_extended && second.parts.last().is_some_and(is_case) {
        "when translating with string1 longer than string2,\nthe latter string must not end with a character class"
    } else if args.has("-c")
        && first_has_class
        && (second.members().iter().filter(|&&is_member| is_member).count() != 1
            || (second.len() != first.len() && !is_extended))
    {
        "when translating with complemented character classes,\nstring2 must map all characters in the domain to one"
    } else {
        return Ok(());
    };
    Err(Error::failed(fault))
}

fn replacements(first: &Set, second: &Set, truncates: bool, context: &Context) -> Result<[u8; 256]> {
    let mut table = std::array::from_fn(|byte| byte as u8);
    let mut targets = second.bytes();
    let mut target = None;
    for source in first.bytes() {
        context.budget.poll()?;
        target = targets.next().or(target.filter(|_| !truncates));
        let Some(target) = target else { break };
        table[usize::from(source)] = target;
    }
    Ok(table)
}
