use tenantbox_command::{Context, Error, Result, Status, Usage};

use crate::report::{Explain, for_each};

const USAGE: Usage = Usage::new(
    "[OPTION] [FILE]...",
    "Check that the files exist. Whatever a call writes is stored before the call returns.",
    &[("-d, --data", "concerns only the content of the files"), ("-f, --file-system", "concerns their file systems")],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    if args.has("-d") && args.has("-f") {
        return Err(Error::failed("cannot specify both --data and --file-system"));
    } else if args.has("-d") && args.operands.is_empty() {
        return Err(Error::failed("--data needs at least one argument"));
    }
    for_each(context, &args.operands, |context, file| {
        context.files.stat(file).map(drop).explain("error opening", file)
    })?;
    Ok(0)
}
