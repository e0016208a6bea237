//! The numbers and words of a written date.

use super::{MONTHS, WEEKDAYS};

/// No date needs more, and the bound keeps a parse short.
const MOST_TOKENS: usize = 1000;
const HOUR: i64 = 3600;

#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub value: i64,
    /// Leading zeros count: `0024` is another year than `24`.
    pub digits: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Months(i64),
    Days(i64),
    Seconds(i64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Token {
    Unsigned(Number),
    Signed(Number, Sign),
    /// Seconds with a fraction, in nanoseconds.
    Decimal(i128),
    /// Hours to add: 0 for AM and 12 for PM.
    Meridiem(i64),
    Month(i64),
    /// Days after Sunday.
    Weekday(i64),
    Unit(Unit),
    /// `last`, `this`, `next`, `third` and so on.
    Ordinal(i64),
    /// `yesterday`, `today` or `tomorrow`.
    DayShift(i64),
    /// -1 for `ago` and 1 for `hence`.
    Direction(i64),
    /// Seconds east of UTC.
    Zone(i64),
    /// A name of the zone in force, and whether it is that of its summer time.
    LocalZone(bool),
    Dst,
    /// Punctuation, or the `T` that is both a separator and a zone.
    Symbol(u8),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Plus,
    Minus,
}

impl Sign {
    pub fn apply(self, value: i64) -> i64 {
        if self == Self::Minus { -value } else { value }
    }
}

/// `local_zones` are the abbreviations of the zone in force, each with whether it is a summer time.
pub fn tokenize(mut text: &[u8], local_zones: &[(String, bool)]) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    while tokens.len() < MOST_TOKENS {
        text = text.trim_ascii_start();
        match text {
            [] => return Some(tokens),
            [b'(', ..] => text = after_comment(text),
            [sign @ (b'+' | b'-'), rest @ ..] => {
                // A sign before anything but a number is a hyphen, and is passed over.
                text = rest.trim_ascii_start();
                if text.first().is_some_and(u8::is_ascii_digit) {
                    tokens.push(number(&mut text, Some(if *sign == b'-' { Sign::Minus } else { Sign::Plus }))?);
                }
            }
            [b'0'..=b'9', ..] => tokens.push(number(&mut text, None)?),
            [b'a'..=b'z' | b'A'..=b'Z', ..] => {
                let spelling = take_while(&mut text, |byte| byte.is_ascii_alphabetic() || *byte == b'.');
                tokens.push(word(&str::from_utf8(spelling).ok()?.to_ascii_uppercase(), local_zones)?);
            }
            [symbol, rest @ ..] => {
                tokens.push(Token::Symbol(*symbol));
                text = rest;
            }
        }
    }
    None
}

fn take_while<'a>(text: &mut &'a [u8], belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| belongs(byte)).count());
    *text = rest;
    taken
}

fn after_comment(text: &[u8]) -> &[u8] {
    let mut depth = 0isize;
    let closes = |&byte: &u8| {
        depth += isize::from(byte == b'(') - isize::from(byte == b')');
        depth == 0
    };
    text.iter().position(closes).map_or(&[], |end| &text[end + 1..])
}

fn number(text: &mut &[u8], sign: Option<Sign>) -> Option<Token> {
    let digits = take_while(text, u8::is_ascii_digit);
    let number = Number { value: str::from_utf8(digits).ok()?.parse().ok()?, digits: digits.len() };
    if let [b'.' | b',', b'0'..=b'9', ..] = text {
        *text = &text[1..];
        let fraction = take_while(text, u8::is_ascii_digit).iter().chain(b"000000000").take(9);
        let nanoseconds = fraction.fold(i128::from(number.value), |sum, digit| sum * 10 + i128::from(digit - b'0'));
        return Some(Token::Decimal(if sign == Some(Sign::Minus) { -nanoseconds } else { nanoseconds }));
    }
    Some(sign.map_or(Token::Unsigned(number), |sign| Token::Signed(number, sign)))
}

fn word(word: &str, local_zones: &[(String, bool)]) -> Option<Token> {
    let local = || local_zones.iter().find(|(name, _)| name == word).map(|&(_, is_summer)| Token::LocalZone(is_summer));
    match word {
        "AM" | "A.M." => Some(Token::Meridiem(0)),
        "PM" | "P.M." => Some(Token::Meridiem(12)),
        "GMT" | "UT" | "UTC" => Some(Token::Zone(0)),
        "DST" => Some(Token::Dst),
        "T" => Some(Token::Symbol(b'T')),
        _ => (calendar_name(word).or_else(local).or_else(|| relative_word(word)))
            .or_else(|| zone_offset(&word.replace('.', "")).map(Token::Zone)),
    }
}

fn calendar_name(word: &str) -> Option<Token> {
    let word = match word {
        "SEPT" | "TUES" | "WEDNES" | "THUR" | "THURS" => &word[..3],
        _ if word.len() == 4 => word.strip_suffix('.').unwrap_or(word),
        _ => word,
    };
    let position = |names: &[&str]| {
        let matches = |name: &&str| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word);
        names.iter().position(matches).map(|index| index as i64)
    };
    position(&MONTHS).map(|index| Token::Month(index + 1)).or_else(|| position(&WEEKDAYS).map(Token::Weekday))
}

fn relative_word(word: &str) -> Option<Token> {
    const FROM_THIRD: [&str; 10] =
        ["THIRD", "FOURTH", "FIFTH", "SIXTH", "SEVENTH", "EIGHTH", "NINTH", "TENTH", "ELEVENTH", "TWELFTH"];
    Some(match (word, word.strip_suffix('S').unwrap_or(word)) {
        (_, "YEAR") => Token::Unit(Unit::Months(12)),
        (_, "MONTH") => Token::Unit(Unit::Months(1)),
        (_, "FORTNIGHT") => Token::Unit(Unit::Days(14)),
        (_, "WEEK") => Token::Unit(Unit::Days(7)),
        (_, "DAY") => Token::Unit(Unit::Days(1)),
        (_, "HOUR") => Token::Unit(Unit::Seconds(HOUR)),
        (_, "MINUTE" | "MIN") => Token::Unit(Unit::Seconds(60)),
        (_, "SECOND" | "SEC") => Token::Unit(Unit::Seconds(1)),
        ("TOMORROW", _) => Token::DayShift(1),
        ("YESTERDAY", _) => Token::DayShift(-1),
        ("TODAY" | "NOW", _) => Token::DayShift(0),
        ("LAST", _) => Token::Ordinal(-1),
        ("THIS", _) => Token::Ordinal(0),
        ("NEXT" | "FIRST", _) => Token::Ordinal(1),
        ("AGO", _) => Token::Direction(-1),
        ("HENCE", _) => Token::Direction(1),
        _ => Token::Ordinal(FROM_THIRD.iter().position(|ordinal| *ordinal == word)? as i64 + 3),
    })
}

fn zone_offset(name: &str) -> Option<i64> {
    let hours = match name {
        "NST" => return Some(-3 * HOUR - 1800),
        "NDT" => return Some(-2 * HOUR - 1800),
        "IST" => return Some(5 * HOUR + 1800),
        "SST" => -12,
        "HST" | "HAST" => -10,
        "AKST" | "HADT" => -9,
        "PST" | "AKDT" => -8,
        "MST" | "PDT" => -7,
        "CST" | "MDT" => -6,
        "EST" | "CDT" => -5,
        "AST" | "CLT" | "EDT" => -4,
        "ART" | "BRT" | "ADT" | "CLST" => -3,
        "BRST" => -2,
        "GMT" | "UT" | "UTC" | "WET" | "Z" => 0,
        "WAT" | "CET" | "MET" | "MEZ" | "WEST" | "BST" => 1,
        "EET" | "CAT" | "SAST" | "CEST" | "MEST" | "MESZ" => 2,
        "EAT" | "MSK" | "EEST" => 3,
        "MSD" => 4,
        "SGT" => 8,
        "KST" | "JST" => 9,
        "GST" => 10,
        "NZST" => 12,
        "NZDT" => 13,
        _ if name.len() == 1 => military_hours(name)?,
        _ => return None,
    };
    Some(hours * HOUR)
}

fn military_hours(letter: &str) -> Option<i64> {
    let east = "ABCDEFGHIKLM".find(letter).map(|index| index as i64 + 1);
    east.or_else(|| "NOPQRSTUVWXY".find(letter).map(|index| -1 - index as i64))
}
