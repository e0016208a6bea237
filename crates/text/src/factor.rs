use bstr::ByteSlice;
use tenantbox_command::{Budget, Context, Result, Status, Usage, quote};

use crate::shared::input::is_blank;

static USAGE: Usage =
    Usage::new("[NUMBER]...", "Print the prime factors of each number, or of those on standard input.", &[]);

/// As bases of the Miller-Rabin test, they make it exact below 2^81.
const SMALL_PRIMES: [u128; 13] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41];
/// Below this, trying divisors is quicker than testing for a prime.
const LARGEST_BY_TRIAL: u32 = 1 << 24;

pub fn main(context: &mut Context) -> Result<Status> {
    let args = context.parse(&USAGE)?;
    args.operands.iter().try_for_each(|word| print_factors(context, word))?;
    let mut stdin = context.stdin();
    while args.operands.is_empty()
        && let Some(line) = stdin.line(b'\n')?
    {
        let mut words = line.split(|&byte| is_blank(byte)).filter(|word| !word.is_empty());
        words.try_for_each(|word| print_factors(context, word))?;
    }
    Ok(0)
}

fn print_factors(context: &mut Context, word: &[u8]) -> Result<()> {
    let number = match word.trim_start_with(|character| character == ' ').to_str().unwrap_or_default().parse::<u128>() {
        Ok(number) => number,
        Err(error) => {
            let is_large = *error.kind() == std::num::IntErrorKind::PosOverflow;
            let fault = if is_large { "too large" } else { "not a valid positive integer" };
            context.fail(format_args!("{} is {fault}", quote::curly(word)));
            return Ok(());
        }
    };
    let (factors, mut digits) = (factors(number, context.budget)?, itoa::Buffer::new());
    context.stdout.write(digits.format(number).as_bytes())?;
    context.stdout.write_byte(b':')?;
    for factor in factors {
        context.stdout.write_byte(b' ')?;
        context.stdout.write(digits.format(factor).as_bytes())?;
    }
    context.stdout.write_byte(b'\n')
}

fn factors(number: u128, budget: &Budget) -> Result<Vec<u128>> {
    let (mut primes, mut unsplit) = (Vec::new(), Vec::from_iter((number > 1).then_some(number)));
    while let Some(number) = unsplit.pop() {
        match find_divisor(number, budget)? {
            Some(divisor) => unsplit.extend([divisor, number / divisor]),
            None => primes.push(number),
        }
    }
    primes.sort_unstable();
    Ok(primes)
}

/// `None` for a prime.
fn find_divisor(number: u128, budget: &Budget) -> Result<Option<u128>> {
    if let Ok(small @ ..LARGEST_BY_TRIAL) = u32::try_from(number) {
        let mut candidates = [2].into_iter().chain((3..).step_by(2)).take_while(|divisor| divisor * divisor <= small);
        return Ok(candidates.find(|&divisor| small.is_multiple_of(divisor)).map(u128::from));
    }
    let modulus = Modulus(number);
    match SMALL_PRIMES.into_iter().find(|&prime| number.is_multiple_of(prime)) {
        Some(prime) => Ok(Some(prime)),
        None if SMALL_PRIMES.iter().all(|&base| modulus.seems_prime(base)) => Ok(None),
        None => modulus.divisor_by_rho(budget).map(Some),
    }
}

#[derive(Clone, Copy)]
struct Modulus(u128);

impl Modulus {
    fn add(self, one: u128, other: u128) -> u128 {
        one.checked_sub(self.0 - other).unwrap_or_else(|| one + other)
    }

    fn multiply(self, one: u128, other: u128) -> u128 {
        match one.checked_mul(other) {
            Some(product) => product % self.0,
            None => bits(other).fold(0, |sum, is_set| self.add(self.add(sum, sum), if is_set { one } else { 0 })),
        }
    }

    /// One round of Miller-Rabin.
    fn seems_prime(self, base: u128) -> bool {
        let minus_one = self.0 - 1;
        let twos = minus_one.trailing_zeros();
        let square = |number| self.multiply(number, number);
        let power = bits(minus_one >> twos)
            .fold(1, |power, is_set| self.multiply(square(power), if is_set { base } else { 1 }));
        let mut squares = std::iter::successors(Some(power), |&power| Some(square(power))).take(twos as usize);
        power == 1 || squares.any(|power| power == minus_one)
    }

    /// Pollard's rho, with one greatest common divisor for a batch of steps. A batch that finds all the factors at
    /// once is of no use, so each new attempt takes smaller ones.
    fn divisor_by_rho(self, budget: &Budget) -> Result<u128> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let step = |number| self.add(self.multiply(number, number), attempt);
            let (mut slow, mut fast, mut divisor) = (2, 2, 1);
            while divisor == 1 {
                budget.poll()?;
                let mut product = 1;
                for _ in 0..(64 / (attempt * attempt)).max(1) {
                    (slow, fast) = (step(slow), step(step(fast)));
                    product = self.multiply(product, slow.abs_diff(fast));
                }
                divisor = greatest_common_divisor(product, self.0);
            }
            if divisor != self.0 {
                return Ok(divisor);
            }
        }
    }
}

/// From the highest that is set.
fn bits(number: u128) -> impl Iterator<Item = bool> {
    (0..u128::BITS - number.leading_zeros()).rev().map(move |place| number >> place & 1 == 1)
}

fn greatest_common_divisor(mut one: u128, mut other: u128) -> u128 {
    while one != 0 {
        (one, other) = (other % one, one);
    }
    other
}
