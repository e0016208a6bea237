use std::borrow::Cow;

use tenantbox_command::{Reader, Status};

use super::{Args, read};
use crate::exec::Text;
use crate::flow::Flow;
use crate::name::{Name, known};
use crate::quoting;
use crate::shell::Shell;
use crate::text::decimal;
use crate::variables::{Key, Place, Where};

pub(super) const SYNOPSIS: &str =
    "[-d delim] [-n count] [-O origin] [-s count] [-t] [-u fd] [-C callback] [-c quantum] [array]";

pub(super) fn mapfile(shell: &mut Shell, args: Args) -> Flow<Status> {
    let options = shell.parse_options(args, "d:n:O:s:tu:C:c:")?;
    let input = read::input(shell, &options)?;
    let most = read::count(shell, &options, b'n', "line count")?.filter(|&most| most > 0).unwrap_or(usize::MAX);
    let skipped = read::count(shell, &options, b's', "line count")?.unwrap_or(0);
    let origin = read::count(shell, &options, b'O', "array origin")?;
    let quantum = read::count(shell, &options, b'c', "callback quantum")?.unwrap_or(5000);
    let delimiter = read::delimiter(&options);

    let name = match options.operands.first() {
        Some(text) => Name::parse(text).ok_or_else(|| shell.invalid_identifier(text))?,
        None => known::MAPFILE.clone(),
    };
    let name = shell.resolve_name(&name)?;
    if shell.is_associative(&name, Where::Visible) {
        return Err(shell.fail(format_args!("{name}: not an indexed array")));
    }
    shell.store_array(&name, Where::Visible, Vec::new(), origin.is_some())?;

    let mut reader = Reader::new(input, &shell.budget);
    for number in 0..skipped.saturating_add(most) {
        let Some(mut line) = reader.line(delimiter).map_err(|error| shell.unwind_for(error))? else { break };
        let Some(count) = number.checked_sub(skipped) else { continue };
        if options.has(b't') {
            line = line.strip_suffix(&[delimiter]).unwrap_or(line);
        }
        let line = line[..memchr::memchr(0, line).unwrap_or(line.len())].to_vec();
        let index = (origin.unwrap_or(0) as i64).saturating_add(count as i64);
        if let Some(callback) = options.value(b'C').filter(|_| (count + 1).is_multiple_of(quantum)) {
            shell.run_text(
                &bstr::join(" ", [callback, &decimal(index), &quoting::single(&line, &shell.budget)?]),
                Text::Eval,
            )?;
        }
        shell.store(
            &Place { name: Cow::Borrowed(&name), key: Some(Key::Index(index)), scope: Where::Visible },
            line,
            false,
        )?;
    }
    reader.give_back();
    Ok(0)
}
