//! Where the pieces of `split` go: files with counted names, or a filter.

use tenantbox_command::budget::Task;
use tenantbox_command::fs::Metadata;
use tenantbox_command::{Args, Context, Error, OpenOptions, Result, Status, Stream, Writer, quote};

use crate::arguments::parse_number;
use crate::attributes::LONGEST_NAME;
use crate::report::Explain;

const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz";
const DIGITS: &[u8] = b"0123456789abcdef";

/// `xaa`, `xab` and so on.
struct Names {
    prefix: Vec<u8>,
    alphabet: &'static [u8],
    /// The next suffix, as indexes into the alphabet. `None` once all are used.
    counter: Option<Vec<usize>>,
    ending: Vec<u8>,
    /// After `xyz` comes `xzaaa`, so that the names never run out and still sort in order.
    widens: bool,
}

impl Names {
    fn new(args: &Args, known_count: Option<u64>) -> Result<Self> {
        let option = args.last_of(&["-d", "--numeric-suffixes", "-x", "--hex-suffixes"]);
        let (alphabet, kind) = match option {
            Some("-d" | "--numeric-suffixes") => (&DIGITS[..10], "numerical"),
            Some(_) => (DIGITS, "hexadecimal"),
            None => (LETTERS, ""),
        };
        let start = option.and_then(|option| args.value(option));
        let invalid_start = || {
            Error::usage(format_args!("{}: invalid start value for {kind} suffix", quote::curly(start.unwrap_or(b""))))
        };
        let place = |digit| alphabet.iter().position(|known| known == digit).ok_or_else(invalid_start);
        let significant = start.unwrap_or_default().iter().skip_while(|&&digit| digit == b'0');
        let mut counter = significant.map(place).collect::<Result<Vec<_>>>()?;
        let needed = known_count.map_or(0, |count| (count - 1).max(1).ilog(alphabet.len() as u64) as usize + 1);
        let given_length = suffix_length(args)?;
        let length = given_length.unwrap_or(needed.max(2));
        if length < needed {
            return Err(Error::failed(format_args!("the suffix length needs to be at least {needed}")));
        } else if length < counter.len() {
            return Err(Error::usage("numerical suffix start value is too large for the suffix length"));
        }
        counter.splice(..0, vec![0; length - counter.len()]);
        let ending = args.value("--additional-suffix").unwrap_or_default();
        if ending.contains(&b'/') {
            let ending = quote::curly(ending);
            return Err(Error::usage(format_args!("invalid suffix {ending}, contains directory separator")));
        }
        let prefix = args.operands.get(1).map_or(b"x".to_vec(), |prefix| prefix.to_vec());
        let widens = given_length.is_none() && start.is_none() && known_count.is_none();
        Ok(Self { prefix, alphabet, counter: Some(counter), ending: ending.to_vec(), widens })
    }

    fn take(&mut self) -> Result<Vec<u8>> {
        let mut counter = self.counter.take().ok_or_else(|| Error::failed("output file suffixes exhausted"))?;
        let suffix: Vec<_> = counter.iter().map(|&index| self.alphabet[index]).collect();
        let name = [&self.prefix[..], &suffix, &self.ending].concat();
        let last = self.alphabet.len() - 1;
        if let Some(place) = counter.iter().rposition(|&index| index < last) {
            counter[place] += 1;
            counter[place + 1..].fill(0);
            if self.widens && counter[0] == last {
                self.prefix.push(self.alphabet[last]);
                counter = vec![0; counter.len() + 1];
            }
            self.counter = Some(counter);
        }
        Ok(name)
    }
}

fn suffix_length(args: &Args) -> Result<Option<usize>> {
    let Some(text) = args.value("-a") else { return Ok(None) };
    match parse_number(text) {
        Some(0) => Ok(None),
        Some(length @ ..=LONGEST_NAME) => Ok(Some(length)),
        _ => Err(Error::failed(format_args!("invalid suffix length: {}", quote::curly(text)))),
    }
}

pub struct Pieces<'a> {
    names: Names,
    filter: Option<&'a [u8]>,
    is_verbose: bool,
    input: Option<Metadata>,
}

impl<'a> Pieces<'a> {
    pub fn new(args: &Args<'a>, known_count: Option<u64>, input: Option<Metadata>) -> Result<Self> {
        let names = Names::new(args, known_count)?;
        Ok(Self { names, filter: args.value("--filter"), is_verbose: args.has("--verbose"), input })
    }

    pub fn open(&mut self, context: &mut Context) -> Result<Piece> {
        let name = self.names.take()?;
        if let Some(command) = self.filter {
            if self.is_verbose {
                writeln!(context.stdout, "executing with FILE={}", quote::if_needed(&name))?;
            }
            return Piece::filtered(context, name, command);
        }
        if self.is_verbose {
            writeln!(context.stdout, "creating file {}", quote::always(&name))?;
        }
        if self.input.is_some_and(|input| context.files.stat(&name).is_ok_and(|old| old.is_same_file(&input))) {
            return Err(Error::failed(format_args!("{} would overwrite input; aborting", quote::always(&name))));
        }
        let writer = context.open_writer(&name, OpenOptions::WRITE).about(&name)?;
        Ok(Piece { name, writer, filter: None })
    }
}

pub struct Piece {
    name: Vec<u8>,
    writer: Writer,
    /// The command that reads the piece, and its text.
    filter: Option<(Task<Result<Status>>, Vec<u8>)>,
}

impl Piece {
    pub fn standard_output(context: &Context) -> Self {
        Self { name: b"-".to_vec(), writer: Writer::new(context.process.stream(1), context.budget), filter: None }
    }

    fn filtered(context: &mut Context, name: Vec<u8>, command: &[u8]) -> Result<Self> {
        context.stdout.flush()?;
        let (reading, writing) = Stream::pipe(context.budget);
        let mut process = context.process.clone();
        process.env.set("FILE", name.clone());
        process.descriptors.set(0, Some(reading));
        let argv = vec![b"/bin/bash".to_vec(), b"-c".to_vec(), command.to_vec()];
        let task = context.budget.spawn(move || process.exec(argv))?;
        Ok(Self { name, writer: Writer::new(writing, context.budget), filter: Some((task, command.to_vec())) })
    }

    pub fn write(&mut self, data: &[u8]) -> Result<()> {
        let outcome = self.writer.write(data);
        self.judge(outcome)
    }

    /// A filter need not read all of its piece.
    fn judge(&self, outcome: Result<()>) -> Result<()> {
        if self.filter.is_some() && outcome == Err(Error::BrokenPipe) { Ok(()) } else { outcome.about(&self.name) }
    }

    pub fn finish(mut self, context: &mut Context) -> Result<()> {
        let outcome = self.writer.flush();
        self.judge(outcome)?;
        drop(self.writer);
        let Some((task, command)) = self.filter else { return Ok(()) };
        match task.join()?? {
            0 => Ok(()),
            status => {
                let (name, command) = (quote::if_needed(&self.name), String::from_utf8_lossy(&command));
                context.warn(format_args!("with FILE={name}, exit {status} from command: {command}"));
                Err(Error::Exit(status))
            }
        }
    }
}
