use bstr::ByteSlice;

/// In one request.
pub const MOST_HEADERS: usize = 1000;

/// Header lines in order. Names keep their case, and are compared without it.
#[derive(Clone, Default)]
pub struct Headers(Vec<(String, Vec<u8>)>);

impl Headers {
    /// Splits `Name: value`.
    pub fn split_line(line: &[u8]) -> Option<(String, &[u8])> {
        let (name, value) = line.split_once_str(":")?;
        Some((name.to_str_lossy().into_owned(), value.trim_ascii()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_slice()))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        self.iter().filter(move |(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.all(name).next()
    }

    pub fn add(&mut self, name: impl Into<String>, value: impl Into<Vec<u8>>) {
        self.0.push((name.into(), value.into()));
    }

    pub fn set(&mut self, name: &str, value: impl Into<Vec<u8>>) {
        self.remove(name);
        self.add(name, value);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
    }

    /// Each as it is on the wire, without its line ending.
    pub fn lines(&self) -> impl Iterator<Item = Vec<u8>> {
        self.iter().map(|(name, value)| [name.as_bytes(), b": ", value].concat())
    }
}
