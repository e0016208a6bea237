//! `xan`: the common subcommands of medialab's CSV tool.

/// A subcommand's [`Usage`], with the options that all of them have.
macro_rules! usage {
    ($synopsis:literal, $summary:literal $(, $option:expr)* $(,)?) => {
        tenantbox_command::Usage::new($synopsis, $summary, &[
            $($option,)*
            ("-n, --no-headers", "the first row is data"),
            ("-d, --delimiter=CHARACTER", "what separates the input's fields"),
            ("-o, --output=FILE", "write to FILE"),
            ("-h", "show this help and exit"),
        ])
    };
}

mod aggregate;
mod columns;
mod combine;
mod convert;
mod expression;
mod job;
mod order;
mod rows;
mod search;
mod selection;
mod summary;

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, Usage};

use self::job::Job;

struct Subcommand {
    usage: Usage,
    /// How many operands it takes at most.
    operands: usize,
    run: fn(&mut Job) -> Result<()>,
}

const SUBCOMMANDS: &[(&str, &Subcommand)] = &[
    ("agg", &summary::AGG),
    ("behead", &rows::BEHEAD),
    ("cat", &combine::CAT),
    ("count", &rows::COUNT),
    ("dedup", &order::DEDUP),
    ("drop", &columns::DROP),
    ("enum", &rows::ENUM),
    ("explode", &columns::EXPLODE),
    ("filter", &search::FILTER),
    ("fmt", &convert::FMT),
    ("freq", &summary::FREQUENCY),
    ("frequency", &summary::FREQUENCY),
    ("from", &convert::FROM),
    ("groupby", &summary::GROUPBY),
    ("h", &columns::HEADERS),
    ("head", &rows::HEAD),
    ("headers", &columns::HEADERS),
    ("join", &combine::JOIN),
    ("map", &columns::MAP),
    ("rename", &columns::RENAME),
    ("reverse", &order::REVERSE),
    ("search", &search::SEARCH),
    ("select", &columns::SELECT),
    ("slice", &rows::SLICE),
    ("sort", &order::SORT),
    ("stats", &summary::STATS),
    ("tail", &rows::TAIL),
    ("to", &convert::TO),
    ("top", &order::TOP),
    ("transform", &columns::TRANSFORM),
];

pub fn main(context: &mut Context) -> Result<Status> {
    let (name, words) = context.args.split_first().map_or((&b"help"[..], &[][..]), |(name, words)| (name, words));
    match name {
        b"help" | b"-h" | b"--help" => return context.stdout.write(help().as_bytes()).map(|()| 0),
        b"--version" => return context.parse(&rows::COUNT.usage).map(|_| 0),
        _ => {}
    }
    let Some((_, subcommand)) = SUBCOMMANDS.iter().find(|(known, _)| known.as_bytes() == name) else {
        return Err(Error::usage(format_args!("this sandbox has no subcommand '{}'", name.as_bstr())));
    };
    let args = context.parse_from(&subcommand.usage, words)?;
    if args.has("-h") {
        return context.stdout.write(subcommand.usage.help("xan").as_bytes()).map(|()| 0);
    }
    if let Some(extra) = args.operands.get(subcommand.operands) {
        return Err(Error::usage(format_args!("extra operand '{}'", extra.as_bstr())));
    }
    (subcommand.run)(&mut Job::new(context, args)?).map(|()| 0)
}

fn help() -> String {
    format!(
        "Usage: xan SUBCOMMAND [OPTION]... [FILE]\nProcess CSV. Each subcommand has a --help.\n\n\
         Subcommands: {}\n\nFunctions: {}\n\nAggregations: {}\n",
        SUBCOMMANDS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" "),
        expression::function_names().collect::<Vec<_>>().join(" "),
        aggregate::names().collect::<Vec<_>>().join(" "),
    )
}
