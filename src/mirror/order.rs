//! What the host tells a machine to do: calls of the functions in `shell/`, as one line.

use bstr::ByteSlice;

/// So many of the longest paths still fit in a program's arguments.
const PATHS_AT_A_TIME: usize = 100;

#[derive(Default)]
pub struct Order(Vec<u8>);

impl Order {
    pub fn call(&mut self, function: &str, arguments: &[&[u8]]) -> &mut Self {
        self.0.extend_from_slice(function.as_bytes());
        for argument in arguments {
            self.0.push(b' ');
            self.0.extend(quote(argument).replace("\n", r#"'"$nl"'"#));
        }
        self.0.push(b';');
        self
    }

    pub fn call_on_all(&mut self, function: &str, paths: &[Vec<u8>]) {
        for batch in paths.chunks(PATHS_AT_A_TIME) {
            self.call(function, &batch.iter().map(Vec::as_slice).collect::<Vec<_>>());
        }
    }

    pub fn line(&self) -> Vec<u8> {
        [&self.0[..], b"\n"].concat()
    }
}

/// One word for `sh`, which has no way to hold a NUL.
pub fn quote(text: &[u8]) -> Vec<u8> {
    [b"'", &text.replace("\0", "").replace("'", r"'\''")[..], b"'"].concat()
}
