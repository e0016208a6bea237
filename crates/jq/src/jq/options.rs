//! jq's command line. It is not GNU's: some options take two values, and `-1` is a filter. So the table only gives the
//! help.

use std::fmt::Display;

use bstr::ByteSlice;
use tenantbox_command::{Bytes, Context, Error, OpenOptions, Result, Usage};

use crate::compile::DEFAULT_SEARCH_LIST;
use crate::json::{self, Indent, Palette, Style};
use crate::value::{Object, Text, Value};

const VERSION: &str = "jq-1.8.2";

const OPTIONS: &[(&str, &str)] = &[
    ("-n, --null-input", "run once on null, and leave the input to input and inputs"),
    ("-R, --raw-input", "read each line as a string"),
    ("-s, --slurp", "read all the input as one array, or with -R as one string"),
    ("-c, --compact-output", "write each value on one line"),
    ("-r, --raw-output", "write strings without quotes"),
    ("-j, --join-output", "like -r, with nothing after each value"),
    ("--raw-output0", "like -r, with NUL after each value"),
    ("-a, --ascii-output", "escape all that is not ASCII"),
    ("-S, --sort-keys", "write the keys of objects in order"),
    ("-C, --color-output", "write in colour"),
    ("-M, --monochrome-output", "never write in colour"),
    ("--tab", "indent with tabs"),
    ("--indent N", "indent with N spaces, up to 7"),
    ("--unbuffered", "flush after each value"),
    ("--stream", "read the input as [path, leaf] events"),
    ("--stream-errors", "like --stream, with a parse error as one more event"),
    ("--seq", "read and write values that follow a record separator"),
    ("-f, --from-file", "take FILTER as the name of a file that holds it"),
    ("-L, --library-path DIRECTORY", "look for modules there"),
    ("--arg NAME TEXT", "set $NAME to a string"),
    ("--argjson NAME JSON", "set $NAME to a value"),
    ("--slurpfile NAME FILE", "set $NAME to an array of the values in FILE"),
    ("--rawfile NAME FILE", "set $NAME to the text of FILE"),
    ("--args", "add later operands to $ARGS.positional, as strings"),
    ("--jsonargs", "add later operands to $ARGS.positional, as values"),
    ("-e, --exit-status", "exit 1 if the last value is false or null, and 4 if there is none"),
    ("-b, --binary", "do nothing, as on all systems but Windows"),
];
const USAGE: Usage =
    Usage::new("[OPTION]... FILTER [FILE]...", "Apply a filter to each JSON value of the input.", OPTIONS);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum InputFormat {
    #[default]
    Json,
    Lines,
    Events {
        reports_errors: bool,
    },
}

#[derive(Clone, Copy, Default)]
enum Operands {
    #[default]
    Files,
    Strings,
    Values,
}

#[derive(Default)]
pub struct Options<'a> {
    pub filter: Option<&'a [u8]>,
    pub is_filter_in_file: bool,
    pub search_list: Vec<Text>,
    pub named: Object,
    pub positional: Vec<Value>,
    pub files: Vec<&'a [u8]>,
    pub input_format: InputFormat,
    pub is_null_input: bool,
    pub is_slurping: bool,
    pub is_sequence: bool,
    pub style: Style,
    pub is_raw_output: bool,
    pub terminator: &'static [u8],
    pub is_unbuffered: bool,
    pub sets_exit_status: bool,
    wants_color: bool,
    forbids_color: bool,
    operands: Operands,
}

type Words<'a, 'b> = &'b mut dyn Iterator<Item = &'a [u8]>;

impl<'a> Options<'a> {
    pub fn parse(context: &mut Context<'a>) -> Result<Self> {
        let style = Style { indent: Indent::Spaces(2), ..Style::default() };
        let mut options = Self { style, terminator: b"\n", ..Self::default() };
        let mut words = context.args.iter().map(Vec::as_slice);
        while let Some(word) = words.next() {
            match word {
                b"--" => break,
                [b'-', b'-', ..] => options.apply(context, &word.to_str_lossy(), &mut words)?,
                [b'-', letters @ ..] if letters.first().is_some_and(u8::is_ascii_alphabetic) => {
                    options.apply_letters(context, letters, &mut words)?;
                }
                _ => options.add_operand(context, word)?,
            }
        }
        words.try_for_each(|word| options.add_operand(context, word))?;
        if options.search_list.is_empty() {
            options.search_list.extend(DEFAULT_SEARCH_LIST.map(Text::from));
        }
        if options.wants_color && !options.forbids_color {
            options.style.palette = Palette::new(context.env.get("JQ_COLORS").unwrap_or_default()).or_else(|| {
                context.write_stderr(b"Failed to set $JQ_COLORS\n");
                Palette::new(b"")
            });
        }
        Ok(options)
    }

    fn add_operand(&mut self, context: &Context, word: &'a [u8]) -> Result<()> {
        match self.operands {
            _ if self.filter.is_none() => self.filter = Some(word),
            Operands::Files => self.files.push(word),
            Operands::Strings => self.positional.push(Text::lossy(word).into()),
            Operands::Values => self.positional.push(parse_value(context, word, "--jsonargs")?),
        }
        Ok(())
    }

    fn apply_letters(&mut self, context: &mut Context, mut letters: &'a [u8], words: Words<'a, '_>) -> Result<()> {
        while let [letter, rest @ ..] = letters {
            if *letter == b'L' && !rest.is_empty() {
                return self.apply(context, "-L", &mut std::iter::once(rest));
            }
            self.apply(context, &[b'-', *letter].to_str_lossy(), words)?;
            letters = rest;
        }
        Ok(())
    }

    fn apply(&mut self, context: &mut Context, option: &str, words: Words<'a, '_>) -> Result<()> {
        match option {
            "-n" | "--null-input" => self.is_null_input = true,
            "-R" | "--raw-input" => self.input_format = InputFormat::Lines,
            "--stream" | "--stream-errors" => {
                self.input_format = InputFormat::Events { reports_errors: option != "--stream" }
            }
            "-s" | "--slurp" => self.is_slurping = true,
            "--seq" => self.is_sequence = true,
            "-c" | "--compact-output" => self.style.indent = Indent::None,
            "--tab" => self.style.indent = Indent::Tab,
            "--indent" => self.style.indent = parse_indent(words.next())?,
            "-r" | "--raw-output" => self.is_raw_output = true,
            "-j" | "--join-output" => (self.is_raw_output, self.terminator) = (true, self.terminator.trim_ascii()),
            "--raw-output0" => (self.is_raw_output, self.terminator) = (true, b"\0"),
            "-a" | "--ascii-output" => self.style.is_ascii = true,
            "-S" | "--sort-keys" => self.style.sorts_keys = true,
            "-C" | "--color-output" => self.wants_color = true,
            "-M" | "--monochrome-output" => self.forbids_color = true,
            "--unbuffered" => self.is_unbuffered = true,
            "-e" | "--exit-status" => self.sets_exit_status = true,
            "-f" | "--from-file" => self.is_filter_in_file = true,
            "-L" | "--library-path" => {
                let missing = || misuse("-L takes a parameter: (e.g. -L /search/path or -L/search/path)");
                self.search_list.push(Text::lossy(words.next().ok_or_else(missing)?));
            }
            "--arg" | "--argjson" | "--slurpfile" | "--rawfile" => {
                define_variable(context, option, words, &mut self.named)?
            }
            "--args" => self.operands = Operands::Strings,
            "--jsonargs" => self.operands = Operands::Values,
            "-b" | "--binary" => {}
            "-h" | "--help" => return answer(context, &USAGE.help("jq")),
            "-V" | "--version" => return answer(context, &format!("{VERSION}\n")),
            _ => return Err(misuse(format_args!("Unknown option {option}"))),
        }
        Ok(())
    }
}

fn misuse(message: impl Display) -> Error {
    Error::failed(format_args!(
        "{message}\nUse jq --help for help with command-line options,\n\
         or see the jq manpage, or online docs at https://jqlang.org"
    ))
}

fn answer(context: &mut Context, text: &str) -> Result<()> {
    context.stdout.write(text.as_bytes())?;
    Err(Error::Exit(0))
}

fn parse_indent(word: Option<&[u8]>) -> Result<Indent> {
    match word.ok_or_else(|| misuse("--indent takes one parameter"))?.to_str_lossy().parse::<i8>() {
        Ok(-1) => Ok(Indent::Tab),
        Ok(count @ 0..=7) => Ok(Indent::Spaces(count.unsigned_abs().into())),
        _ => Err(misuse("--indent takes a number between -1 and 7")),
    }
}

fn parse_value(context: &Context, text: &[u8], option: &str) -> Result<Value> {
    json::parse(context.budget, text).or_else(|exception| {
        exception.caught()?;
        Err(misuse(format_args!("invalid JSON text passed to {option}")))
    })
}

/// The first definition of a name stands.
pub fn define_variable(context: &Context, option: &str, words: Words, named: &mut Object) -> Result<()> {
    let (name, word) = words.next().zip(words.next()).ok_or_else(|| {
        let example = match option {
            "--arg" => "value",
            "--argjson" => "text",
            _ => "filename",
        };
        misuse(format_args!("{option} takes two parameters (e.g. {option} varname {example})"))
    })?;
    let name = Text::lossy(name);
    let bad_file = |error| match error {
        Error::Failed(cause) => Error::failed(format_args!("Bad JSON in {option} {name} {}: {cause}", word.as_bstr())),
        other => other,
    };
    let value = match option {
        _ if named.get(&name).is_some() => return Ok(()),
        "--arg" => Text::lossy(word).into(),
        "--argjson" => parse_value(context, word, option)?,
        "--rawfile" => read_text(context, word).map_err(bad_file)?.into(),
        _ => read(context, word).and_then(|text| Ok(json::parse_all(context.budget, text)?)).map_err(bad_file)?.into(),
    };
    named.insert(name, value);
    Ok(())
}

fn read(context: &Context, file: &[u8]) -> Result<Bytes> {
    let content =
        context.open_reader(file, OpenOptions::READ).map_err(Error::from).and_then(|mut reader| reader.read_to_end());
    content.map_err(|error| error.about(format_args!("Could not open {}", file.as_bstr())))
}

pub fn read_text(context: &Context, file: &[u8]) -> Result<Text> {
    Ok(Text::decode(&read(context, file)?, context.budget)?)
}
