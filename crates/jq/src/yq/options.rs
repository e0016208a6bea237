//! yq's command line.

use bstr::ByteSlice;
use tenantbox_command::{Args, Context, Error, Result, Usage};

use super::formats::{Encoding, Format};
use crate::compile::Language;
use crate::jq::{define_variable, read_text};
use crate::value::{Object, Text};

const VERSION: &str = "yq (https://github.com/mikefarah/yq/) version v4.53.2";
const MOST_INDENT: usize = 64;

const USAGE: Usage = Usage::new(
    "[eval | eval-all] [OPTION]... [EXPRESSION] [FILE]...",
    "Apply an expression to each YAML document, or with eval-all to all of them at once.",
    &[
        ("-i, --inplace, --in-place", "write the output to the first file"),
        ("-n, --null-input", "run once on null"),
        ("-p, --input-format=FORMAT", "yaml, json, csv or tsv; by default, as the first file's name ends"),
        ("-o, --output-format=FORMAT", "yaml, json, csv, tsv, props or shell"),
        ("-j, --tojson", "the same as -o=json"),
        ("-I, --indent=N", "indent by N spaces; JSON goes on one line with 0"),
        ("-P, --prettyPrint", "write YAML without needless quotes and brackets"),
        ("-r, --unwrapScalar[=BOOLEAN], --raw-output[=BOOLEAN]", "write scalars bare, as is usual for YAML"),
        ("-N, --no-doc", "write no --- between documents"),
        ("-0, --nul-output", "end each output with NUL"),
        ("-e, --exit-status", "fail unless some output is neither null nor false"),
        ("-f, --front-matter=ACTION", "read only the YAML at the top of a file; extract it, or process it in its text"),
        ("-s, --split-exp=EXPRESSION", "write each output to the file that EXPRESSION names; $index counts them"),
        ("--expression=EXPRESSION", "give the expression, so that all operands are files"),
        ("--from-file=FILE", "read the expression from FILE"),
        ("-M, --no-colors", "write no colours, as always"),
        ("-V", "show the version and exit"),
        ("-y, -Y, --yaml-output, --yaml-roundtrip", "take the expression as jq's, and write YAML"),
        ("-c, --compact-output", "take the expression as jq's, and write JSON on one line"),
        ("--arg NAME TEXT", "take the expression as jq's, and set $NAME to a string"),
        ("--argjson NAME JSON", "take the expression as jq's, and set $NAME to a value"),
    ],
);

#[derive(Clone, Copy, PartialEq)]
pub enum FrontMatter {
    Extract,
    Process,
}

pub struct Options {
    pub expression: Text,
    /// Gives the name of the file for each output.
    pub split_expression: Option<Text>,
    pub language: Language,
    pub variables: Object,
    pub files: Vec<Vec<u8>>,
    pub reads_all_documents: bool,
    pub is_null_input: bool,
    pub is_in_place: bool,
    pub front_matter: Option<FrontMatter>,
    pub input: Format,
    pub output: Encoding,
    pub omits_separators: bool,
    pub ends_with_nul: bool,
    pub sets_exit_status: bool,
}

impl Options {
    pub fn parse(context: &mut Context) -> Result<Self> {
        let mut variables = Object::default();
        let words = respell(context, &mut variables)?;
        let args = context.parse_from(&USAGE, &words)?;
        if args.has("-V") {
            writeln!(context.stdout, "{VERSION}")?;
            return Err(Error::Exit(0));
        }
        let (reads_all_documents, operands) = match &args.operands[..] {
            [b"ea" | b"eval-all", rest @ ..] => (true, rest),
            [b"e" | b"eval", rest @ ..] | rest => (false, rest),
        };
        let (expression, files) = take_expression(context, &args, operands)?;
        let (input, output) = formats(&args, files)?;
        if args.has("-i") && files.first().is_none_or(|file| file == b"-") {
            return Err(Error::failed(
                "write in place flag only applicable when giving an expression and at least one file",
            ));
        }
        if args.has("-n") && !files.is_empty() {
            return Err(Error::failed("cannot pass files in when using null-input flag"));
        }
        Ok(Self {
            expression,
            language: if args.has("-y") || args.has("-c") || !variables.is_empty() {
                Language::Jq
            } else {
                Language::Yq
            },
            split_expression: value(&args, "-s").map(Text::lossy),
            variables,
            files: files.iter().map(|file| file.to_vec()).collect(),
            reads_all_documents,
            is_null_input: args.has("-n"),
            is_in_place: args.has("-i"),
            front_matter: args
                .value("-f")
                .map(|action| if action == b"process" { FrontMatter::Process } else { FrontMatter::Extract }),
            input,
            output: encoding(&args, output)?,
            omits_separators: args.has("-N"),
            ends_with_nul: args.has("-0"),
            sets_exit_status: args.has("-e"),
        })
    }
}

/// Takes out the options that have two values, and turns Go's spellings into GNU's.
fn respell(context: &Context, variables: &mut Object) -> Result<Vec<Vec<u8>>> {
    let mut respelled = Vec::new();
    let mut words = context.args.iter().map(Vec::as_slice);
    while let Some(word) = words.next() {
        match word {
            b"--arg" | b"--argjson" => define_variable(context, &word.to_str_lossy(), &mut words, variables)?,
            b"--version" => respelled.push(b"-V".to_vec()),
            b"-h" => respelled.push(b"--help".to_vec()),
            [b'-', b'r', b'=', value @ ..] => respelled.push([b"--unwrapScalar=", value].concat()),
            _ => respelled.push(word.to_vec()),
        }
    }
    Ok(respelled)
}

/// A first operand that names a file is not an expression.
fn take_expression<'a, 'b>(context: &Context, args: &Args, operands: &'a [&'b [u8]]) -> Result<(Text, &'a [&'b [u8]])> {
    if let Some(file) = args.value("--from-file") {
        return Ok((read_text(context, file)?, operands));
    }
    let is_file = |word: &[u8]| word == b"-" || context.process.stat(word).is_ok_and(|metadata| !metadata.is_dir());
    Ok(match (args.value("--expression"), operands) {
        (None, [expression, files @ ..]) if !is_file(expression) => (Text::lossy(expression), files),
        (expression, files) => (Text::lossy(expression.unwrap_or(b".")), files),
    })
}

/// Go lets a short option's value follow an `=`.
fn value<'a>(args: &Args<'a>, option: &str) -> Option<&'a [u8]> {
    args.value(option).map(|value| value.strip_prefix(b"=").unwrap_or(value))
}

fn formats(args: &Args, files: &[&[u8]]) -> Result<(Format, Format)> {
    let named =
        |option| value(args, option).filter(|name| !matches!(*name, b"auto" | b"a")).map(Format::named).transpose();
    let given_input = named("-p")?;
    let input = given_input.map_or_else(|| files.first().map_or(Ok(Format::Yaml), |file| Format::of_file(file)), Ok)?;
    let output = match named("-o")? {
        Some(output) => output,
        None if args.has("-y") => Format::Yaml,
        None if args.has("-j") || args.has("-c") => Format::Json,
        None if given_input.is_some() => Format::Yaml,
        None => input,
    };
    Ok((input, output))
}

fn encoding(args: &Args, format: Format) -> Result<Encoding> {
    let indent = match value(args, "-I") {
        Some(text) => (text.to_str_lossy().parse().ok().filter(|indent| *indent <= MOST_INDENT)).ok_or_else(|| {
            Error::failed(format_args!("invalid argument \"{}\" for \"-I, --indent\" flag", text.as_bstr()))
        })?,
        None if args.has("-c") && format == Format::Json => 0,
        None => 2,
    };
    let unwraps_scalars = if args.has("-r") { args.value("-r") != Some(b"false") } else { format != Format::Json };
    Ok(Encoding { format, indent, is_pretty: args.has("-P"), unwraps_scalars })
}
