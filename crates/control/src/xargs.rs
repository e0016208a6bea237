//! `xargs`: cuts its input into items, gathers them into command lines, and runs those.

mod items;
mod jobs;
mod options;

use bstr::ByteSlice;
use tenantbox_command::{Context, Error, Result, Status, quote};

use self::items::Items;
use self::jobs::Jobs;
use self::options::{Grouping, Options};

pub fn xargs(context: &mut Context) -> Result<Status> {
    let options = Options::parse(context)?;
    let reader = context.open_input(options.input).map_err(|errno| {
        Error::from(errno).about(format_args!("Cannot open input file {}", quote::curly(options.input)))
    })?;
    let mut items = Items::new(reader, &options);
    let mut jobs = Jobs::new(context, &options);
    let outcome = match options.grouping {
        Grouping::Replace(marker) => run_for_each_item(context, &options, marker, &mut items, &mut jobs),
        _ => run_in_batches(context, &options, &mut items, &mut jobs),
    };
    let status = jobs.finish(context);
    outcome.and(status)
}

/// What the words take up in a command line, each with its NUL.
fn size_of_words(words: &[Vec<u8>]) -> usize {
    words.iter().map(|word| word.len() + 1).sum()
}

fn run_for_each_item(
    context: &mut Context,
    options: &Options,
    marker: &[u8],
    items: &mut Items,
    jobs: &mut Jobs,
) -> Result<()> {
    while let Some(item) = items.next(context)? {
        let (name, templates) = options.command.split_at(1);
        let markers: usize = templates.iter().map(|template| template.find_iter(marker).count()).sum();
        let size = size_of_words(&options.command) - markers * marker.len();
        if size.saturating_add(markers.saturating_mul(item.text.len())) > options.most_bytes {
            return Err(Error::failed("argument list too long"));
        }
        let arguments = templates.iter().map(|template| template.replace(marker, &item.text));
        jobs.start(context, name.iter().cloned().chain(arguments).collect())?;
    }
    Ok(())
}

fn run_in_batches(context: &mut Context, options: &Options, items: &mut Items, jobs: &mut Jobs) -> Result<()> {
    let room = (options.most_bytes.checked_sub(size_of_words(&options.command)))
        .ok_or_else(|| Error::failed("cannot fit single argument within argument list size limit"))?;
    let mut batch = Batch::default();
    let ending = loop {
        let item = match items.next(context) {
            Ok(Some(item)) if item.text.len() < room => item,
            Ok(Some(_)) => break Err(Error::failed("argument line too long")),
            ending => break ending.map(drop),
        };
        if batch.size + item.text.len() >= room {
            if options.needs_full_batches {
                return Err(Error::failed("argument list too long"));
            }
            jobs.start(context, batch.take(options))?;
        }
        batch.size += item.text.len() + 1;
        batch.lines += usize::from(item.ends_line);
        batch.items.push(item.text);
        if [Grouping::Items(batch.items.len()), Grouping::Lines(batch.lines)].contains(&options.grouping) {
            jobs.start(context, batch.take(options))?;
        }
    };
    // What came before a fault in the input still runs.
    if !batch.items.is_empty() || (ending.is_ok() && options.runs_if_empty && !jobs.has_started_any()) {
        jobs.start(context, batch.take(options))?;
    }
    ending
}

#[derive(Default)]
struct Batch {
    items: Vec<Vec<u8>>,
    size: usize,
    lines: usize,
}

impl Batch {
    fn take(&mut self, options: &Options) -> Vec<Vec<u8>> {
        options.command.iter().cloned().chain(std::mem::take(self).items).collect()
    }
}
