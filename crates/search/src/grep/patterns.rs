use bstr::ByteSlice;
use tenantbox_command::{Args, Bytes, Context, Error, Result};
use tenantbox_pattern::{Extent, Regex, RegexOptions, Syntax};

use crate::matches::{list, pattern_lines};

/// What `-e`, `-f` or the first operand gave: whole lines of patterns.
pub(super) struct Patterns<'a>(Vec<Source<'a>>);

struct Source<'a> {
    lines: Bytes,
    file: Option<&'a [u8]>,
}

impl<'a> Patterns<'a> {
    /// Takes the first operand if no option gives patterns. `None` if there is none either.
    pub(super) fn take(context: &Context, args: &mut Args<'a>) -> Result<Option<Self>> {
        let given = |patterns: &[u8]| Source { lines: [patterns, b"\n"].concat().into(), file: None };
        let mut sources = Vec::new();
        for option in args.options() {
            match option {
                ("-e", Some(patterns)) => sources.push(given(patterns)),
                ("-f", Some(file)) => {
                    let lines = context.read_input(file).map_err(|error| error.about(file.as_bstr()))?;
                    sources.push(Source { lines, file: Some(file) });
                }
                _ => {}
            }
        }
        if sources.is_empty() && !args.operands.is_empty() {
            sources.push(given(args.operands.remove(0)));
        }
        Ok((!sources.is_empty()).then_some(Self(sources)))
    }

    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.0.iter().flat_map(|source| pattern_lines(&source.lines))
    }

    /// Whether it is plain, with no input read, that no line would be selected.
    pub(super) fn select_nothing(&self, args: &Args) -> bool {
        if args.has("-v") {
            self.iter().next().is_some() && self.iter().all(<[u8]>::is_empty) && args.last_of(&["-w", "-x"]).is_none()
        } else {
            self.iter().next().is_none()
        }
    }

    pub(super) fn compile(&self, context: &mut Context, args: &Args, syntax: Syntax) -> Result<Regex> {
        let patterns = list(self.iter(), context.budget)?;
        if syntax == Syntax::Perl && patterns.iter().any(|pattern| *pattern != patterns[0]) {
            return Err(Error::failed("the -P option only supports a single pattern"));
        }
        let options = RegexOptions {
            syntax,
            ignore_case: args.last_of(&["-i", "--no-ignore-case"]) == Some("-i"),
            utf8: context.env.is_utf8(),
            extent: match (args.has("-x"), args.has("-w")) {
                (true, _) => Extent::Whole,
                (_, true) => Extent::Words,
                _ => Extent::Anywhere,
            },
            ..RegexOptions::default()
        };
        let regex = match Regex::any_of(&patterns, options, context.budget) {
            Ok(regex) => regex,
            Err(error) if self.report_each_error(context, options)? => return Err(Error::failed(error)),
            Err(_) => return Err(Error::Exit(2)),
        };
        if regex.has_bare_class_name() {
            return Err(Error::failed("character class syntax is [[:space:]], not [:space:]"));
        }
        regex.warnings().iter().for_each(|warning| context.warn(format_args!("warning: {warning}")));
        Ok(regex)
    }

    /// Says whether each pattern is sound on its own.
    fn report_each_error(&self, context: &mut Context, options: RegexOptions) -> Result<bool> {
        let mut are_sound = true;
        for source in &self.0 {
            for (pattern, number) in pattern_lines(&source.lines).zip(1..) {
                context.budget.poll()?;
                let Err(error) = Regex::new(pattern, options) else { continue };
                let place = source.file.map(|file| format!("{}:{number}: ", file.as_bstr()));
                context.warn(format_args!("{}{error}", place.unwrap_or_default()));
                are_sound = false;
            }
        }
        Ok(are_sound)
    }
}
