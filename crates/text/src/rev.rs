use bstr::ByteSlice;
use tenantbox_command::{Context, OpenOptions, Reader, Result, Status, Usage};

static USAGE: Usage = Usage::new("[FILE]...", "Print each line with its characters in reverse.", &[]);

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    if args.operands.is_empty() {
        copy(context, b"stdin", context.stdin())?;
    }
    for operand in args.operands {
        match context.open_reader(operand, OpenOptions::READ) {
            Ok(reader) => copy(context, operand, reader)?,
            Err(errno) => context.fail(format_args!("cannot open {}: {errno}", operand.as_bstr())),
        }
    }
    Ok(0)
}

fn copy(context: &mut Context, name: &[u8], mut reader: Reader) -> Result<()> {
    let mut reversed = Vec::new();
    let mut lines_done = 0u64;
    let fault = loop {
        let line = match reader.line(b'\n') {
            Ok(Some(line)) => line,
            Ok(None) => return Ok(()),
            Err(error) => break error.errno()?.to_string(),
        };
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        reversed.clear();
        context.budget.grow(&mut reversed, line.len())?;
        if text.is_ascii() {
            reversed.extend(text.iter().rev());
        } else if let Ok(text) = text.to_str() {
            text.chars().rev().for_each(|character| reversed.extend(character.encode_utf8(&mut [0; 4]).bytes()));
        } else {
            break "Invalid or incomplete multibyte or wide character".to_owned();
        }
        reversed.extend_from_slice(&line[text.len()..]);
        context.stdout.write(&reversed)?;
        lines_done += 1;
    };
    context.fail(format_args!("{}: {lines_done}: {fault}", name.as_bstr()));
    Ok(())
}
