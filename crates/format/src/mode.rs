//! Permission bits: `644` and `u+x,go-w` as `chmod` reads them, and `rwxr-xr-x` as `ls` writes them.

const ALL_BITS: u32 = 0o7777;
const SET_ID_BITS: u32 = 0o6000;

/// An octal or symbolic mode, ready to be applied to any number of files.
#[derive(Clone, Debug)]
pub struct ModeChange {
    actions: Vec<Action>,
}

/// One operator with its permissions: `u+r-w` holds two.
#[derive(Clone, Copy, Debug)]
struct Action {
    operator: u8,
    /// The bits of the classes named before the operator. With none named, the umask decides.
    who: Option<u32>,
    bits: u32,
    source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Listed,
    /// `X` was among the letters.
    ListedAndSearch,
    /// `g=u`: the current bits of the class that is this far to the left.
    Class(u32),
    /// A number with five digits or an operator, which alone can clear a directory's set-id bits unnamed.
    Exact,
}

impl ModeChange {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut actions = Vec::new();
        if text.first()?.is_ascii_digit() {
            let source = if text.len() < 5 { Source::Listed } else { Source::Exact };
            actions.push(Action { operator: b'=', who: Some(ALL_BITS), bits: parse_octal(text)?, source });
        } else {
            text.split(|&byte| byte == b',').try_for_each(|clause| parse_clause(clause, &mut actions))?;
        }
        Some(Self { actions })
    }

    /// The mode that a file with the mode `old` gets.
    pub fn apply(&self, old: u32, umask: u32, is_directory: bool) -> u32 {
        self.actions.iter().fold(old & ALL_BITS, |mode, action| action.apply(mode, umask, is_directory))
    }
}

impl Action {
    fn apply(&self, mode: u32, umask: u32, is_directory: bool) -> u32 {
        let wanted = match self.source {
            Source::ListedAndSearch if is_directory || mode & 0o111 != 0 => self.bits | 0o111,
            Source::Class(shift) => (mode >> shift & 0o7) * 0o111,
            _ => self.bits,
        };
        let bits = wanted & self.who.unwrap_or(!umask);
        let kept = if is_directory && self.source != Source::Exact { SET_ID_BITS } else { 0 };
        match self.operator {
            b'+' => mode | bits,
            b'-' => mode & !bits,
            _ => mode & (!self.who.unwrap_or(ALL_BITS) | kept) | bits,
        }
    }
}

/// Octal digits alone, up to `7777`.
pub fn parse_octal(text: &[u8]) -> Option<u32> {
    let push_digit =
        |mode: u32, &digit: &u8| Some(mode * 8 + char::from(digit).to_digit(8)?).filter(|&mode| mode <= ALL_BITS);
    text.iter().try_fold(0, push_digit).filter(|_| !text.is_empty())
}

fn parse_clause(clause: &[u8], actions: &mut Vec<Action>) -> Option<()> {
    let is_operator = |byte: &u8| b"+-=".contains(byte);
    let (classes, mut rest) = clause.split_at(clause.iter().position(is_operator)?);
    let who = Some(classes.iter().try_fold(0, |who, &class| Some(who | class_bits(class)?))?).filter(|&who| who != 0);
    while let [operator, after @ ..] = rest {
        let letters;
        (letters, rest) = after.split_at(after.iter().position(is_operator).unwrap_or(after.len()));
        let (who, bits, source) = match letters {
            b"u" => (who, 0, Source::Class(6)),
            b"g" => (who, 0, Source::Class(3)),
            b"o" => (who, 0, Source::Class(0)),
            [b'0'..=b'7', ..] if who.is_none() && rest.is_empty() => {
                (Some(ALL_BITS), parse_octal(letters)?, Source::Exact)
            }
            _ => {
                let bits = letters.iter().try_fold(0, |bits, &letter| Some(bits | permission_bits(letter)?))?;
                (who, bits, if letters.contains(&b'X') { Source::ListedAndSearch } else { Source::Listed })
            }
        };
        actions.push(Action { operator: *operator, who, bits, source });
    }
    Some(())
}

fn class_bits(class: u8) -> Option<u32> {
    match class {
        b'u' => Some(0o4700),
        b'g' => Some(0o2070),
        b'o' => Some(0o1007),
        b'a' => Some(ALL_BITS),
        _ => None,
    }
}

fn permission_bits(letter: u8) -> Option<u32> {
    match letter {
        b'r' => Some(0o444),
        b'w' => Some(0o222),
        b'x' => Some(0o111),
        b'X' => Some(0),
        b's' => Some(SET_ID_BITS),
        b't' => Some(0o1000),
        _ => None,
    }
}

/// Nine letters, such as `rwsr-xr-x`. The letter for the kind of file is the caller's to put in front.
pub fn render(mode: u32) -> String {
    let mut letters = String::with_capacity(9);
    for (shift, special_bit, special) in [(6, 0o4000, 's'), (3, 0o2000, 's'), (0, 0o1000, 't')] {
        let class = mode >> shift;
        letters.push(if class & 4 != 0 { 'r' } else { '-' });
        letters.push(if class & 2 != 0 { 'w' } else { '-' });
        letters.push(match (mode & special_bit != 0, class & 1 != 0) {
            (true, true) => special,
            (true, false) => special.to_ascii_uppercase(),
            (false, true) => 'x',
            (false, false) => '-',
        });
    }
    letters
}
