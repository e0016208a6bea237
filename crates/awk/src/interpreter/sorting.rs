//! `asort`, `asorti` and `PROCINFO["sorted_in"]`.

use std::cmp::Ordering;

use bstr::ByteSlice;

use super::Interpreter;
use crate::data::{ArrayRef, Key, Text, Value, parse_number};
use crate::halt::{Run, fatal};
use crate::syntax::Predefined;
use crate::syntax::tree::{Expr, Function};

#[derive(Clone, Copy, PartialEq)]
enum Criterion {
    IndexAsText,
    IndexAsNumber,
    ValueAsText,
    ValueAsNumber,
    ValueByType,
}

/// An element as the built-in orders compare it: field by field.
struct SortKey {
    /// Numbers, then strings, then arrays, as far as the order tells them apart.
    class: u8,
    number: f64,
    text: Text,
    index: Text,
}

impl SortKey {
    fn compare(&self, other: &Self) -> Ordering {
        let by_number =
            || self.number.partial_cmp(&other.number).unwrap_or(self.number.is_nan().cmp(&other.number.is_nan()));
        (self.class.cmp(&other.class).then_with(by_number))
            .then_with(|| self.text.cmp(&other.text))
            .then_with(|| self.index.cmp(&other.index))
    }
}

fn built_in_order(name: &[u8]) -> Option<(Criterion, bool)> {
    let (criterion, direction) = name.rsplit_once_str("_")?;
    let criterion = match criterion {
        b"@ind_str" => Criterion::IndexAsText,
        b"@ind_num" => Criterion::IndexAsNumber,
        b"@val_str" => Criterion::ValueAsText,
        b"@val_num" => Criterion::ValueAsNumber,
        b"@val_type" => Criterion::ValueByType,
        _ => return None,
    };
    matches!(direction, b"asc" | b"desc").then_some((criterion, direction == b"desc"))
}

impl<'a> Interpreter<'a, '_> {
    /// For `for (key in array)`.
    pub(super) fn keys_in_order(&mut self, array: &ArrayRef) -> Run<Vec<Key>> {
        match self.look_up(Predefined::Procinfo, "sorted_in")? {
            Some(order) if !order.is_empty() => {
                Ok(self.sorted(array, &order)?.into_iter().map(|(key, _)| key).collect())
            }
            _ => Ok(array.borrow().keys(self.budget)?),
        }
    }

    /// `rest` may hold an array for the result, and an order.
    pub(super) fn sort_array(&mut self, source: &Expr, rest: &[Expr], takes_keys: bool) -> Run<usize> {
        let name = if takes_keys { "asorti" } else { "asort" };
        let source = self.array_argument(source, &format!("{name}: first"))?;
        let destination =
            rest.first().map(|array| self.array_argument(array, &format!("{name}: second"))).transpose()?;
        let order = rest.get(1).map(|order| self.text(order)).transpose()?.filter(|order| !order.is_empty());
        let order = order.unwrap_or(if takes_keys { "@ind_str_asc" } else { "@val_type_asc" }.into());
        let mut sorted = self.sorted(&source, &order)?;
        for (key, value) in &mut sorted {
            *value = if takes_keys { Value::Text(key.to_text()) } else { self.deep_copy(value)? };
        }
        let (mut destination, count) = (destination.as_ref().unwrap_or(&source).borrow_mut(), sorted.len());
        destination.clear();
        for (index, (_, value)) in sorted.into_iter().enumerate() {
            destination.insert(index + 1, value, self.budget)?;
        }
        Ok(count)
    }

    fn deep_copy(&self, value: &Value) -> Run<Value> {
        self.budget.poll()?;
        let Some(array) = value.as_array() else {
            return Ok(if let Value::Array(_) = value { Value::Unset } else { value.clone() });
        };
        let copy = ArrayRef::default();
        for (key, value) in array.borrow().entries(self.budget)? {
            copy.borrow_mut().insert(key, self.budget.nest(|| self.deep_copy(&value))?, self.budget)?;
        }
        Ok(Value::Array(copy))
    }

    fn sorted(&mut self, array: &ArrayRef, order: &[u8]) -> Run<Vec<(Key, Value)>> {
        let entries = array.borrow().entries(self.budget)?;
        self.budget.reserve(entries.len() * (size_of::<SortKey>() + size_of::<(Key, Value)>()))?;
        let permutation = match built_in_order(order) {
            _ if order == b"@unsorted" => return Ok(entries),
            Some((criterion, is_descending)) => {
                let keys: Vec<_> = entries.iter().map(|entry| self.sort_key(criterion, entry)).collect::<Run<_>>()?;
                merge_sort(keys.len(), |left, right| {
                    self.budget.poll()?;
                    let ordering = keys[left].compare(&keys[right]);
                    Ok(if is_descending { ordering.is_lt() } else { ordering.is_gt() })
                })?
            }
            None => {
                let function = self.comparison_function(order)?;
                merge_sort(entries.len(), |left, right| {
                    self.budget.poll()?;
                    let [(left_key, left), (right_key, right)] = [entries[left].clone(), entries[right].clone()];
                    Ok(self.call_with(function, [left_key.into(), left, right_key.into(), right])?.to_number() > 0.0)
                })?
            }
        };
        Ok(permutation.into_iter().map(|index| entries[index].clone()).collect())
    }

    fn comparison_function(&self, name: &[u8]) -> Run<&'a Function> {
        let function = self.program.function_names.slot(name).and_then(|slot| self.program.function(slot));
        function.ok_or_else(|| fatal(format_args!("sort comparison function `{}' is not defined", name.as_bstr())))
    }

    fn sort_key(&self, criterion: Criterion, (key, value): &(Key, Value)) -> Run<SortKey> {
        self.budget.poll()?;
        let fold = |text: Text| {
            if self.settings.ignore_case { self.fold_case(&text).map(Text::from) } else { Ok(text) }
        };
        let (index, text) = (fold(key.to_text())?, || fold(self.to_text(value.clone())?));
        let (class, number, text) = match (criterion, value.as_number()) {
            (Criterion::IndexAsText, _) => (0, 0.0, Text::EMPTY),
            (Criterion::IndexAsNumber, _) => (0, parse_number(&index), Text::EMPTY),
            _ if value.as_array().is_some() => (2, 0.0, Text::EMPTY),
            (Criterion::ValueAsNumber, _) => (0, value.to_number(), text()?),
            (Criterion::ValueByType, Some(number)) => (0, number, Text::EMPTY),
            (Criterion::ValueByType | Criterion::ValueAsText, _) => (1, 0.0, text()?),
        };
        Ok(SortKey { class, number, text, index })
    }
}

/// Sorts the indices below `count`. The standard sort could not be stopped, and panics on an order that is not one.
fn merge_sort(count: usize, mut belongs_after: impl FnMut(usize, usize) -> Run<bool>) -> Run<Vec<usize>> {
    let (mut sorted, mut merged): (Vec<_>, _) = ((0..count).collect(), Vec::with_capacity(count));
    let mut run_length = 1;
    while run_length < count {
        for pair in sorted.chunks(2 * run_length) {
            let (mut left, mut right) = pair.split_at(run_length.min(pair.len()));
            while let (Some(&first), Some(&second)) = (left.first(), right.first()) {
                let side = if belongs_after(first, second)? { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut sorted, &mut merged);
        merged.clear();
        run_length *= 2;
    }
    Ok(sorted)
}
