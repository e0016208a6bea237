use bstr::ByteSlice;
use tenantbox_command::{Args, Env, Error, Result, Usage, choose, quote};
use tenantbox_pattern::{Glob, GlobOptions};

use super::quoting::{QUOTINGS, Quoting};
use crate::arguments::{glob, parse_number};
use crate::clock::{FULL_ISO, LONG_ISO, TIME_KINDS, TimeKind};
use crate::colors::Colors;
use crate::units::Unit;

pub const USAGE: Usage = Usage::new(
    "[OPTION]... [FILE]...",
    "List files, and the content of directories, in order of their names.",
    &[
        ("-a, --all", "include names that start with a dot"),
        ("-A, --almost-all", "the same, but for . and .."),
        ("--author", "with -l, show the owner once more"),
        ("-b, --escape", "write odd characters with backslashes"),
        ("--block-size=SIZE", "count sizes in units of SIZE"),
        ("-B, --ignore-backups", "leave out names that end in ~"),
        ("-c", "use the time of the last change of status"),
        ("-C", "fill columns from top to bottom"),
        ("--color[=WHEN]", "color the names: always, auto or never"),
        ("-d, --directory", "list directories themselves, not their content"),
        ("-f", "the same as -aU, and not -l"),
        ("-F, --classify[=WHEN]", "put one of */@| after names, by kind"),
        ("--file-type", "the same without *"),
        ("--format=WORD", "across, commas, long, single-column or vertical"),
        ("--full-time", "the same as -l --time-style=full-iso"),
        ("-g", "as -l, without the owner"),
        ("--group-directories-first", "put directories before other files"),
        ("-G, --no-group", "with -l, leave out the group"),
        ("-h, --human-readable", "show sizes such as 1.5M, in powers of 1024"),
        ("--si", "the same in powers of 1000"),
        ("-H, --dereference-command-line", "follow symlinks among the operands"),
        ("--dereference-command-line-symlink-to-dir", "follow those that lead to directories"),
        ("--hide=GLOB", "leave out names that match, unless -a or -A is given"),
        ("--indicator-style=WORD", "none, slash, file-type or classify"),
        ("-i, --inode", "show inode numbers"),
        ("-I, --ignore=GLOB", "leave out names that match"),
        ("-k, --kibibytes", "count blocks of 1K, which is the default"),
        ("-l", "show mode, links, owner, group, size and time"),
        ("-L, --dereference", "follow all symlinks"),
        ("-m", "fill lines with names and commas"),
        ("-n, --numeric-uid-gid", "as -l, with ids for owner and group"),
        ("-N, --literal", "write names as they are (the default)"),
        ("-o", "as -l, without the group"),
        ("-p", "put / after directories"),
        ("-q, --hide-control-chars", "write ? for characters that cannot be printed"),
        ("--show-control-chars", "write them as they are (the default)"),
        ("-Q, --quote-name", "put names in double quotes"),
        ("--quoting-style=WORD", "literal, shell, shell-always, shell-escape, c, escape or locale"),
        ("-r, --reverse", "reverse the order"),
        ("-R, --recursive", "list the directories within too"),
        ("-s, --size", "show the blocks that each file takes"),
        ("-S", "sort by size, largest first"),
        ("--sort=WORD", "none, time, size, extension, version or width"),
        ("--time=WORD", "use the time of access, status or birth"),
        ("--time-style=STYLE", "full-iso, long-iso, iso, locale or +FORMAT"),
        ("-t", "sort by time, newest first"),
        ("-T, --tabsize=COLUMNS", "assume a tab stop every COLUMNS; 0 writes no tabs"),
        ("-u", "use the time of the last access"),
        ("-U", "do not sort"),
        ("-v", "sort numbers within names by value"),
        ("-w, --width=COLUMNS", "fill lines of this width; 0 is no limit"),
        ("-x", "fill columns from left to right"),
        ("-X", "sort by extension"),
        ("--zero", "end each line with NUL"),
        ("-1", "put each name on a line of its own (the default)"),
    ],
);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Lines,
    Long,
    Down,
    Across,
    Commas,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Name,
    Unsorted,
    Time,
    Size,
    Extension,
    Version,
    Width,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Indicators {
    None,
    Slash,
    FileType,
    Classify,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dereference {
    Never,
    OperandsToDirectories,
    Operands,
    Always,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dotted {
    Hidden,
    AlmostAll,
    All,
}

const LAYOUTS: &[(&str, Layout)] = &[
    ("verbose", Layout::Long),
    ("long", Layout::Long),
    ("commas", Layout::Commas),
    ("horizontal", Layout::Across),
    ("across", Layout::Across),
    ("vertical", Layout::Down),
    ("single-column", Layout::Lines),
];
const ORDERS: &[(&str, Order)] = &[
    ("none", Order::Unsorted),
    ("time", Order::Time),
    ("size", Order::Size),
    ("extension", Order::Extension),
    ("version", Order::Version),
    ("width", Order::Width),
];
const INDICATORS: &[(&str, Indicators)] = &[
    ("none", Indicators::None),
    ("slash", Indicators::Slash),
    ("file-type", Indicators::FileType),
    ("classify", Indicators::Classify),
];

pub struct Options {
    pub layout: Layout,
    pub order: Order,
    pub time: TimeKind,
    pub indicators: Indicators,
    pub dereference: Dereference,
    pub dotted: Dotted,
    pub ignored: Vec<Glob>,
    pub quoting: Quoting,
    pub colors: Option<Colors>,
    pub size_unit: Unit,
    pub block_unit: Unit,
    /// For times that are not recent, and for those that are.
    pub time_formats: Option<[Vec<u8>; 2]>,
    pub width: usize,
    pub tab_size: usize,
    pub terminator: u8,
    /// How many of the columns for owner, group and author are shown.
    pub owner_columns: usize,
    pub shows_ids: bool,
    pub shows_inodes: bool,
    pub shows_blocks: bool,
    pub hides_controls: bool,
    pub is_utf8: bool,
    pub is_reversed: bool,
    pub is_recursive: bool,
    pub lists_content: bool,
    pub groups_directories: bool,
}

impl Options {
    pub fn new(args: &Args, env: &Env) -> Result<Self> {
        let (layout, indicators) = (layout(args)?, indicators(args)?);
        let dotted = match args.last_of(&["-a", "-A", "-f"]) {
            Some("-A") => Dotted::AlmostAll,
            Some(_) => Dotted::All,
            None => Dotted::Hidden,
        };
        let time = last_choice(args, "--time", TIME_KINDS, &[("-c", TimeKind::Changed), ("-u", TimeKind::Accessed)])?;
        let implied_order = if time.is_some() && layout != Layout::Long { Order::Time } else { Order::Name };
        let unit = Unit::from_args(args, &[])?;
        let has_color =
            args.options().rfind(|(option, _)| *option == "--color").map(|(name, when)| is_always(name, when));
        let owner_columns = [!args.has("-g"), !args.has("-G") && !args.has("-o"), args.has("--author")];
        Ok(Self {
            layout,
            order: order(args)?.unwrap_or(implied_order),
            time: time.unwrap_or(TimeKind::Modified),
            indicators,
            dereference: dereference(args, layout == Layout::Long || indicators == Indicators::Classify),
            dotted,
            ignored: ignored(args, env, dotted),
            quoting: quoting(args, env)?,
            colors: has_color.transpose()?.unwrap_or(false).then(|| Colors::from_env(env)).flatten(),
            size_unit: unit.clone().unwrap_or(Unit::BYTES),
            block_unit: unit.unwrap_or(Unit::KIBIBYTES),
            time_formats: if layout == Layout::Long { time_formats(args, env)? } else { None },
            width: number(args, "-w", "line width")?.or_else(|| parse_number(env.get("COLUMNS")?)).unwrap_or(80),
            tab_size: number(args, "-T", "tab size")?.unwrap_or(8),
            terminator: crate::arguments::terminator(args, "--zero"),
            owner_columns: owner_columns.into_iter().filter(|&is_shown| is_shown).count(),
            shows_ids: args.has("-n"),
            shows_inodes: args.has("-i"),
            shows_blocks: args.has("-s"),
            hides_controls: args.last_of(&["-q", "--show-control-chars"]) == Some("-q"),
            is_utf8: env.is_utf8(),
            is_reversed: args.has("-r"),
            is_recursive: args.has("-R"),
            lists_content: !args.has("-d"),
            groups_directories: args.has("--group-directories-first"),
        })
    }

    /// Whether the names and kinds in a directory's listing are too little.
    pub fn needs_metadata(&self) -> bool {
        self.layout == Layout::Long
            || matches!(self.order, Order::Time | Order::Size)
            || self.shows_inodes
            || self.shows_blocks
            || self.indicators == Indicators::Classify
            || self.colors.is_some()
            || (self.dereference == Dereference::Always
                && (self.is_recursive || self.groups_directories || self.indicators != Indicators::None))
    }
}

/// The last word given to `long`, or the meaning of the last of the `shorthands`.
fn last_choice<T: Copy + PartialEq>(
    args: &Args,
    long: &str,
    words: &[(&str, T)],
    shorthands: &[(&str, T)],
) -> Result<Option<T>> {
    args.options().try_fold(None, |chosen, (option, value)| match value {
        Some(word) if option == long => choose(long, word, words).map(Some),
        _ => Ok(shorthands.iter().find(|(name, _)| *name == option).map(|&(_, meaning)| meaning).or(chosen)),
    })
}

fn layout(args: &Args) -> Result<Layout> {
    args.options().try_fold(Layout::Lines, |layout, option| {
        Ok(match option {
            ("-l" | "-g" | "-o" | "-n" | "--full-time", _) => Layout::Long,
            ("-1" | "--zero", _) if layout != Layout::Long => Layout::Lines,
            ("-f", _) if layout == Layout::Long => Layout::Lines,
            ("-C", _) => Layout::Down,
            ("-x", _) => Layout::Across,
            ("-m", _) => Layout::Commas,
            ("--format", Some(word)) => choose("--format", word, LAYOUTS)?,
            _ => layout,
        })
    })
}

fn order(args: &Args) -> Result<Option<Order>> {
    let shorthands = [
        ("-U", Order::Unsorted),
        ("-f", Order::Unsorted),
        ("-t", Order::Time),
        ("-S", Order::Size),
        ("-X", Order::Extension),
        ("-v", Order::Version),
    ];
    last_choice(args, "--sort", ORDERS, &shorthands)
}

fn indicators(args: &Args) -> Result<Indicators> {
    args.options().try_fold(Indicators::None, |indicators, option| {
        Ok(match option {
            ("-p", _) => Indicators::Slash,
            ("--file-type", _) => Indicators::FileType,
            ("-F", when) if is_always("--classify", when)? => Indicators::Classify,
            ("--indicator-style", Some(word)) => choose("--indicator-style", word, INDICATORS)?,
            _ => indicators,
        })
    })
}

/// The output is never a terminal, so `auto` means never.
fn is_always(option: &str, when: Option<&[u8]>) -> Result<bool> {
    const WHEN: &[(&str, Option<bool>)] = &[
        ("always", Some(true)),
        ("yes", Some(true)),
        ("force", Some(true)),
        ("never", Some(false)),
        ("no", Some(false)),
        ("none", Some(false)),
        ("auto", None),
        ("tty", None),
        ("if-tty", None),
    ];
    Ok(choose(option, when.unwrap_or(b"always"), WHEN)? == Some(true))
}

fn dereference(args: &Args, shows_symlinks: bool) -> Dereference {
    match args.last_of(&["-L", "-H", "--dereference-command-line-symlink-to-dir"]) {
        Some("-L") => Dereference::Always,
        Some("-H") => Dereference::Operands,
        None if shows_symlinks || args.has("-d") => Dereference::Never,
        _ => Dereference::OperandsToDirectories,
    }
}

fn ignored(args: &Args, env: &Env, dotted: Dotted) -> Vec<Glob> {
    let hidden = args.values("--hide").filter(|_| dotted == Dotted::Hidden);
    let backups = [&b"*~"[..], b".*~"].into_iter().filter(|_| args.has("-B"));
    let options = GlobOptions { explicit_period: true, ..GlobOptions::default() };
    args.values("-I").chain(hidden).chain(backups).map(|pattern| glob(env, pattern, options)).collect()
}

fn quoting(args: &Args, env: &Env) -> Result<Quoting> {
    let shorthands = [("-b", Quoting::Escape), ("-N", Quoting::Literal), ("-Q", Quoting::C)];
    let from_env = || choose("", env.get("QUOTING_STYLE")?, QUOTINGS).ok();
    Ok(last_choice(args, "--quoting-style", QUOTINGS, &shorthands)?.or_else(from_env).unwrap_or(Quoting::Literal))
}

fn number(args: &Args, option: &str, what: &str) -> Result<Option<usize>> {
    let parse =
        |text| parse_number(text).ok_or_else(|| Error::failed(format_args!("invalid {what}: {}", quote::curly(text))));
    args.value(option).map(parse).transpose()
}

fn time_formats(args: &Args, env: &Env) -> Result<Option<[Vec<u8>; 2]>> {
    let style = match args.last_of(&["--time-style", "--full-time"]) {
        Some("--full-time") => Some(&b"full-iso"[..]),
        _ => args.value("--time-style").or(env.get("TIME_STYLE")),
    };
    let formats: [&[u8]; 2] = match style.unwrap_or(b"locale") {
        [b'+', formats @ ..] => formats.split_once_str("\n").map_or([formats; 2], |(old, recent)| [old, recent]),
        [] => return Ok(None),
        word if b"full-iso".starts_with(word) => [FULL_ISO; 2],
        word if b"locale".starts_with(word) || word.starts_with(b"posix-") => return Ok(None),
        word if b"long-iso".starts_with(word) => [LONG_ISO; 2],
        word if b"iso".starts_with(word) => [b"%Y-%m-%d ", b"%m-%d %H:%M"],
        word => {
            return Err(Error::usage(format_args!(
                "invalid argument {} for ‘time style’\nValid arguments are:\n  - [posix-]full-iso\n  \
                 - [posix-]long-iso\n  - [posix-]iso\n  - [posix-]locale\n  \
                 - +FORMAT (e.g., +%H:%M) for a 'date'-style format",
                quote::curly(word)
            )));
        }
    };
    Ok(Some(formats.map(<[u8]>::to_vec)))
}
