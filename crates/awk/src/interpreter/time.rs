//! `systime`, `strftime` and `mktime`.

use bstr::ByteSlice;
use tenantbox_command::fs::Timestamp;
use tenantbox_format::time::{self, TimeZone};

use super::Interpreter;
use crate::data::Text;
use crate::halt::Run;
use crate::syntax::Predefined;
use crate::syntax::tree::Expr;

pub const DEFAULT_FORMAT: &str = "%a %b %e %H:%M:%S %Z %Y";

pub fn now() -> i64 {
    Timestamp::now().seconds()
}

impl Interpreter<'_, '_> {
    pub(super) fn strftime(&mut self, arguments: &[Expr]) -> Run<Text> {
        let format = match arguments.first() {
            Some(format) => self.text(format)?,
            None => self.look_up(Predefined::Procinfo, "strftime")?.unwrap_or(DEFAULT_FORMAT.into()),
        };
        let seconds = arguments.get(1).map_or_else(|| Ok(now()), |seconds| self.number(seconds).map(|n| n as i64))?;
        let time = time::at_seconds(seconds, &self.time_zone(arguments.get(2))?);
        Ok(time.map_or(Text::EMPTY, |time| time::strftime(&format, &time).into()))
    }

    /// From "YYYY MM DD HH MM SS" to seconds since the epoch, or -1.
    pub(super) fn mktime(&mut self, written: &Expr, is_utc: Option<&Expr>) -> Run<f64> {
        let (written, zone) = (self.text(written)?, self.time_zone(is_utc)?);
        let time = read_fields(&written).and_then(|fields| time::from_fields(fields, &zone));
        Ok(time.map_or(-1, |time| time.timestamp().as_second()) as f64)
    }

    fn time_zone(&mut self, is_utc: Option<&Expr>) -> Run<TimeZone> {
        if is_utc.map_or(Ok(false), |flag| self.truth(flag))? {
            return Ok(time::zone(Some(b"GMT0")));
        }
        let name = self.look_up(Predefined::Environ, "TZ")?.unwrap_or(Text::EMPTY);
        self.zone.take_if(|(known, _)| *known != name);
        Ok(self.zone.get_or_insert_with(|| (name.clone(), time::zone(Some(&name)))).1.clone())
    }
}

/// Reads six integers as `scanf` would: a sign starts the next one, and what follows the last is ignored.
fn read_fields(mut text: &[u8]) -> Option<[i64; 6]> {
    let mut fields = [0; 6];
    for field in &mut fields {
        text = text.trim_ascii_start();
        let sign = usize::from(matches!(text.first(), Some(b'+' | b'-')));
        let (number, rest) = text.split_at(sign + text[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count());
        (*field, text) = (number.to_str().ok()?.parse().ok()?, rest);
    }
    Some(fields)
}
