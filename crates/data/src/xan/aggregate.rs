//! Reducing many values to one.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use tenantbox_command::{Error, Result};

use super::expression::{Number, Value};
use super::selection::Selection;
use crate::csv::Record;

/// Something for each distinct key, in the order in which the keys appeared.
pub struct Groups<T> {
    pub key_columns: Selection,
    groups: IndexMap<Record, T, foldhash::fast::RandomState>,
    key: Record,
}

impl<T> Groups<T> {
    pub fn new(key_columns: Selection) -> Self {
        Self { key_columns, groups: IndexMap::default(), key: Record::default() }
    }

    pub fn of(&mut self, row: &Record, create: impl FnOnce() -> T) -> &mut T {
        self.key.clear();
        self.key_columns.of(row).for_each(|cell| self.key.push(cell));
        let index = self
            .groups
            .get_index_of(&self.key)
            .unwrap_or_else(|| self.groups.insert_full(self.key.clone(), create()).0);
        &mut self.groups[index]
    }

    /// Without key columns, the one group exists even if there is no row.
    pub fn ensure_whole(&mut self, create: impl FnOnce() -> T) {
        if self.key_columns.0.is_empty() {
            self.of(&Record::default(), create);
        }
    }

    pub fn finish(self) -> impl Iterator<Item = (Record, T)> {
        self.groups.into_iter()
    }
}

/// What a [`Tally`] must keep track of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Truth,
    Types,
    Moments,
    AllNumbers,
    Ends,
    Counts,
    AllTexts,
}

pub struct Aggregation {
    pub name: &'static str,
    pub need: Need,
    /// How many arguments it takes at most. The second is a label, a separator or a fraction.
    pub arguments: usize,
    pub finish: fn(&mut Tally) -> Value,
}

const fn unary(name: &'static str, need: Need, finish: fn(&mut Tally) -> Value) -> Aggregation {
    Aggregation { name, need, arguments: 1, finish }
}

const fn binary(name: &'static str, need: Need, finish: fn(&mut Tally) -> Value) -> Aggregation {
    Aggregation { name, need, arguments: 2, finish }
}

const AGGREGATIONS: &[Aggregation] = &[
    unary("all", Need::Truth, |tally| Value::Bool(tally.true_count == tally.seen)),
    unary("any", Need::Truth, |tally| Value::Bool(tally.true_count > 0)),
    binary("argmax", Need::Moments, |tally| tally.greatest.clone().map(|(_, label)| label).unwrap_or_default()),
    binary("argmin", Need::Moments, |tally| tally.least.clone().map(|(_, label)| label).unwrap_or_default()),
    unary("avg", Need::Moments, |tally| tally.mean()),
    unary("cardinality", Need::Counts, |tally| tally.counts.len().into()),
    unary("count", Need::Truth, |tally| tally.true_count.into()),
    unary("count_empty", Need::Truth, |tally| tally.empty_count.into()),
    binary("distinct_values", Need::Counts, |tally| tally.join(tally.counts.keys())),
    unary("first", Need::Ends, |tally| tally.end(|ends| ends.first[..].into())),
    unary("last", Need::Ends, |tally| tally.end(|ends| ends.last[..].into())),
    unary("lex_first", Need::Ends, |tally| tally.end(|ends| ends.least[..].into())),
    unary("lex_last", Need::Ends, |tally| tally.end(|ends| ends.greatest[..].into())),
    unary("max", Need::Moments, |tally| tally.greatest.as_ref().map(|(number, _)| *number).into()),
    unary("max_length", Need::Ends, |tally| tally.end(|ends| ends.longest.into())),
    unary("mean", Need::Moments, |tally| tally.mean()),
    unary("median", Need::AllNumbers, |tally| tally.quantile(0.5, |place| place)),
    unary("median_high", Need::AllNumbers, |tally| tally.quantile(0.5, f64::ceil)),
    unary("median_low", Need::AllNumbers, |tally| tally.quantile(0.5, f64::floor)),
    unary("min", Need::Moments, |tally| tally.least.as_ref().map(|(number, _)| *number).into()),
    unary("min_length", Need::Ends, |tally| tally.end(|ends| ends.shortest.into())),
    unary("mode", Need::Counts, |tally| tally.modes().next().map(Value::from).unwrap_or_default()),
    unary("q1", Need::AllNumbers, |tally| tally.quantile(0.25, |place| place)),
    unary("q2", Need::AllNumbers, |tally| tally.quantile(0.5, |place| place)),
    unary("q3", Need::AllNumbers, |tally| tally.quantile(0.75, |place| place)),
    binary("quantile", Need::AllNumbers, |tally| {
        tally.quantile(tally.parameter.number().map_or(f64::NAN, Number::to_float), |place| place)
    }),
    unary("ratio", Need::Truth, |tally| float(tally.true_count as f64 / tally.seen as f64)),
    unary("stddev", Need::Moments, |tally| float(tally.variance(0).sqrt())),
    unary("stddev_pop", Need::Moments, |tally| float(tally.variance(0).sqrt())),
    unary("stddev_sample", Need::Moments, |tally| float(tally.variance(1).sqrt())),
    unary("sum", Need::Moments, |tally| tally.sum.total().into()),
    unary("tied_for_mode", Need::Counts, |tally| tally.modes().count().into()),
    unary("type", Need::Types, |tally| tally.best_type().as_bytes().into()),
    unary("types", Need::Types, |tally| tally.join(tally.types.iter())),
    binary("values", Need::AllTexts, |tally| tally.join(tally.texts.fields())),
    unary("var", Need::Moments, |tally| float(tally.variance(0))),
    unary("var_pop", Need::Moments, |tally| float(tally.variance(0))),
    unary("var_sample", Need::Moments, |tally| float(tally.variance(1))),
    unary("variance", Need::Moments, |tally| float(tally.variance(0))),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    AGGREGATIONS.iter().map(|aggregation| aggregation.name)
}

pub fn find(name: &str) -> Result<&'static Aggregation> {
    let found = AGGREGATIONS.iter().find(|aggregation| aggregation.name == name);
    found.ok_or_else(|| Error::failed(format_args!("unknown aggregation function \"{name}\"; 'xan help' lists them")))
}

/// Nothing, if there was too little to compute it from.
fn float(value: f64) -> Value {
    (!value.is_nan()).then_some(Number::Float(value)).into()
}

/// Exact while it is of integers. For floats it keeps what each addition rounds away.
#[derive(Clone, Default)]
struct Sum {
    integers: i128,
    floats: f64,
    lost: f64,
}

impl Sum {
    fn add(&mut self, number: Number) {
        match number {
            Number::Integer(value) => self.integers += i128::from(value),
            Number::Float(value) => {
                let (larger, smaller) =
                    if self.floats.abs() >= value.abs() { (self.floats, value) } else { (value, self.floats) };
                self.floats += value;
                self.lost += (larger - self.floats) + smaller;
            }
        }
    }

    fn total(&self) -> Number {
        match i64::try_from(self.integers) {
            Ok(total) if self.floats == 0.0 && self.lost == 0.0 => Number::Integer(total),
            _ => Number::Float(self.integers as f64 + self.floats + self.lost),
        }
    }
}

#[derive(Clone)]
struct Ends {
    first: Vec<u8>,
    last: Vec<u8>,
    least: Vec<u8>,
    greatest: Vec<u8>,
    shortest: usize,
    longest: usize,
}

/// What has been seen of one series of values. Empty values count only for `Truth` and `Types`.
#[derive(Clone, Default)]
pub struct Tally {
    seen: usize,
    true_count: usize,
    empty_count: usize,
    types: BTreeSet<&'static str>,
    number_count: usize,
    sum: Sum,
    running_mean: f64,
    squared_deviations: f64,
    /// Each with its label.
    least: Option<(Number, Value)>,
    greatest: Option<(Number, Value)>,
    numbers: Vec<f64>,
    ends: Option<Ends>,
    counts: BTreeMap<Vec<u8>, usize>,
    texts: Record,
    /// The second argument's latest value.
    pub parameter: Value,
}

impl Tally {
    /// About the most that finishing allocates.
    pub fn result_bytes(&self) -> usize {
        (self.counts.len() + self.texts.len()).saturating_mul(self.parameter.text().len())
    }

    pub fn add(&mut self, need: Need, value: &Value) -> Result<()> {
        match need {
            Need::Truth => {
                self.seen += 1;
                self.true_count += usize::from(value.is_true());
                self.empty_count += usize::from(value.is_empty());
            }
            Need::Types => _ = self.types.insert(type_of(value)),
            _ if value.is_empty() => {}
            Need::Moments => self.add_number(value.number()?),
            Need::AllNumbers => self.numbers.push(value.number()?.to_float()),
            Need::Ends => self.add_to_ends(&value.text()),
            Need::Counts => *self.counts.entry(value.text().into()).or_default() += 1,
            Need::AllTexts => self.texts.push(&value.text()),
        }
        Ok(())
    }

    fn add_number(&mut self, number: Number) {
        self.number_count += 1;
        self.sum.add(number);
        // Welford's method, which does not subtract two large sums.
        let deviation = number.to_float() - self.running_mean;
        self.running_mean += deviation / self.number_count as f64;
        self.squared_deviations += deviation * (number.to_float() - self.running_mean);
        if self.least.as_ref().is_none_or(|(least, _)| number.compare(*least).is_lt()) {
            self.least = Some((number, self.parameter.clone()));
        }
        if self.greatest.as_ref().is_none_or(|(greatest, _)| number.compare(*greatest).is_gt()) {
            self.greatest = Some((number, self.parameter.clone()));
        }
    }

    fn add_to_ends(&mut self, text: &[u8]) {
        let ends = self.ends.get_or_insert_with(|| Ends {
            first: text.into(),
            last: Vec::new(),
            least: text.into(),
            greatest: Vec::new(),
            shortest: usize::MAX,
            longest: 0,
        });
        text.clone_into(&mut ends.last);
        if *text < *ends.least {
            text.clone_into(&mut ends.least);
        }
        if *text > *ends.greatest {
            text.clone_into(&mut ends.greatest);
        }
        (ends.shortest, ends.longest) = (ends.shortest.min(text.len()), ends.longest.max(text.len()));
    }

    fn end(&self, pick: fn(&Ends) -> Value) -> Value {
        self.ends.as_ref().map(pick).unwrap_or_default()
    }

    fn mean(&self) -> Value {
        float(self.sum.total().to_float() / self.number_count as f64)
    }

    fn variance(&self, correction: usize) -> f64 {
        self.squared_deviations / self.number_count.saturating_sub(correction) as f64
    }

    /// Interpolates between two values, unless `settle` picks one.
    fn quantile(&mut self, fraction: f64, settle: fn(f64) -> f64) -> Value {
        if self.numbers.is_empty() || !(0.0..=1.0).contains(&fraction) {
            return Value::None;
        }
        let place = settle(fraction * (self.numbers.len() - 1) as f64);
        let (_, &mut below, greater) = self.numbers.select_nth_unstable_by(place as usize, f64::total_cmp);
        let above = greater.iter().copied().reduce(f64::min).unwrap_or(below);
        float(below + (above - below) * place.fract())
    }

    fn modes(&self) -> impl Iterator<Item = &[u8]> {
        let highest = self.counts.values().max();
        self.counts.iter().filter(move |(_, count)| Some(*count) == highest).map(|(text, _)| &text[..])
    }

    fn best_type(&self) -> &'static str {
        match ["string", "float", "int"].map(|name| self.types.contains(name)) {
            [true, false, false] => "string",
            [true, ..] => "mixed",
            [_, true, _] => "float",
            [.., true] => "int",
            _ => "empty",
        }
    }

    fn join<T: AsRef<[u8]>>(&self, texts: impl Iterator<Item = T>) -> Value {
        let separator = if let Value::Text(given) = &self.parameter { &given[..] } else { b"|" };
        bstr::join(separator, texts)[..].into()
    }
}

fn type_of(value: &Value) -> &'static str {
    match value.as_number() {
        _ if value.is_empty() => "empty",
        Some(Number::Integer(_)) => "int",
        Some(Number::Float(_)) => "float",
        None => "string",
    }
}
