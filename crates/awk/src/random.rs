//! `rand`, with gawk's sequence for each seed, so that a seeded script makes the same data here.

const DEGREE: usize = 63;
const SHUFFLE_SIZE: usize = 512;

/// BSD's additive feedback generator, behind a Bays-Durham shuffle.
pub struct Random {
    state: [u32; DEGREE],
    position: usize,
    shuffle: Vec<u32>,
    last: u32,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        let mut state = [seed; DEGREE];
        for index in 1..DEGREE {
            state[index] = park_miller(state[index - 1]);
        }
        let mut random = Self { state, position: 0, shuffle: Vec::new(), last: 0 };
        random.shuffle = (0..SHUFFLE_SIZE).map(|_| random.unshuffled()).collect();
        random.last = random.unshuffled();
        (0..10 * DEGREE).for_each(|_| _ = random.shuffled());
        random
    }

    /// At least 0 and less than 1.
    pub fn fraction(&mut self) -> f64 {
        const RANGE: f64 = (1u32 << 31) as f64;
        loop {
            let (low, high) = (f64::from(self.shuffled()), f64::from(self.shuffled()));
            // Adding a half first rounds the lowest bits as gawk does.
            let fraction = (0.5 + (low / RANGE + high) / RANGE) - 0.5;
            if fraction < 1.0 {
                return fraction;
            }
        }
    }

    fn shuffled(&mut self) -> u32 {
        let fresh = self.unshuffled();
        self.last = std::mem::replace(&mut self.shuffle[self.last as usize % SHUFFLE_SIZE], fresh);
        self.last
    }

    fn unshuffled(&mut self) -> u32 {
        let next = (self.position + 1) % DEGREE;
        self.state[next] = self.state[next].wrapping_add(self.state[self.position]);
        self.position = next;
        self.state[next] >> 1
    }
}

fn park_miller(previous: u32) -> u32 {
    let previous = if previous == 0 { 123_459_876 } else { i64::from(previous as i32) };
    (previous * 16_807).rem_euclid(i32::MAX.into()) as u32
}
