use std::fmt;

use bstr::ByteSlice;

/// Makes a `Name` four words long.
const SHORT_BYTES: usize = 22;

/// A variable's name, hashed once when the script is parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Name {
    hash: u64,
    text: Spelling,
}

/// Nearly every name is short, and is then copied and compared without a call.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Spelling {
    Short { bytes: [u8; SHORT_BYTES], length: u8 },
    Long(Box<[u8]>),
}

impl Name {
    /// For the shell's own names, which are all short.
    pub(crate) const fn fixed(text: &'static str) -> Self {
        Self::short(text.as_bytes())
    }

    pub(crate) fn new(text: &[u8]) -> Self {
        if text.len() <= SHORT_BYTES {
            Self::short(text)
        } else {
            Self { hash: hash(text), text: Spelling::Long(text.into()) }
        }
    }

    const fn short(text: &[u8]) -> Self {
        let mut bytes = [0; SHORT_BYTES];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        Self { hash: hash(text), text: Spelling::Short { bytes, length: text.len() as u8 } }
    }

    /// `None` unless `text` is a valid identifier.
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        is_identifier(text).then(|| Self::new(text))
    }

    #[inline]
    pub(crate) fn hash(&self) -> u64 {
        self.hash
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        match &self.text {
            Spelling::Short { bytes, length } => &bytes[..usize::from(*length)],
            Spelling::Long(text) => text,
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_bytes().as_bstr().fmt(f)
    }
}

/// FNV-1a, then a multiplication that stirs the top bits, which the table uses as tags.
const fn hash(text: &[u8]) -> u64 {
    let mut hash = 0xcbf2_9ce4_8422_2325u64;
    let mut index = 0;
    while index < text.len() {
        hash = (hash ^ text[index] as u64).wrapping_mul(0x100_0000_01b3);
        index += 1;
    }
    hash.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub(crate) fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the identifier that `text` starts with.
pub(crate) fn identifier_length(text: &[u8]) -> usize {
    if text.first().is_some_and(u8::is_ascii_digit) {
        return 0;
    }
    text.iter().take_while(|&&byte| is_identifier_byte(byte)).count()
}

pub(crate) fn is_identifier(text: &[u8]) -> bool {
    !text.is_empty() && identifier_length(text) == text.len()
}

/// The variables that the shell itself reads or sets.
pub(crate) mod known {
    use super::Name;

    macro_rules! names {
        ($($name:ident)*) => { $(pub(crate) static $name: Name = Name::fixed(stringify!($name));)* };
    }

    names!(BASH_REMATCH BASH_XTRACEFD CDPATH FUNCNEST GLOBIGNORE HOME IFS LANG LC_ALL LC_CTYPE MAPFILE OLDPWD OPTARG);
    names!(OPTERR OPTIND PATH PS3 PS4 PWD REPLY SHLVL TIMEFORMAT TZ);
}
