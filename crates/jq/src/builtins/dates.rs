//! Dates. A time is seconds since the epoch, or C's fields in an array: year, month from 0, day, hour, minute, second,
//! day of the week and day of the year from 0.

use tenantbox_format::time::{self, TimeZone, Timestamp, ZonedDateTime};

use super::strptime::strptime;
use super::{Builtin, defined, of0, of1};
use crate::exception::{Result, error};
use crate::run::Machine;
use crate::value::{Text, Value};

const OUT_OF_RANGE: &str = "error converting number of seconds since epoch to datetime";

pub const BUILTINS: &[Builtin] = &[
    of0("now", |_, _| Ok((Timestamp::now().as_microsecond() as f64 / 1e6).into())),
    of0("gmtime", |_, input| to_fields(&input, &TimeZone::UTC, "gmtime")),
    of0("localtime", |machine, input| to_fields(&input, &local_zone(machine), "localtime")),
    of0("mktime", |_, input| {
        if input.as_array().is_none() {
            return Err(error("mktime requires array inputs"));
        }
        Ok((from_fields(&input, &TimeZone::UTC, "mktime")?.timestamp().as_second() as f64).into())
    }),
    of1("strftime", |_, input, format| strftime(&input, &format, &time::zone(Some(b"GMT0")), "strftime/1")),
    of1("strflocaltime", |machine, input, format| strftime(&input, &format, &local_zone(machine), "strflocaltime/1")),
    of1("strptime", |machine, input, format| {
        let (text, format) = (input.as_text().zip(format.as_text()))
            .ok_or_else(|| error("strptime/1 requires string inputs and arguments"))?;
        strptime(text, format, || local_zone(machine))
            .ok_or_else(|| error(format_args!("date \"{text}\" does not match format \"{format}\"")))
    }),
    defined("todate", &[], r#"strftime("%Y-%m-%dT%H:%M:%SZ")"#),
    defined("todateiso8601", &[], "todate"),
    defined("fromdate", &[], r#"strptime("%Y-%m-%dT%H:%M:%SZ") | mktime"#),
    defined("fromdateiso8601", &[], "fromdate"),
];

pub fn local_zone(machine: &Machine) -> TimeZone {
    time::zone(machine.process.env.get("TZ"))
}

fn at_seconds(seconds: f64, zone: &TimeZone) -> Result<ZonedDateTime> {
    time::at_seconds(seconds as i64, zone).filter(|_| !seconds.is_nan()).ok_or_else(|| error(OUT_OF_RANGE))
}

pub fn fields_of(time: &ZonedDateTime) -> [i64; 8] {
    [
        time.year().into(),
        i64::from(time.month()) - 1,
        time.day().into(),
        time.hour().into(),
        time.minute().into(),
        time.second().into(),
        time.weekday().to_sunday_zero_offset().into(),
        i64::from(time.day_of_year()) - 1,
    ]
}

fn to_fields(input: &Value, zone: &TimeZone, name: &str) -> Result<Value> {
    let seconds = input.as_number().ok_or_else(|| error(format_args!("{name}() requires numeric inputs")))?;
    let mut fields = fields_of(&at_seconds(seconds, zone)?).map(|field| field as f64);
    fields[5] += seconds - seconds.floor();
    Ok(fields.into_iter().map(Value::from).collect())
}

fn from_fields(input: &Value, zone: &TimeZone, name: &str) -> Result<ZonedDateTime> {
    let not_a_time = || error(format_args!("{name} requires parsed datetime inputs"));
    let mut fields = [1900, 0, 0, 0, 0, 0, 0, 0];
    for (field, given) in fields.iter_mut().zip(input.as_array().ok_or_else(not_a_time)?) {
        *field = i64::from(given.as_number().filter(|number| !number.is_nan()).ok_or_else(not_a_time)? as i32);
    }
    let [year, month, day, hour, minute, second, ..] = fields;
    time::from_fields([year, month + 1, day, hour, minute, second], zone)
        .ok_or_else(|| error("invalid gmtime representation"))
}

fn strftime(input: &Value, format: &Value, zone: &TimeZone, name: &str) -> Result<Value> {
    let time = input.as_number().map_or_else(|| from_fields(input, zone, name), |seconds| at_seconds(seconds, zone))?;
    let format = format.as_text().ok_or_else(|| error(format_args!("{name} requires a string format")))?;
    Ok(Text::lossy(&time::strftime(format, &time)).into())
}
