//! Failures that concern one file: worded where they happen, and reported where the command can go on.

use tenantbox_command::{Context, Error, Result, quote};

pub trait Explain<T>: Sized {
    /// Words a failed file operation as "subject: cause".
    fn explain_with(self, subject: impl FnOnce() -> String) -> Result<T>;

    /// Words it as "what 'path': cause".
    fn explain(self, what: &str, path: &[u8]) -> Result<T> {
        self.explain_with(|| format!("{what} {}", quote::always(path)))
    }

    /// Words it as "path: cause".
    fn about(self, path: &[u8]) -> Result<T> {
        self.explain_with(|| quote::if_needed(path))
    }
}

impl<T, E: Into<Error>> Explain<T> for std::result::Result<T, E> {
    fn explain_with(self, subject: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|error| match error.into() {
            Error::Os(errno) | Error::Write(errno) => Error::failed(format_args!("{}: {errno}", subject())),
            other => other,
        })
    }
}

/// Reports a worded failure and gives `None` for it. Only what must end the command is an error.
pub fn carry_on<T>(context: &mut Context, outcome: Result<T>) -> Result<Option<T>> {
    context.budget.poll()?;
    match outcome {
        Err(Error::Failed(message)) => {
            context.fail(message);
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// Runs `work` on each path, whatever became of the ones before.
pub fn for_each<'a>(
    context: &mut Context<'a>,
    paths: &[&[u8]],
    mut work: impl FnMut(&mut Context<'a>, &[u8]) -> Result<()>,
) -> Result<()> {
    for path in paths {
        let outcome = work(context, path);
        carry_on(context, outcome)?;
    }
    Ok(())
}

/// "before 'first' between 'second'", the shape of most messages about two files.
pub fn pair(before: &str, first: &[u8], between: &str, second: &[u8]) -> String {
    format!("{before}{}{between}{}", quote::always(first), quote::always(second))
}
