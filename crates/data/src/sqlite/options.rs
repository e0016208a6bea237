//! The command line. Its options are whole words after one dash or two.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Usage};

use super::printer::{Mode, Style};

const USAGE: Usage = Usage::new(
    "[OPTION]... [DATABASE [SQL]...]",
    "Run SQL and dot-commands (see .help), from the arguments or else from standard input.\n\
     An option may have one dash or two.",
    &[
        ("--ascii, --box, --column, --csv, --html", "choose the output mode"),
        ("--json, --line, --list, --markdown", "choose the output mode"),
        ("--quote, --table, --tabs", "choose the output mode"),
        ("--bail", "stop at the first error"),
        ("--batch", "do not prompt, which it never does"),
        ("--cmd COMMAND", "run COMMAND first"),
        ("--echo", "print each command before running it"),
        ("--header, --noheader", "print the names of the columns, or do not"),
        ("--init FILE", "run FILE first"),
        ("--newline SEPARATOR", "end rows with SEPARATOR"),
        ("--nullvalue TEXT", "print NULL as TEXT"),
        ("--readonly", "do not change the database"),
        ("--separator SEPARATOR", "put SEPARATOR between columns"),
    ],
);

#[derive(Default)]
pub struct Options<'a> {
    pub path: &'a [u8],
    pub is_read_only: bool,
    pub bails: bool,
    pub echoes: bool,
    pub init_file: Option<&'a [u8]>,
    pub steps: Vec<Step<'a>>,
    /// If there are any, standard input is not read.
    pub commands: Vec<&'a [u8]>,
}

/// The options that take effect in the order given, since a command can change the style too.
pub enum Step<'a> {
    Run(&'a [u8]),
    Set(Setting<'a>),
}

pub enum Setting<'a> {
    Mode(String),
    Headers(bool),
    ColumnSeparator(&'a [u8]),
    RowSeparator(&'a [u8]),
    NullText(&'a [u8]),
}

impl Setting<'_> {
    pub fn apply(&self, style: &mut Style) {
        match *self {
            // Unlike `.mode`, these two leave the end of a row as it is.
            Self::Mode(ref name) if name == "list" => style.mode = Mode::List,
            Self::Mode(ref name) if name == "csv" => (style.mode, style.column_separator) = (Mode::Csv, ",".into()),
            Self::Mode(ref name) => _ = style.set_mode(name),
            Self::Headers(are_shown) => style.headers = Some(are_shown),
            Self::ColumnSeparator(text) => style.column_separator = text.into(),
            Self::RowSeparator(text) => style.row_separator = text.into(),
            Self::NullText(text) => style.null_text = text.into(),
        }
    }
}

impl<'a> Options<'a> {
    pub fn parse(context: &mut Context<'a>) -> Result<Self> {
        let mut options = Self::default();
        let mut words = context.args.iter().map(Vec::as_slice);
        while let Some(word) = words.next() {
            let Some(name) = word.strip_prefix(b"--").or(word.strip_prefix(b"-")) else {
                options.commands.push(word);
                continue;
            };
            let mut value = || {
                words.next().ok_or_else(|| Error::failed(format_args!("Error: missing argument to {}", word.as_bstr())))
            };
            match &*name.to_str_lossy() {
                "" => options.commands.extend(&mut words),
                "bail" => options.bails = true,
                "batch" => {}
                "cmd" => options.steps.push(Step::Run(value()?)),
                "echo" => options.echoes = true,
                "header" | "headers" => options.set(Setting::Headers(true)),
                "noheader" | "noheaders" => options.set(Setting::Headers(false)),
                "init" => options.init_file = Some(value()?),
                "newline" => options.set(Setting::RowSeparator(value()?)),
                "nullvalue" => options.set(Setting::NullText(value()?)),
                "readonly" => options.is_read_only = true,
                "separator" => options.set(Setting::ColumnSeparator(value()?)),
                "help" => return answer(context, &USAGE.help("sqlite3")),
                "version" => return answer(context, &format!("{}\n", rusqlite::version())),
                mode if Style::default().set_mode(mode) => options.set(Setting::Mode(mode.into())),
                _ => {
                    return Err(Error::failed(format_args!(
                        "Error: unknown option: {}\nUse -help for a list of options.",
                        word.as_bstr()
                    )));
                }
            }
        }
        if !options.commands.is_empty() {
            options.path = options.commands.remove(0);
        }
        Ok(options)
    }

    fn set(&mut self, setting: Setting<'a>) {
        self.steps.push(Step::Set(setting));
    }
}

fn answer<T>(context: &mut Context, text: &str) -> Result<T> {
    context.stdout.write(text.as_bytes())?;
    Err(Error::Exit(0))
}
