//! The command line. Its options are whole words after one dash or two.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Usage};

use super::printer::Style;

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
    pub style: Style,
    pub init_file: Option<&'a [u8]>,
    pub first_commands: Vec<&'a [u8]>,
    /// If there are any, standard input is not read.
    pub commands: Vec<&'a [u8]>,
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
                "cmd" => options.first_commands.push(value()?),
                "echo" => options.echoes = true,
                "header" | "headers" => options.style.headers = Some(true),
                "noheader" | "noheaders" => options.style.headers = Some(false),
                "init" => options.init_file = Some(value()?),
                "newline" => options.style.row_separator = value()?.into(),
                "nullvalue" => options.style.null_text = value()?.into(),
                "readonly" => options.is_read_only = true,
                "separator" => options.style.column_separator = value()?.into(),
                "help" => return answer(context, &USAGE.help("sqlite3")),
                "version" => return answer(context, &format!("{}\n", rusqlite::version())),
                mode if options.choose_mode(mode) => {}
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

    /// Unlike `.mode`, `-csv` keeps the end of a row as it is, and `-list` both separators.
    fn choose_mode(&mut self, name: &str) -> bool {
        let before = self.style.clone();
        let is_known = self.style.set_mode(name);
        if matches!(name, "csv" | "list") {
            self.style.row_separator = before.row_separator;
        }
        if name == "list" {
            self.style.column_separator = before.column_separator;
        }
        is_known
    }
}

fn answer<T>(context: &mut Context, text: &str) -> Result<T> {
    context.stdout.write(text.as_bytes())?;
    Err(Error::Exit(0))
}
