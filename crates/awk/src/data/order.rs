//! The order of `for (key in array)`.
//!
//! awk promises none, but scripts print in it all the time. gawk's follows from how it stores an array, which the
//! first subscript decides. Rather than store arrays that way, we work out where each key would have ended up.

use hashbrown::HashSet;
use tenantbox_command::{Budget, Stop};

use super::Key;

/// gawk's hash tables move to the next size when they hold three keys for each bucket.
const TABLE_SIZES: [u32; 8] = [13, 127, 1021, 8191, 131_071, 1_048_573, 8_388_593, 16_777_213];
const KEYS_PER_BUCKET: usize = 3;
/// gawk keeps natural numbers in sorted blocks, but only while the blocks have no more than this many empty slots.
const MOST_EMPTY_SLOTS: usize = 2048;

/// Reorders keys that are given in the order of their arrival.
pub fn as_gawk(keys: Vec<Key>, budget: &Budget) -> Result<Vec<Key>, Stop> {
    if !matches!(keys.first(), Some(Key::Integer(0..))) {
        return hashed(keys, budget);
    }
    let (mut sorted, mut others, mut blocks, mut slots) = (Vec::new(), Vec::new(), HashSet::new(), 0);
    for key in keys {
        budget.poll()?;
        match key {
            Key::Integer(number @ 0..) if slots + (1 << block_bits(number)) <= MOST_EMPTY_SLOTS + sorted.len() => {
                let bits = block_bits(number);
                slots += usize::from(blocks.insert(number >> bits << bits)) << bits;
                sorted.push(number);
            }
            other => others.push(other),
        }
    }
    sorted.sort_unstable();
    let mut ordered = hashed(others, budget)?;
    ordered.extend(sorted.into_iter().map(Key::Integer));
    Ok(ordered)
}

/// Blocks grow with the numbers in them.
fn block_bits(number: i32) -> u32 {
    let mut bits = number.max(1 << 10).ilog2().div_ceil(2);
    while bits > 10 {
        bits = bits.div_ceil(2);
    }
    bits
}

/// After an integer, integers get a table of their own, which is listed last. After a string, all are strings.
fn hashed(keys: Vec<Key>, budget: &Budget) -> Result<Vec<Key>, Stop> {
    let starts_with_integer = matches!(keys.first(), Some(Key::Integer(_)));
    let (mut strings, mut integers) = (Vec::new(), Vec::new());
    for key in keys {
        budget.poll()?;
        match key {
            Key::Integer(number) if starts_with_integer => integers.push((hash_integer(number), key)),
            _ => strings.push((hash_string(&key.to_text()), key)),
        }
    }
    arrange_in_buckets(&mut strings, 1, budget)?;
    arrange_in_buckets(&mut integers, 2, budget)?;
    Ok(strings.into_iter().chain(integers).map(|(_, key)| key).collect())
}

/// A bucket is a chain whose newest link comes first. When the table grows, its keys arrive anew in listed order.
fn arrange_in_buckets(keys: &mut [(u32, Key)], keys_per_link: usize, budget: &Budget) -> Result<(), Stop> {
    for size in TABLE_SIZES {
        budget.poll()?;
        let count = keys.len().min(size as usize * KEYS_PER_BUCKET - 1);
        keys[..count].sort_by_cached_key(|(hash, _)| hash % size);
        for bucket in keys[..count].chunk_by_mut(|left, right| left.0 % size == right.0 % size) {
            bucket.chunks_mut(keys_per_link).for_each(<[_]>::reverse);
            bucket.reverse();
        }
        if count == keys.len() {
            break;
        }
    }
    Ok(())
}

/// The sdbm hash, over signed bytes.
fn hash_string(text: &[u8]) -> u32 {
    text.iter().fold(0, |hash: u32, &byte| hash.wrapping_mul(65_599).wrapping_add_signed((byte as i8).into()))
}

/// The last step of Paul Hsieh's hash.
fn hash_integer(number: i32) -> u32 {
    [(3, 5), (4, 17), (25, 6)].into_iter().fold(number as u32, |hash, (left, right)| {
        let mixed = hash ^ (hash << left);
        mixed.wrapping_add(mixed >> right)
    })
}
