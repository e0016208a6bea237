//! What passes through the guest's imports. Numbers are 32-bit little-endian, and a field is its length and its bytes.

use tenantbox_command::{Budget, Bytes, Error, Result};
use tenantbox_net::Headers;

/// An HTTP request, or with no method a system call, whose name is the target.
pub struct Request {
    pub method: String,
    pub target: Bytes,
    pub headers: Headers,
    pub body: Bytes,
}

impl Request {
    pub fn decode(encoded: &[u8], budget: &Budget) -> Result<Self> {
        budget.reserve(encoded.len().saturating_mul(2))?;
        let rest = &mut Bytes::copy_from_slice(encoded);
        let (method, target) = (take_text(rest)?, take_field(rest)?);
        let mut headers = Headers::default();
        for _ in 0..take_number(rest)? {
            budget.poll()?;
            headers.add(take_text(rest)?, take_field(rest)?);
        }
        Ok(Self { method, target, headers, body: take_field(rest)? })
    }
}

fn take(rest: &mut Bytes, length: usize) -> Result<Bytes> {
    (length <= rest.len()).then(|| rest.split_to(length)).ok_or_else(|| Error::failed("malformed request"))
}

fn take_number(rest: &mut Bytes) -> Result<usize> {
    Ok(take(rest, 4)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn take_field(rest: &mut Bytes) -> Result<Bytes> {
    take_number(rest).and_then(|length| take(rest, length))
}

fn take_text(rest: &mut Bytes) -> Result<String> {
    Ok(String::from_utf8_lossy(&take_field(rest)?).into_owned())
}

/// The guest returns an answer, and raises each of the others.
pub enum Reply {
    Answer { status: u64, headers: Headers, body: Vec<u8> },
    ConnectionError(String),
    TimeoutError(String),
    ValueError(String),
}

impl Reply {
    pub fn outcome(&self) -> u64 {
        match self {
            Self::Answer { .. } => 0,
            Self::ConnectionError(_) => 1,
            Self::TimeoutError(_) => 2,
            Self::ValueError(_) => 3,
        }
    }

    pub fn encode(self, budget: &Budget) -> Result<Vec<u8>> {
        let (status, headers, body) = match self {
            Self::Answer { status, headers, body } => (status, headers, body),
            Self::ConnectionError(text) | Self::TimeoutError(text) | Self::ValueError(text) => return Ok(text.into()),
        };
        let mut encoded = [status as u32, headers.iter().count() as u32].map(u32::to_le_bytes).concat();
        for (name, value) in headers.iter() {
            put_field(&mut encoded, name.as_bytes());
            put_field(&mut encoded, String::from_utf8_lossy(value).as_bytes());
        }
        budget.grow(&mut encoded, body.len() + 4)?;
        put_field(&mut encoded, &body);
        Ok(encoded)
    }
}

fn put_field(encoded: &mut Vec<u8>, field: &[u8]) {
    encoded.extend((field.len() as u32).to_le_bytes());
    encoded.extend_from_slice(field);
}
