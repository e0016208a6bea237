//! `locale`, on a system that has only `C` and `C.UTF-8`.

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, Usage};

static USAGE: Usage =
    Usage::new("[-a | charmap]", "Print the locale settings.", &[("-a, --all-locales", "list the locales that exist")]);

const CATEGORIES: &str = "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT \
    IDENTIFICATION";

pub fn locale(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    if args.has("-a") {
        context.stdout.write(b"C\nC.utf8\nPOSIX\n")?;
    } else if args.operands.is_empty() {
        print_settings(context)?;
    }
    for name in args.operands {
        match name {
            b"charmap" => {
                context.stdout.write_line(if context.env.is_utf8() { b"UTF-8" } else { b"ANSI_X3.4-1968" })?
            }
            _ => return Err(Error::failed(format_args!("unknown name \"{}\"", name.as_bstr()))),
        }
    }
    Ok(0)
}

/// A value is in quotes if it follows from another variable.
fn print_settings(context: &mut Context) -> Result<()> {
    let env = context.env;
    let value = |name: &str| env.get(name).unwrap_or_default().as_bstr();
    let (all, language) = (value("LC_ALL"), value("LANG"));
    let implied = [all, language].into_iter().find(|value| !value.is_empty()).unwrap_or("POSIX".into());
    writeln!(context.stdout, "LANG={language}\nLANGUAGE={}", value("LANGUAGE"))?;
    for name in CATEGORIES.split(' ').map(|category| format!("LC_{category}")) {
        match value(&name) {
            own if all.is_empty() && !own.is_empty() => writeln!(context.stdout, "{name}={own}")?,
            _ => writeln!(context.stdout, "{name}=\"{implied}\"")?,
        }
    }
    writeln!(context.stdout, "LC_ALL={all}")
}
