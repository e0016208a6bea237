//! The unit in which `ls`, `du` and `df` show sizes.

use tenantbox_command::{Args, Error, Result};
use tenantbox_format::size::{self, Base, SizeError};

#[derive(Clone)]
pub enum Unit {
    Human(Base),
    /// The label is shown after each count if the unit was given as a letter alone.
    Blocks {
        bytes: u64,
        label: String,
    },
}

impl Unit {
    pub const BYTES: Self = Self::blocks(1);
    pub const KIBIBYTES: Self = Self::blocks(1024);

    pub const fn blocks(bytes: u64) -> Self {
        Self::Blocks { bytes, label: String::new() }
    }

    /// From the last option that sets the unit. `shorthands` are those that only this command has.
    pub fn from_args(args: &Args, shorthands: &[(&str, Self)]) -> Result<Option<Self>> {
        let mut unit = None;
        for (option, value) in args.options() {
            match (option, value) {
                ("-h", _) => unit = Some(Self::Human(Base::Binary)),
                ("--si", _) => unit = Some(Self::Human(Base::Decimal)),
                ("-B" | "--block-size", Some(text)) => unit = Some(Self::parse(option, text)?),
                _ => unit = shorthands.iter().find(|(name, _)| *name == option).map(|it| it.1.clone()).or(unit),
            }
        }
        Ok(unit)
    }

    fn parse(option: &str, text: &[u8]) -> Result<Self> {
        let shown = String::from_utf8_lossy(text);
        let digits = text.strip_prefix(b"'").unwrap_or(text);
        Err(Error::failed(match size::parse_with_units(digits, b"eEgGkKmMpPtTyYzZ") {
            _ if text == b"human-readable" => return Ok(Self::Human(Base::Binary)),
            _ if text == b"si" => return Ok(Self::Human(Base::Decimal)),
            Ok(0) | Err(SizeError::Invalid) => format!("invalid {option} argument '{shown}'"),
            Err(SizeError::InvalidSuffix) => format!("invalid suffix in {option} argument '{shown}'"),
            Err(SizeError::Overflow) => format!("{option} argument '{shown}' too large"),
            Ok(bytes) if text.iter().any(u8::is_ascii_digit) => return Ok(Self::blocks(bytes)),
            Ok(bytes) => {
                let label = shown.to_uppercase().replace("IB", "iB").replace("KB", "kB");
                return Ok(Self::Blocks { bytes, label });
            }
        }))
    }

    /// Rounds up.
    pub fn show(&self, amount: u64) -> String {
        match self {
            Self::Human(base) => size::human(amount, *base),
            Self::Blocks { bytes, label } => format!("{}{label}", amount.div_ceil(*bytes)),
        }
    }
}
