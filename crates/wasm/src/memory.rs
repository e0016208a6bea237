use std::ops::Range;

use tenantbox_command::{Error, Result};

/// A suspended guest's memory. Every access is checked, and a bad address ends the run.
pub struct Memory<'a>(&'a mut [u8]);

impl<'a> Memory<'a> {
    pub(crate) fn new(bytes: &'a mut [u8]) -> Self {
        Self(bytes)
    }

    pub fn get(&self, address: u64, length: u64) -> Result<&[u8]> {
        range(address, length).and_then(|range| self.0.get(range)).ok_or_else(bad_address)
    }

    pub fn get_mut(&mut self, address: u64, length: u64) -> Result<&mut [u8]> {
        range(address, length).and_then(|range| self.0.get_mut(range)).ok_or_else(bad_address)
    }

    /// Up to the first NUL.
    pub fn c_string(&self, address: u64) -> Result<&[u8]> {
        let rest = usize::try_from(address).ok().and_then(|start| self.0.get(start..));
        let text = rest.and_then(|rest| std::ffi::CStr::from_bytes_until_nul(rest).ok());
        Ok(text.ok_or_else(bad_address)?.to_bytes())
    }

    pub fn write(&mut self, address: u64, data: &[u8]) -> Result<()> {
        self.get_mut(address, data.len() as u64)?.copy_from_slice(data);
        Ok(())
    }

    /// Widened, since it is most often an address or a length.
    pub fn read_u32(&self, address: u64) -> Result<u64> {
        Ok(u32::from_le_bytes(self.array(address)?).into())
    }

    pub fn read_u64(&self, address: u64) -> Result<u64> {
        Ok(u64::from_le_bytes(self.array(address)?))
    }

    /// Keeps the low 32 bits.
    pub fn write_u32(&mut self, address: u64, value: u64) -> Result<()> {
        self.write(address, &(value as u32).to_le_bytes())
    }

    pub fn write_u64(&mut self, address: u64, value: u64) -> Result<()> {
        self.write(address, &value.to_le_bytes())
    }

    fn array<const N: usize>(&self, address: u64) -> Result<[u8; N]> {
        self.get(address, N as u64)?.try_into().map_err(|_| bad_address())
    }
}

fn range(address: u64, length: u64) -> Option<Range<usize>> {
    Some(usize::try_from(address).ok()?..usize::try_from(address.checked_add(length)?).ok()?)
}

fn bad_address() -> Error {
    Error::failed("the interpreter crashed: bad address")
}
