//! The dot-commands: their table, and those that only change a setting.

use bstr::ByteSlice;
use tenantbox_command::{Error, OpenOptions};

use super::columns::Frame;
use super::database::Database;
use super::failure::{Failure, Result};
use super::printer::Mode;
use super::shell::{Redirection, Shell, cannot_open};
use super::{dump, import, schema};

/// The synopsis, the meaning, the fewest and most arguments, and what runs it.
type DotCommand = (&'static str, &'static str, (usize, usize), fn(&mut Shell, &[&str]) -> Result<()>);

const COMMANDS: &[DotCommand] = &[
    ("backup FILE", "write the database to FILE", (1, 1), save),
    ("bail on|off", "stop at the first error", (1, 1), |shell, args| boolean(args[0]).map(|on| shell.bails = on)),
    ("changes on|off", "show how many rows SQL changed", (1, 1), |shell, args| {
        boolean(args[0]).map(|on| shell.shows_changes = on)
    }),
    ("databases", "list the databases", (0, 0), schema::databases),
    ("dump ?PATTERN?...", "print the database as SQL", (0, usize::MAX), dump::dump),
    ("echo on|off", "print each command before running it", (1, 1), |shell, args| {
        boolean(args[0]).map(|on| shell.echoes = on)
    }),
    ("exit ?STATUS?", "end the shell", (0, 1), exit),
    ("headers on|off", "print the names of the columns", (1, 1), |shell, args| {
        boolean(args[0]).map(|on| shell.style.headers = Some(on))
    }),
    ("help", "show this list", (0, 1), help),
    ("import ?--csv? ?--skip N? FILE TABLE", "add the rows of FILE to TABLE", (2, 8), import::import),
    ("indexes ?TABLE?", "list the indexes", (0, 1), schema::indexes),
    ("indices ?TABLE?", "list the indexes", (0, 1), schema::indexes),
    ("mode MODE ?TABLE? ?--wrap N?", "choose the output mode", (1, 3), mode),
    ("nullvalue TEXT", "print NULL as TEXT", (1, 1), null_value),
    ("output ?FILE?", "write to FILE, or to standard output again", (0, 1), |shell, args| {
        redirect(shell, args, usize::MAX)
    }),
    ("once FILE", "write the next command's output to FILE", (1, 1), |shell, args| redirect(shell, args, 2)),
    ("open ?--readonly? ?FILE?", "close the database and open FILE", (0, 2), open),
    ("print ?TEXT?...", "print TEXT", (0, usize::MAX), |shell, args| {
        Ok(shell.out().write_line(args.join(" ").as_bytes())?)
    }),
    ("quit", "end the shell", (0, 0), exit),
    ("read FILE", "run the commands in FILE", (1, 1), |shell, args| shell.run_file(args[0].as_bytes())),
    ("schema ?PATTERN?", "show the CREATE statements", (0, 1), schema::schema),
    ("save FILE", "write the database to FILE", (1, 1), save),
    ("separator COL ?ROW?", "set the separators", (1, 2), separator),
    ("tables ?PATTERN?", "list the tables and views", (0, 1), schema::tables),
    ("timeout MS", "how long to wait for a lock, which never happens", (1, 1), |_, _| Ok(())),
    ("width ?WIDTH?...", "set the columns' widths; negative aligns right", (0, usize::MAX), width),
];

impl Shell<'_, '_> {
    /// A name may be cut short.
    pub fn run_dot_command(&mut self, line: &[u8]) -> Result<()> {
        let words = split_words(line).map_err(|_| Failure::error("the command is not valid UTF-8"))?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let Some((name, args)) = words.split_first() else { return Ok(()) };
        let Some(&(synopsis, _, (fewest, most), handler)) =
            COMMANDS.iter().find(|(synopsis, ..)| synopsis.starts_with(name))
        else {
            return Err(Failure::error(format_args!(
                "unknown command or invalid arguments:  \"{name}\". Enter \".help\" for help"
            )));
        };
        if (fewest..=most).contains(&args.len()) {
            handler(self, args)
        } else {
            Err(Failure::Message(format!("Usage: .{synopsis}")))
        }
    }
}

/// Backslash escapes work in all but single quotes.
fn split_words(mut line: &[u8]) -> std::result::Result<Vec<String>, std::string::FromUtf8Error> {
    let mut words = Vec::new();
    while let [first, ..] = line.trim_ascii_start() {
        let quote = b"'\"".contains(first).then_some(*first);
        let mut bytes = line.trim_ascii_start()[usize::from(quote.is_some())..].iter();
        let mut word = Vec::new();
        while let Some(&byte) =
            bytes.next().filter(|&&byte| quote.map_or(!byte.is_ascii_whitespace(), |quote| byte != quote))
        {
            word.push(if byte == b'\\' && quote != Some(b'\'') { unescape(&mut bytes) } else { byte });
        }
        line = bytes.as_slice();
        words.push(String::from_utf8(word)?);
    }
    Ok(words)
}

fn unescape(bytes: &mut std::slice::Iter<u8>) -> u8 {
    let octal = bytes.clone().take(3).take_while(|byte| (b'0'..b'8').contains(byte)).count();
    if octal > 0 {
        return bytes.take(octal).fold(0, |value, digit| value << 3 | (digit - b'0'));
    }
    let letter = bytes.next().copied().unwrap_or(b'\\');
    b"abtnvfr".find_byte(letter).map_or(letter, |index| 7 + index as u8)
}

fn boolean(word: &str) -> Result<bool> {
    // A stray semicolon is a common slip, and its meaning is plain.
    match word.trim_end_matches(';').to_ascii_lowercase().as_str() {
        "on" | "yes" | "true" | "1" => Ok(true),
        "off" | "no" | "false" | "0" => Ok(false),
        _ => Err(Failure::Message(format!("ERROR: Not a boolean value: \"{word}\"."))),
    }
}

pub fn number<T: std::str::FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| Failure::error(format_args!("not a usable number: \"{word}\"")))
}

fn help(shell: &mut Shell, _: &[&str]) -> Result<()> {
    Ok(COMMANDS.iter().try_for_each(|(synopsis, meaning, ..)| writeln!(shell.out(), ".{synopsis:<38} {meaning}"))?)
}

fn exit(_: &mut Shell, args: &[&str]) -> Result<()> {
    Err(Error::Exit(args.first().map_or(Ok(0), |status| number::<i32>(status))? as u8).into())
}

fn mode(shell: &mut Shell, args: &[&str]) -> Result<()> {
    const MODES: [&str; 13] = [
        "lines", "columns", "list", "html", "csv", "tabs", "table", "insert", "quote", "ascii", "markdown", "box",
        "json",
    ];
    let style = &mut shell.style;
    let name = MODES.into_iter().find(|name| name.starts_with(args[0]));
    if !name.is_some_and(|name| style.set_mode(name)) {
        return Err(Failure::error(
            "mode should be one of: ascii box column csv html insert json line list markdown quote table tabs",
        ));
    }
    if style.mode == Mode::Columns(Frame::Plain) {
        style.headers.get_or_insert(true);
    }
    style.wrap = 60;
    match (&mut style.mode, &args[1..]) {
        (_, []) => {}
        (Mode::Insert(table), [name]) => *table = (*name).into(),
        (_, ["--wrap" | "-wrap", width]) => style.wrap = number(width)?,
        (_, [extra, ..]) => return Err(Failure::Message(format!("extra argument: \"{extra}\""))),
    }
    Ok(())
}

fn null_value(shell: &mut Shell, args: &[&str]) -> Result<()> {
    shell.style.null_text = args[0].into();
    Ok(())
}

fn separator(shell: &mut Shell, args: &[&str]) -> Result<()> {
    for (separator, &text) in [&mut shell.style.column_separator, &mut shell.style.row_separator].into_iter().zip(args)
    {
        *separator = text.into();
    }
    Ok(())
}

fn width(shell: &mut Shell, args: &[&str]) -> Result<()> {
    shell.style.widths = args.iter().map(|width| number(width)).collect::<Result<_>>()?;
    Ok(())
}

/// Refuses what the usual shell would take for a pipe or an option, rather than make a file of that name.
fn file_name(word: &str) -> Result<&[u8]> {
    if word.starts_with(['|', '-']) {
        Err(Failure::error(format_args!("not supported: \"{word}\"")))
    } else {
        Ok(word.as_bytes())
    }
}

fn redirect(shell: &mut Shell, args: &[&str], commands_left: usize) -> Result<()> {
    shell.end_redirection()?;
    shell.context.stdout.flush()?;
    let path = match args.first() {
        None | Some(&"stdout") => return Ok(()),
        Some(&"stderr") => b"/dev/stderr",
        Some(&"off") => &b"/dev/null"[..],
        Some(path) => file_name(path)?,
    };
    let file = shell.context.open_writer(path, OpenOptions::WRITE).map_err(|_| cannot_open(path))?;
    shell.redirection = Some(Redirection { file, commands_left });
    Ok(())
}

fn open(shell: &mut Shell, args: &[&str]) -> Result<()> {
    let (is_read_only, path) = match args {
        [] => (false, ""),
        ["--readonly" | "-readonly", path] => (true, *path),
        [path, ..] => (false, *path),
    };
    let path = file_name(path)?;
    // The old one is closed first, since the new one may be the same file.
    std::mem::replace(&mut shell.database, Database::open(shell.context, b"", false)?).close()?;
    shell.database = Database::open(shell.context, path, is_read_only)?;
    Ok(())
}

fn save(shell: &mut Shell, args: &[&str]) -> Result<()> {
    let path = file_name(args[0])?;
    let stream = shell.context.process.open(path, OpenOptions { truncate: false, mode: 0o644, ..OpenOptions::WRITE });
    let file = stream.as_ref().ok().and_then(|stream| stream.file()).ok_or_else(|| cannot_open(path))?;
    shell.database.write_to(file, false)
}
