//! The functions and variables that the language provides.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    And,
    Asort,
    Asorti,
    Atan2,
    Close,
    Compl,
    Cos,
    Exp,
    Fflush,
    Gensub,
    Gsub,
    Index,
    Int,
    Isarray,
    Length,
    Log,
    Lshift,
    Match,
    Mktime,
    Or,
    Patsplit,
    Rand,
    Rshift,
    Sin,
    Split,
    Sprintf,
    Sqrt,
    Srand,
    Strftime,
    Strtonum,
    Sub,
    Substr,
    System,
    Systime,
    Tolower,
    Toupper,
    Typeof,
    Xor,
}

const MANY: usize = usize::MAX;

impl Builtin {
    /// The function of that name, and how many arguments it takes.
    pub fn named(name: &str) -> Option<(Self, RangeInclusive<usize>)> {
        Some(match name {
            "and" => (Self::And, 2..=MANY),
            "asort" => (Self::Asort, 1..=3),
            "asorti" => (Self::Asorti, 1..=3),
            "atan2" => (Self::Atan2, 2..=2),
            "close" => (Self::Close, 1..=2),
            "compl" => (Self::Compl, 1..=1),
            "cos" => (Self::Cos, 1..=1),
            "exp" => (Self::Exp, 1..=1),
            "fflush" => (Self::Fflush, 0..=1),
            "gensub" => (Self::Gensub, 3..=4),
            "gsub" => (Self::Gsub, 2..=3),
            "index" => (Self::Index, 2..=2),
            "int" => (Self::Int, 1..=1),
            "isarray" => (Self::Isarray, 1..=1),
            "length" => (Self::Length, 0..=1),
            "log" => (Self::Log, 1..=1),
            "lshift" => (Self::Lshift, 2..=2),
            "match" => (Self::Match, 2..=3),
            "mktime" => (Self::Mktime, 1..=2),
            "or" => (Self::Or, 2..=MANY),
            "patsplit" => (Self::Patsplit, 2..=4),
            "rand" => (Self::Rand, 0..=0),
            "rshift" => (Self::Rshift, 2..=2),
            "sin" => (Self::Sin, 1..=1),
            "split" => (Self::Split, 2..=4),
            "sprintf" => (Self::Sprintf, 1..=MANY),
            "sqrt" => (Self::Sqrt, 1..=1),
            "srand" => (Self::Srand, 0..=1),
            "strftime" => (Self::Strftime, 0..=3),
            "strtonum" => (Self::Strtonum, 1..=1),
            "sub" => (Self::Sub, 2..=3),
            "substr" => (Self::Substr, 2..=3),
            "system" => (Self::System, 1..=1),
            "systime" => (Self::Systime, 0..=0),
            "tolower" => (Self::Tolower, 1..=1),
            "toupper" => (Self::Toupper, 1..=1),
            "typeof" => (Self::Typeof, 1..=1),
            "xor" => (Self::Xor, 2..=MANY),
            _ => return None,
        })
    }
}

/// A predefined variable. Its discriminant is its slot among the globals.
#[derive(Clone, Copy, PartialEq)]
pub enum Predefined {
    Convfmt,
    Fieldwidths,
    Fpat,
    Fs,
    Ignorecase,
    Nf,
    Ofmt,
    Ofs,
    Ors,
    Rs,
    Subsep,
    Argc,
    Argind,
    Argv,
    Environ,
    Errno,
    Filename,
    Fnr,
    Nr,
    Procinfo,
    Rlength,
    Rstart,
    Rt,
}

impl Predefined {
    /// In the order of their slots.
    pub const ALL: [(Self, &str); 23] = [
        (Self::Convfmt, "CONVFMT"),
        (Self::Fieldwidths, "FIELDWIDTHS"),
        (Self::Fpat, "FPAT"),
        (Self::Fs, "FS"),
        (Self::Ignorecase, "IGNORECASE"),
        (Self::Nf, "NF"),
        (Self::Ofmt, "OFMT"),
        (Self::Ofs, "OFS"),
        (Self::Ors, "ORS"),
        (Self::Rs, "RS"),
        (Self::Subsep, "SUBSEP"),
        (Self::Argc, "ARGC"),
        (Self::Argind, "ARGIND"),
        (Self::Argv, "ARGV"),
        (Self::Environ, "ENVIRON"),
        (Self::Errno, "ERRNO"),
        (Self::Filename, "FILENAME"),
        (Self::Fnr, "FNR"),
        (Self::Nr, "NR"),
        (Self::Procinfo, "PROCINFO"),
        (Self::Rlength, "RLENGTH"),
        (Self::Rstart, "RSTART"),
        (Self::Rt, "RT"),
    ];

    /// The variable in `slot`, if assigning to it changes how awk behaves.
    pub fn setting_in(slot: usize) -> Option<Self> {
        Self::ALL[..=Self::Subsep as usize].get(slot).map(|&(setting, _)| setting)
    }
}
