//! util-linux's `getopt`, which parses a script's options by rules that the script gives.

use bstr::ByteSlice;
use tenantbox_command::{Budget, Context, Error, Result, Status, Usage};

static USAGE: Usage = Usage::new(
    "[OPTION]... -o LETTERS [--] WORD...\n   or: getopt LETTERS WORD...",
    "Print the WORDs with options first, one to a word. A letter or name takes a value after ':', and may after '::'.",
    &[
        ("-o, --options=LETTERS", "the short options"),
        ("-l, --longoptions=NAMES", "the long options, with commas between them"),
        ("-n, --name=NAME", "the name to use in messages"),
        ("-a, --alternative", "let a long option start with one dash"),
        ("-q, --quiet", "print no messages"),
        ("-Q, --quiet-output", "print no words"),
        ("-u, --unquoted", "do not quote the words"),
        ("-s, --shell=SHELL", "quote for sh or bash"),
        ("-T, --test", "exit with 4, to show that long options work"),
    ],
)
.stopping_at_operand();

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    OptionalValue,
}

impl Takes {
    fn from_colons(colons: usize) -> Self {
        [Self::Nothing, Self::Value].get(colons).copied().unwrap_or(Self::OptionalValue)
    }
}

struct Parser<'a> {
    letters: &'a [u8],
    names: Vec<(&'a [u8], Takes)>,
    allows_one_dash: bool,
    quotes: bool,
    words: std::slice::Iter<'a, &'a [u8]>,
    output: Vec<u8>,
    complaints: Vec<String>,
}

pub fn getopt(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    if args.has("-T") {
        return Ok(4);
    }
    if args.value("-s").is_some_and(|shell| shell != b"sh" && shell != b"bash") {
        return Err(Error::usage("unknown shell after -s or --shell argument"));
    }
    let (letters, words) = match (args.value("-o"), &args.operands[..]) {
        (Some(letters), words) => (letters, words),
        (None, [letters, words @ ..]) => (*letters, words),
        (None, []) => return Err(Error::usage("missing optstring argument")),
    };
    let is_old_style = context.args.first().is_some_and(|first| !first.starts_with(b"-"));
    context.budget.reserve(args.values("-l").map(|list| list.len() * size_of::<(&[u8], Takes)>()).sum())?;
    let names = args.values("-l").flat_map(|list| list.split(|byte| b", \t\n".contains(byte)));
    let mut parser = Parser {
        letters,
        names: names.filter(|name| !name.is_empty()).map(split_colons).collect(),
        allows_one_dash: args.has("-a"),
        quotes: !is_old_style && !args.has("-u"),
        words: words.iter(),
        output: Vec::new(),
        complaints: Vec::new(),
    };
    parser.parse(context)?;
    if !args.has("-q") && !letters.trim_start_with(|mode| "+-".contains(mode)).starts_with(b":") {
        let name = args.value("-n").unwrap_or(b"getopt").as_bstr();
        parser
            .complaints
            .iter()
            .for_each(|complaint| context.write_stderr(format!("{name}: {complaint}\n").as_bytes()));
    }
    if !args.has("-Q") {
        context.stdout.write_line(&parser.output)?;
    }
    Ok(Status::from(!parser.complaints.is_empty()))
}

fn split_colons(name: &[u8]) -> (&[u8], Takes) {
    let bare = name.trim_end_with(|character| character == ':');
    (bare, Takes::from_colons(name.len() - bare.len()))
}

impl<'a> Parser<'a> {
    fn parse(&mut self, context: &Context) -> Result<()> {
        let stops_at_operand = self.letters.starts_with(b"+") || context.env.get("POSIXLY_CORRECT").is_some();
        let mut operands = Vec::new();
        while let Some(&word) = self.words.next() {
            context.budget.poll()?;
            match word {
                b"--" => break,
                [b'-', b'-', option @ ..] => self.long("--", option),
                [b'-', option @ ..] if self.is_long_with_one_dash(option) => self.long("-", option),
                [b'-', letters @ ..] if !letters.is_empty() => self.short(letters, context.budget)?,
                _ if self.letters.starts_with(b"-") => self.emit_value(word),
                _ => {
                    operands.push(word);
                    if stops_at_operand {
                        break;
                    }
                }
            }
        }
        self.output.extend(b" --");
        operands.extend(self.words.by_ref());
        operands.into_iter().for_each(|operand| self.emit_value(operand));
        Ok(())
    }

    fn find_letter(&self, letter: u8) -> Option<Takes> {
        let position = self.letters.find_byte(letter).filter(|_| !b":+-".contains(&letter))?;
        Some(Takes::from_colons(self.letters[position + 1..].iter().take_while(|&&byte| byte == b':').count()))
    }

    fn is_long_with_one_dash(&self, option: &[u8]) -> bool {
        let given = option.split_str("=").next().unwrap_or_default();
        let is_name = || self.names.iter().any(|(name, _)| name.starts_with(given));
        let is_long = |&first: &u8| self.find_letter(first).is_none() || (option.len() > 1 && is_name());
        self.allows_one_dash && option.first().is_some_and(is_long)
    }

    fn short(&mut self, mut letters: &'a [u8], budget: &Budget) -> Result<()> {
        while let [letter, rest @ ..] = letters {
            budget.poll()?;
            letters = rest;
            let Some(takes) = self.find_letter(*letter) else {
                self.complaints.push(format!("invalid option -- '{}'", [*letter].as_bstr()));
                continue;
            };
            let attached = (takes != Takes::Nothing && !rest.is_empty()).then(|| std::mem::take(&mut letters));
            if self.emit_option(&[b'-', *letter], takes, attached).is_none() {
                self.complaints.push(format!("option requires an argument -- '{}'", [*letter].as_bstr()));
            }
        }
        Ok(())
    }

    fn long(&mut self, dashes: &str, option: &'a [u8]) {
        let (given, attached) = option.split_once_str("=").map_or((option, None), |(name, value)| (name, Some(value)));
        let spell = |name: &[u8]| format!("'{dashes}{}'", name.as_bstr());
        let exact = self.names.iter().find(|(name, _)| *name == given);
        let longer = || self.names.iter().copied().filter(|(name, _)| name.starts_with(given)).collect();
        let candidates: Vec<_> = exact.map_or_else(longer, |&exact| vec![exact]);
        let complaint = match candidates[..] {
            [] => format!("unrecognized option {}", spell(option)),
            [(name, Takes::Nothing)] if attached.is_some() => {
                format!("option {} doesn't allow an argument", spell(name))
            }
            [(name, takes)] => match self.emit_option(&[b"--", name].concat(), takes, attached) {
                Some(()) => return,
                None => format!("option {} requires an argument", spell(name)),
            },
            _ => {
                let all: Vec<_> = candidates.iter().map(|(name, _)| spell(name)).collect();
                format!("option {} is ambiguous; possibilities: {}", spell(option), all.join(" "))
            }
        };
        self.complaints.push(complaint);
    }

    /// Emits nothing if the option needs a value and none is left.
    fn emit_option(&mut self, spelling: &[u8], takes: Takes, attached: Option<&'a [u8]>) -> Option<()> {
        let value = match takes {
            Takes::Nothing => None,
            Takes::Value => Some(attached.or_else(|| self.words.next().copied())?),
            Takes::OptionalValue => Some(attached.unwrap_or_default()),
        };
        self.output.push(b' ');
        self.output.extend(spelling);
        value.into_iter().for_each(|value| self.emit_value(value));
        Some(())
    }

    fn emit_value(&mut self, value: &[u8]) {
        self.output.push(b' ');
        if self.quotes {
            self.output.extend([b"'", &value.replace("'", r"'\''")[..], b"'"].concat());
        } else {
            self.output.extend(value);
        }
    }
}
