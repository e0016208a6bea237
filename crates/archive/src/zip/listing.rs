//! `unzip -l`, `unzip -v` and `zipinfo`.

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Result, Status, Usage};
use tenantbox_format::{mode, time};

use super::entry::{self, DEFLATED, Entry, HAS_DESCRIPTOR, IS_ENCRYPTED, STORED};
use super::open::{NO_MATCH, Opened, for_each_archive};
use super::{saving, spread_lists};

static USAGE: Usage = Usage::new(
    "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...]",
    "List the entries of a zip archive as ls -l would.",
    &[
        ("-1", "only the names"),
        ("-2", "only the names, but for -h and -t"),
        ("-s", "the short form (the default)"),
        ("-m", "also how much smaller each entry is"),
        ("-l", "also the compressed sizes"),
        ("-h", "the heading"),
        ("-t", "the totals"),
        ("-T", "times as YYYYMMDD.hhmmss"),
        ("-C", "patterns ignore case"),
        ("-x PATTERN", "leave out what matches"),
    ],
);

/// The sums of the sizes and of the compressed sizes.
fn sums(entries: &[Entry]) -> (u64, u64) {
    let sum = |size: fn(&Entry) -> u64| entries.iter().map(size).fold(0, u64::saturating_add);
    (sum(|entry| entry.totals.size), sum(|entry| entry.totals.packed_size))
}

pub fn count_of_files(entries: &[Entry]) -> String {
    format!("{} file{}", entries.len(), if entries.len() == 1 { "" } else { "s" })
}

fn percent_saved(size: u64, packed: u64) -> i64 {
    (saving(size, packed) as f64 / 10.0).round() as i64
}

/// Normal, maximum, fast or superfast.
fn effort(entry: &Entry) -> char {
    ['N', 'X', 'F', 'S'][usize::from(entry.flags >> 1 & 3)]
}

fn print_entry(context: &mut Context, before: &str, entry: &Entry, time_format: &str, after: &str) -> Result<()> {
    let time = time::strftime(time_format.as_bytes(), &entry.modified(&time::zone(context.env.get("TZ"))));
    write!(context.stdout, "{before}{}{after}", time.as_bstr())?;
    context.stdout.write_line(&entry.name)
}

pub fn list(context: &mut Context, entries: &[Entry], is_verbose: bool, has_frame: bool) -> Result<Status> {
    let ((size, packed), files) = (sums(entries), count_of_files(entries));
    let (top, bottom) = if is_verbose {
        (
            " Length   Method    Size  Cmpr    Date    Time   CRC-32   Name\n\
             --------  ------  ------- ---- ---------- ----- --------  ----\n",
            format!(
                "--------          -------  ---{0:28}-------\n{size:8}         {packed:8} {1:3}%{0:28}{files}\n",
                "",
                percent_saved(size, packed)
            ),
        )
    } else {
        (
            "  Length      Date    Time    Name\n---------  ---------- -----   ----\n",
            format!("---------{0:21}-------\n{size:9}{0:21}{files}\n", ""),
        )
    };
    context.stdout.write(if has_frame { top.as_bytes() } else { b"" })?;
    for entry in entries {
        let (size, packed) = (entry.totals.size, entry.totals.packed_size);
        if is_verbose {
            let method = match entry.method {
                STORED => "Stored".into(),
                DEFLATED => format!("Defl:{}", effort(entry)),
                other => format!("Unk:{other:03}"),
            };
            let before = format!("{size:8}  {method:7}{packed:8} {:3}% ", percent_saved(size, packed));
            print_entry(context, &before, entry, "%F %R", &format!(" {:08x}  ", entry.totals.crc))?;
        } else {
            print_entry(context, &format!("{size:9}  "), entry, "%F %R", "   ")?;
        }
    }
    context.stdout.write(if has_frame { bottom.as_bytes() } else { b"" })?;
    Ok(if entries.is_empty() { NO_MATCH } else { 0 })
}

pub fn zipinfo(context: &mut Context) -> Result<Status> {
    zipinfo_with(context, context.args)
}

pub fn zipinfo_with(context: &mut Context, words: &[Vec<u8>]) -> Result<Status> {
    let words = spread_lists(words, &["-x"]);
    let args = context.parse_from(&USAGE, &words)?;
    for_each_archive(context, &args, |context, archive| report(context, &args, archive))
}

fn report(context: &mut Context, args: &Args, archive: &[u8]) -> Result<Status> {
    let form = args.last_of(&["-1", "-2", "-s", "-m", "-l"]);
    let has_patterns = args.operands.len() > 1 || args.has("-x");
    let has_entries = form.is_some() || has_patterns || !(args.has("-h") || args.has("-t"));
    let is_framed = has_entries && !has_patterns && form != Some("-2");
    let shows = |option| form != Some("-1") && (is_framed || args.has(option));
    let opened = Opened::new(context, args, archive, shows("-h"))?;
    if shows("-h") {
        let archive = &opened.archive;
        writeln!(
            context.stdout,
            "Zip file size: {} bytes, number of entries: {}",
            archive.size,
            archive.entries.len()
        )?;
    }
    if opened.archive.entries.is_empty() {
        return context.stdout.write_line(b"Empty zipfile.").and(Ok(1));
    }
    for entry in opened.picked.iter().filter(|_| has_entries) {
        match form {
            Some("-1" | "-2") => context.stdout.write_line(&entry.name)?,
            _ => describe(context, entry, form, args)?,
        }
    }
    if shows("-t") {
        let ((size, packed), files) = (sums(&opened.picked), count_of_files(&opened.picked));
        let percent = saving(size, packed) as f64 / 10.0;
        writeln!(context.stdout, "{files}, {size} bytes uncompressed, {packed} bytes compressed:  {percent:.1}%")?;
    }
    let (cautions, status) = opened.cautions();
    context.write_stderr(cautions.as_bytes());
    Ok(status)
}

fn describe(context: &mut Context, entry: &Entry, form: Option<&str>, args: &Args) -> Result<()> {
    let (size, packed) = (entry.totals.size, entry.totals.packed_size);
    let system = match entry.maker_system {
        entry::UNIX => "unx",
        0 => "fat",
        _ => "???",
    };
    let content = if entry.is_text { 't' } else { 'b' };
    let content = if entry.flags & IS_ENCRYPTED == 0 { content } else { content.to_ascii_uppercase() };
    let extras =
        ['-', 'x', 'l', 'X'][usize::from(!entry.extra.is_empty()) + 2 * usize::from(entry.flags & HAS_DESCRIPTOR != 0)];
    let compression = match form {
        Some("-m") => format!("{:3}%", percent_saved(size, packed)),
        Some("-l") => format!(" {packed:8}"),
        _ => String::new(),
    };
    let method = match entry.method {
        STORED => "stor".into(),
        DEFLATED => format!("def{}", effort(entry)),
        other => format!("u{other:03}"),
    };
    let version = format!("{:2}.{}", entry.maker_version / 10, entry.maker_version % 10);
    let before =
        format!("{:10} {version} {system} {size:8} {content}{extras}{compression} {method} ", permissions(entry));
    print_entry(context, &before, entry, if args.has("-T") { "%Y%m%d.%H%M%S" } else { "%y-%b-%d %R" }, " ")
}

fn permissions(entry: &Entry) -> String {
    let Some(bits) = entry.mode() else { return if entry.is_dir() { "drwx---" } else { "-rw----" }.into() };
    let kind = match bits & entry::KIND_BITS {
        entry::FILE => '-',
        entry::DIRECTORY => 'd',
        entry::SYMLINK => 'l',
        _ => '?',
    };
    format!("{kind}{}", mode::render(bits & 0o7777))
}
