use std::collections::HashMap;

use bstr::ByteSlice;
use tenantbox_command::{Args, Budget, Context, Error, OpenOptions, Reader, Result, Status, Usage, Writer, quote};

use crate::shared::argument::{self, ZERO_TERMINATED};
use crate::shared::input::{self, next_line};
use crate::shared::lines::Lines;
use crate::shared::random::Random;

static USAGE: Usage = Usage::new(
    "[OPTION]... [FILE] | -e [WORD]... | -i LOW-HIGH",
    "Print the lines of the input in a random order.",
    &[
        ("-n, --head-count=COUNT", "print at most COUNT lines"),
        ("-e, --echo", "take the operands as the lines"),
        ("-i, --input-range=LOW-HIGH", "take these numbers as the lines"),
        ("-r, --repeat", "choose each line afresh, without end unless -n is given"),
        ("-o, --output=FILE", "write to FILE, which may be the input"),
        ("--random-source=FILE", "take the random bytes from FILE"),
        ZERO_TERMINATED,
    ],
);

/// From a pipe or a larger file, `-n` keeps only a sample. A given `--random-source` shows where GNU draws this line.
const LARGEST_WHOLE_FILE: u64 = 8 << 20;

enum Items {
    Lines(Lines),
    Numbers { first: u64, count: u64 },
}

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    let count = |text| argument::saturating(text).ok_or_else(|| argument::invalid("invalid line count", text));
    let most = args.values("-n").try_fold(usize::MAX, |most, text| count(text).map(|count| most.min(count)))? as u64;
    let (line_end, budget) = (argument::line_end(&args), context.budget);
    let mut random = Random::new(context, args.value("--random-source"))?;
    let items = read_items(context, &args, most, &mut random).map_err(|error| error.about("read error"))?;
    if let Some(path) = args.value("-o") {
        let opened = context.open_writer(path, OpenOptions::WRITE);
        context.stdout = opened.map_err(|errno| Error::from(errno).about(quote::if_needed(path)))?;
    }
    if !args.has("-r") {
        let order = permutation(items.count(), most.min(items.count()), &mut random, budget)?;
        return order.into_iter().try_for_each(|index| items.write(index, line_end, &mut context.stdout)).map(|()| 0);
    }
    for _ in 0..most {
        let last = items.count().checked_sub(1).ok_or_else(|| Error::failed("no lines to repeat"))?;
        items.write(random.up_to(last)?, line_end, &mut context.stdout)?;
    }
    Ok(0)
}

fn read_items(context: &Context, args: &Args, most: u64, random: &mut Random) -> Result<Items> {
    let (mut lines, budget) = (Lines::default(), context.budget);
    match (args.value("-i"), args.has("-e")) {
        (Some(_), true) => return Err(Error::usage("cannot combine -e and -i options")),
        (Some(range), false) => return args.limit_operands(0).and_then(|()| parse_range(range)),
        (None, true) => args.operands.iter().try_for_each(|word| lines.push(word, budget))?,
        (None, false) if most == 0 => {}
        (None, false) => {
            args.limit_operands(1)?;
            let mut reader = input::open(context, input::or_stdin(&args.operands)[0])?;
            let size = reader.stream().file().and_then(|file| file.metadata().ok()).map(|metadata| metadata.size);
            if args.has("-n") && !args.has("-r") && size.is_none_or(|size| size > LARGEST_WHOLE_FILE) {
                let sample = sample(&mut reader, argument::line_end(args), most, random, budget)?;
                sample.iter().try_for_each(|line| lines.push(line, budget))?;
            } else {
                lines.read(&mut reader, argument::line_end(args), budget)?;
            }
        }
    }
    Ok(Items::Lines(lines))
}

fn parse_range(text: &[u8]) -> Result<Items> {
    let invalid = |text| argument::invalid("invalid input range", text);
    let number = |text| argument::saturating(text).map(|number| number as u64).ok_or_else(|| invalid(text));
    let (low, high) = text.split_once_str("-").ok_or_else(|| invalid(text))?;
    let first = number(low)?;
    let count = number(high)?.checked_add(1).and_then(|end| end.checked_sub(first)).ok_or_else(|| invalid(text))?;
    Ok(Items::Numbers { first, count })
}

/// Reservoir sampling: each later line may take the place of one that is held.
fn sample(reader: &mut Reader, line_end: u8, size: u64, random: &mut Random, budget: &Budget) -> Result<Vec<Vec<u8>>> {
    let mut held: Vec<Vec<u8>> = Vec::new();
    for seen in 0.. {
        let place = if seen < size { seen } else { random.up_to(seen)? };
        let Some(line) = next_line(reader, line_end)? else { break };
        if seen < size {
            budget.grow(&mut held, 1)?;
            held.push(Vec::new());
        }
        if let Some(slot) = held.get_mut(place as usize) {
            input::hold(slot, line, budget)?;
        }
    }
    Ok(held)
}

/// The first `wanted` of the numbers below `count`, after a Fisher-Yates shuffle.
fn permutation(count: u64, wanted: u64, random: &mut Random, budget: &Budget) -> Result<Vec<u64>> {
    // A few out of many, as in `shuf -i 1-1000000000 -n 3`, need only a note of the numbers that have moved.
    let held = if wanted < count / 16 { wanted } else { count };
    let (mut order, mut moved) = (Vec::new(), HashMap::new());
    budget.grow(&mut order, held as usize)?;
    order.extend(0..held);
    if held < count {
        budget.reserve((wanted as usize).saturating_mul(40))?;
        moved.reserve(wanted as usize);
    }
    for index in 0..wanted {
        budget.poll()?;
        let other = index + random.up_to(count - index - 1)?;
        if other < held {
            order.swap(index as usize, other as usize);
        } else {
            std::mem::swap(&mut order[index as usize], moved.entry(other).or_insert(other));
        }
    }
    order.truncate(wanted as usize);
    Ok(order)
}

impl Items {
    fn count(&self) -> u64 {
        match self {
            Self::Lines(lines) => lines.len() as u64,
            Self::Numbers { count, .. } => *count,
        }
    }

    fn write(&self, index: u64, line_end: u8, out: &mut Writer) -> Result<()> {
        match self {
            Self::Lines(lines) => out.write(lines.get(index as usize))?,
            Self::Numbers { first, .. } => out.write(itoa::Buffer::new().format(first + index).as_bytes())?,
        }
        out.write_byte(line_end)
    }
}
