//! `cal`, laid out as util-linux does, in the Gregorian calendar throughout.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, Usage};
use tenantbox_format::time::civil::Date;
use tenantbox_format::time::{self, MONTHS, WEEKDAYS};

use crate::parse_integer;

static USAGE: Usage = Usage::new(
    "[OPTION]... [[MONTH] YEAR]",
    "Print the calendar of a month or a year.",
    &[
        ("-1, --one", "one month (the default)"),
        ("-3, --three", "the months before and after too"),
        ("-y, --year", "the whole year"),
        ("-s, --sunday", "start weeks on Sunday (the default)"),
        ("-m, --monday", "start weeks on Monday"),
    ],
);

const WIDTH: usize = 20;
/// A title, the days' names and six weeks.
const HEIGHT: usize = 8;

pub fn cal(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    args.limit_operands(2)?;
    let today = time::now(&time::zone(context.env.get("TZ")));
    let (year, month) = match args.operands[..] {
        [month, year] => (parse_year(year)?, Some(parse_month(month)?)),
        [year] if parse_integer::<i64>(year).is_some() => (parse_year(year)?, None),
        [month] => (today.year().into(), Some(parse_month(month)?)),
        _ => (today.year().into(), Some(i32::from(today.month()) - 1)),
    };
    let first_weekday = usize::from(args.last_of(&["-s", "-m"]) == Some("-m"));
    let span = args.last_of(&["-1", "-3", "-y"]);
    let Some(month) = month.filter(|_| span != Some("-y")) else {
        writeln!(context.stdout, "{}\n", centered(&year.to_string(), 3 * WIDTH + 6))?;
        for quarter in 0..4 {
            let pages: Vec<_> =
                (0..3).map(|month| page(year * 12 + quarter * 3 + month, first_weekday, false)).collect();
            print_side_by_side(context, &pages, "   ")?;
        }
        return Ok(0);
    };
    let reach = i32::from(span == Some("-3"));
    let pages: Vec<_> = (-reach..=reach).map(|offset| page(year * 12 + month + offset, first_weekday, true)).collect();
    print_side_by_side(context, &pages, "  ")?;
    Ok(0)
}

fn parse_year(text: &[u8]) -> Result<i32> {
    let year = parse_integer(text).filter(|year| (1..=9999).contains(year));
    year.ok_or_else(|| Error::failed("illegal year value: use 1-9999"))
}

/// January is 0.
fn parse_month(text: &[u8]) -> Result<i32> {
    if let Some(number) = parse_integer::<i32>(text) {
        return (1..=12)
            .contains(&number)
            .then(|| number - 1)
            .ok_or_else(|| Error::failed("illegal month value: use 1-12"));
    }
    let is_named = |name: &&str| [&name[..3], name].iter().any(|name| name.as_bytes().eq_ignore_ascii_case(text));
    let index = MONTHS.iter().position(is_named).map(|index| index as i32);
    index.ok_or_else(|| Error::failed(format_args!("unknown month name: {}", text.as_bstr())))
}

/// The lines of one month, which is counted from January of the year 0.
fn page(months: i32, first_weekday: usize, shows_year: bool) -> Vec<String> {
    let (year, month) = (months / 12, months % 12);
    let Ok(first) = Date::new(year as i16, month as i8 + 1, 1) else { return Vec::new() };
    let name = MONTHS[month as usize];
    let blanks = (first.weekday().to_sunday_zero_offset() as usize + 7 - first_weekday) % 7;
    let mut cells: Vec<_> = (0..7).map(|day| WEEKDAYS[(day + first_weekday) % 7][..2].to_string()).collect();
    cells.extend(std::iter::repeat_n("  ".to_string(), blanks));
    cells.extend((1..=first.days_in_month()).map(|day| format!("{day:2}")));
    let title = centered(&if shows_year { format!("{name} {year:04}") } else { name.to_string() }, WIDTH);
    [title].into_iter().chain(cells.chunks(7).map(|week| week.join(" "))).collect()
}

fn centered(text: &str, width: usize) -> String {
    let indented = " ".repeat(width.saturating_sub(text.len()).div_ceil(2)) + text;
    format!("{indented:width$}")
}

fn print_side_by_side(context: &mut Context, pages: &[Vec<String>], gutter: &str) -> Result<()> {
    for row in 0..HEIGHT {
        let parts: Vec<_> =
            pages.iter().map(|page| format!("{:WIDTH$}", page.get(row).map_or("", String::as_str))).collect();
        context.stdout.write_line(parts.join(gutter).as_bytes())?;
    }
    Ok(())
}
