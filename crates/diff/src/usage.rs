//! Complaints about the command line, which these three commands word in a way of their own.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status};

/// Runs a command whose pointer to `--help` starts with its name.
pub fn run(context: &mut Context, main: fn(&mut Context) -> Result<Status>) -> Result<Status> {
    match main(context) {
        Err(Error::Usage(message)) => {
            context.warn(message);
            Err(Error::failed(format_args!("Try '{} --help' for more information.", context.name())))
        }
        outcome => outcome,
    }
}

pub fn missing_operand(context: &Context) -> Error {
    let last = context.args.last().map_or(context.argv0, Vec::as_slice);
    Error::usage(format_args!("missing operand after '{}'", last.as_bstr()))
}
