use std::ops::Range;

use memchr::memchr_iter;
use tenantbox_command::{Context, Error, Result, Status, Usage};

static USAGE: Usage = Usage::new(
    "[OPTION] [VARIABLES]",
    "Copy standard input, with each $NAME and ${NAME} replaced by its value in the environment.\n\
     Given VARIABLES, such as '$HOST $PORT', replace only those.",
    &[("-v, --variables", "only list the names in VARIABLES")],
);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let chosen: Option<Vec<&[u8]>> = match args.operands[..] {
        [] => None,
        [variables] => Some(references(variables).map(|(_, name)| name).collect()),
        _ => return Err(Error::failed("too many arguments")),
    };
    if args.has("-v") {
        let names = chosen.ok_or_else(|| Error::failed("missing arguments"))?;
        return names.iter().try_for_each(|name| context.stdout.write_line(name)).map(|()| 0);
    }
    let mut stdin = context.stdin();
    while let Some(text) = stdin.lines(b'\n').map_err(|error| error.about("error while reading \"standard input\""))? {
        let mut copied = 0;
        for (place, name) in references(&text) {
            context.budget.poll()?;
            if chosen.as_ref().is_none_or(|chosen| chosen.contains(&name)) {
                context.stdout.write(&text[copied..place.start])?;
                context.stdout.write(context.env.get(name).unwrap_or_default())?;
                copied = place.end;
            }
        }
        context.stdout.write(&text[copied..])?;
    }
    Ok(0)
}

/// Where each `$NAME` and `${NAME}` is, and its name.
fn references(text: &[u8]) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    memchr_iter(b'$', text).filter_map(|dollar| {
        let braces = usize::from(text.get(dollar + 1) == Some(&b'{'));
        let rest = &text[dollar + 1 + braces..];
        let (name, after) =
            rest.split_at(rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count());
        let is_reference = !name.first()?.is_ascii_digit() && (braces == 0 || after.starts_with(b"}"));
        is_reference.then_some((dollar..dollar + 1 + name.len() + 2 * braces, name))
    })
}
