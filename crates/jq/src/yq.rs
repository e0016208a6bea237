//! The `yq` command: Mike Farah's version 4, which also takes the flags of the Python program of the same name.

mod attributes;
mod builtins;
mod documents;
mod formats;
mod operators;
mod options;
mod printer;
mod tables;

use tenantbox_command::{self as command, Context, Error, Status};

pub use self::attributes::ATTRIBUTES;
pub use self::documents::Documents;
pub use self::operators::operator;
use self::options::Options;
use self::printer::Printer;
use crate::builtins::Builtin;
use crate::compile::{Compiler, Language};
use crate::exception::Result;

pub const BUILTINS: &[&[Builtin]] =
    &[builtins::BUILTINS, attributes::BUILTINS, formats::BUILTINS, operators::BUILTINS, documents::BUILTINS];

pub fn main(context: &mut Context) -> command::Result<Status> {
    match Options::parse(context).and_then(|options| Ok(run(context, &options)?)) {
        Err(Error::Failed(message) | Error::Usage(message)) => {
            context.write_stderr(format!("Error: {message}\n").as_bytes());
            Ok(1)
        }
        outcome => outcome.map(|()| 0),
    }
}

fn run(context: &Context, options: &Options) -> Result<()> {
    let mut compiler =
        Compiler::for_yq(context.process, options.reads_all_documents && options.language == Language::Yq);
    for (name, value) in options.variables.entries() {
        compiler.define_constant(name.clone(), value.clone());
    }
    let (program, start) = compiler.compile(options.expression.as_str(), options.language, b".")?;
    let documents = Documents::read(context, options)?;
    let machine = documents.machine(&program, context.process);
    let mut printer = Printer::new(context, &machine, &documents, options);
    let outcome = documents.each_input(options.reads_all_documents, |input| {
        machine.start_located(start, input, &mut |value, trail| printer.print(&value, &trail))
    });
    let outcome = outcome.and_then(|()| printer.finish());
    machine.stdout.borrow_mut().flush()?;
    outcome
}
