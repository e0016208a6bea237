//! Sets of characters, as brackets describe them.
//!
//! The one-byte members are a bitmap. The rest stay a description that is consulted only when text has a wide
//! character, so `[[:alpha:]]` costs no Unicode table to compile.

use regex_syntax::hir::ClassUnicode;

use crate::text::{Unit, lowercase, uppercase};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ByteSet([u64; 4]);

impl ByteSet {
    pub(crate) const ALL: Self = Self([u64::MAX; 4]);
    pub(crate) const ASCII: Self = Self([u64::MAX, u64::MAX, 0, 0]);

    /// From pairs of first and last bytes.
    pub(crate) const fn of_ranges(mut bounds: &[u8]) -> Self {
        let mut set = Self([0; 4]);
        while let [first, last, rest @ ..] = bounds {
            let mut byte = *first as usize;
            while byte <= *last as usize {
                set.insert(byte as u8);
                byte += 1;
            }
            bounds = rest;
        }
        set
    }

    pub(crate) const fn insert(&mut self, byte: u8) {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
    }

    #[inline]
    pub(crate) fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 != 0
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.without(other) != self
    }

    pub(crate) fn with_both_cases(mut self) -> Self {
        // The second word holds `A` to `Z` from bit 1, and `a` to `z` 32 bits higher.
        let letters = (self.0[1] | self.0[1] >> 32) & 0x07ff_fffe;
        self.0[1] |= letters | letters << 32;
        self
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().zip([0, 64, 128, 192]).flat_map(|(mut word, base)| {
            std::iter::from_fn(move || {
                let bit = word.trailing_zeros() as u8;
                word &= word.checked_sub(1)?;
                Some(base + bit)
            })
        })
    }

    /// How many bytes at the start of `text` are members.
    #[inline]
    pub(crate) fn span(&self, text: &[u8]) -> usize {
        text.iter().position(|&byte| !self.contains(byte)).unwrap_or(text.len())
    }

    /// Where the members start that `text` ends with, but not before `floor`.
    #[inline]
    pub(crate) fn span_back(&self, text: &[u8], floor: usize) -> usize {
        floor + text[floor..].iter().rposition(|&byte| !self.contains(byte)).map_or(0, |other| other + 1)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Class {
    pub(crate) narrow: ByteSet,
    /// A wide character is a member if any of these has it.
    wide: Vec<Wide>,
}

#[derive(Clone, Debug)]
enum Wide {
    Range(u32, u32),
    Test(fn(char) -> bool),
    Table(ClassUnicode),
    NoneOf(Vec<Wide>),
    AnyCaseOf(Vec<Wide>),
}

/// Which wide characters have some property. `None` if none has.
pub(crate) type WideTest = Option<fn(char) -> bool>;

pub(crate) const WORD_BYTES: ByteSet = ByteSet::of_ranges(b"09AZ__az");

/// What glibc says of the characters beyond ASCII.
fn is_wide_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn is_wide_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}' | '\u{2029}')
}

fn is_wide_graphic(character: char) -> bool {
    !is_wide_control(character) && !is_wide_space(character)
}

impl Class {
    /// A class such as the `alpha` of `[[:alpha:]]`. Its wide members count only with `unicode`.
    pub(crate) fn named(name: &[u8], unicode: bool) -> Option<Self> {
        let (bounds, test): (&[u8], WideTest) = match name {
            b"alnum" => (b"09AZaz", Some(char::is_alphanumeric)),
            b"alpha" => (b"AZaz", Some(char::is_alphanumeric)),
            b"ascii" => (b"\0\x7f", None),
            b"blank" => (b"\t\t  ", Some(|wide| is_wide_space(wide) && !is_wide_control(wide))),
            b"cntrl" => (b"\0\x1f\x7f\x7f", Some(is_wide_control)),
            b"digit" => (b"09", None),
            b"graph" => (b"!~", Some(is_wide_graphic)),
            b"lower" => (b"az", Some(char::is_lowercase)),
            b"print" => (b" ~", Some(|wide| !is_wide_control(wide))),
            b"punct" => (b"!/:@[`{~", Some(|wide| is_wide_graphic(wide) && !wide.is_alphanumeric())),
            b"space" => (b"\t\r  ", Some(is_wide_space)),
            b"upper" => (b"AZ", Some(char::is_uppercase)),
            b"word" => (b"09AZ__az", Some(char::is_alphanumeric)),
            b"xdigit" => (b"09AFaf", None),
            _ => return None,
        };
        Some(Self::new(ByteSet::of_ranges(bounds), test.filter(|_| unicode)))
    }

    pub(crate) fn new(narrow: ByteSet, wide: WideTest) -> Self {
        Self { narrow, wide: wide.map(Wide::Test).into_iter().collect() }
    }

    pub(crate) fn from_table(table: ClassUnicode, utf8: bool) -> Self {
        let mut class = Self::default();
        for range in table.ranges() {
            class.add_narrow_range(range.start().into(), range.end().into(), utf8);
        }
        class.wide.extend(utf8.then_some(Wide::Table(table)));
        class
    }

    pub(crate) fn of(unit: Unit, utf8: bool) -> Self {
        let mut class = Self::default();
        class.add_range(unit, unit, utf8);
        class
    }

    /// What `.` matches.
    pub(crate) fn any(matches_newline: bool, utf8: bool) -> Self {
        if matches_newline { Self::default() } else { Self::of(Unit::Narrow(b'\n'), utf8) }.negated(utf8)
    }

    pub(crate) fn add_range(&mut self, first: Unit, last: Unit, utf8: bool) {
        self.add_narrow_range(first.code(), last.code(), utf8);
        if let Unit::Wide(_) = last {
            self.wide.push(Wide::Range(first.code(), last.code()));
        }
    }

    fn add_narrow_range(&mut self, first: u32, last: u32, utf8: bool) {
        (first..=last.min(if utf8 { 0x7f } else { 0xff })).for_each(|code| self.narrow.insert(code as u8));
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.narrow = self.narrow.union(other.narrow);
        self.wide.extend(other.wide);
    }

    pub(crate) fn negated(self, utf8: bool) -> Self {
        if !utf8 {
            return Self { narrow: ByteSet::ALL.without(self.narrow), wide: Vec::new() };
        }
        Self { narrow: ByteSet::ASCII.without(self.narrow), wide: vec![Wide::NoneOf(self.wide)] }
    }

    pub(crate) fn negated_if(self, is_negated: bool, utf8: bool) -> Self {
        if is_negated { self.negated(utf8) } else { self }
    }

    pub(crate) fn ignoring_case_if(self, ignore_case: bool) -> Self {
        if !ignore_case {
            return self;
        }
        let wide = if self.wide.is_empty() { self.wide } else { vec![Wide::AnyCaseOf(self.wide)] };
        Self { narrow: self.narrow.with_both_cases(), wide }
    }

    pub(crate) fn has_wide_members(&self) -> bool {
        !self.wide.is_empty()
    }

    /// Roughly how many entries a copy of it takes.
    pub(crate) fn weight(&self) -> usize {
        weight_of(&self.wide)
    }

    /// The bytes that a member can start with.
    pub(crate) fn first_bytes(&self) -> ByteSet {
        const LEADING: ByteSet = ByteSet::of_ranges(b"\xc2\xf4");
        if self.has_wide_members() { self.narrow.union(LEADING) } else { self.narrow }
    }

    pub(crate) fn contains(&self, unit: Unit) -> bool {
        match unit {
            Unit::Narrow(byte) => self.narrow.contains(byte),
            Unit::Wide(character) => any_has(&self.wide, character),
            Unit::Stray(_) => false,
        }
    }

    /// The length of the member that `text` starts with.
    #[inline]
    pub(crate) fn member_length(&self, text: &[u8]) -> Option<usize> {
        match *text.first()? {
            byte if self.narrow.contains(byte) => Some(1),
            byte if byte.is_ascii() || !self.has_wide_members() => None,
            _ => Unit::first(text, true).filter(|&unit| self.contains(unit)).map(Unit::len),
        }
    }
}

fn weight_of(sets: &[Wide]) -> usize {
    let weight = |set: &Wide| match set {
        Wide::Range(..) | Wide::Test(_) => 1,
        Wide::Table(table) => table.ranges().len() / 4,
        Wide::NoneOf(sets) | Wide::AnyCaseOf(sets) => weight_of(sets),
    };
    sets.iter().map(weight).sum()
}

fn any_has(sets: &[Wide], character: char) -> bool {
    sets.iter().any(|set| match set {
        Wide::Range(first, last) => (*first..=*last).contains(&character.into()),
        Wide::Test(test) => test(character),
        Wide::Table(table) => {
            let ranges = table.ranges();
            let candidate = ranges.get(ranges.partition_point(|range| range.end() < character));
            candidate.is_some_and(|range| range.start() <= character)
        }
        Wide::NoneOf(sets) => !any_has(sets, character),
        Wide::AnyCaseOf(sets) => {
            let upper = uppercase(character);
            [character, upper, lowercase(upper)].into_iter().any(|case| any_has(sets, case))
        }
    })
}
