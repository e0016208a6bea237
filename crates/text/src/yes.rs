use tenantbox_command::{Bytes, Context, Result, Status, Usage};

static USAGE: Usage = Usage::new("[WORD]...", "Print a line of the words, or of 'y', without end.", &[]);

const BLOCK_BYTES: usize = 16 << 10;

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let mut line = if args.operands.is_empty() { b"y".to_vec() } else { args.operands.join(&b' ') };
    line.push(b'\n');
    let block = Bytes::from(line.repeat((BLOCK_BYTES / line.len()).max(1)));
    loop {
        context.stdout.write_chunk(block.clone())?;
    }
}
