//! What a client speaks in a tunnel, told from its first bytes.

/// The first byte of a TLS handshake.
const TLS_RECORD: u8 = 22;
const LONGEST_METHOD: usize = 32;
/// Servers skip blank lines ahead of a request, however many.
const MOST_UNDECIDED_BYTES: usize = 256;
const STARTS_OF_TARGETS: [&[u8]; 4] = [b"/", b"*", b"http://", b"https://"];

pub enum Protocol {
    Tls,
    Http,
    Other,
}

impl Protocol {
    /// `None` while `opening` may still become a request of HTTP, or something else.
    pub fn of(opening: &[u8]) -> Option<Self> {
        if opening.first() == Some(&TLS_RECORD) {
            return Some(Self::Tls);
        }
        let line = opening.trim_ascii_start();
        let is_of_method = |byte: &&u8| byte.is_ascii_alphabetic() || b"-_".contains(byte);
        let (method, rest) = line.split_at(line.iter().take_while(is_of_method).count());
        if method.len() > LONGEST_METHOD || rest.first().is_some_and(|byte| !b" \t".contains(byte)) {
            return Some(Self::Other);
        }
        let target = rest.trim_ascii_start();
        let agrees = |start: &&[u8]| start.iter().zip(target).all(|(own, given)| own.eq_ignore_ascii_case(given));
        match STARTS_OF_TARGETS.into_iter().find(agrees) {
            None => Some(Self::Other),
            Some(start) => (target.len() >= start.len() || opening.len() > MOST_UNDECIDED_BYTES).then_some(Self::Http),
        }
    }
}
