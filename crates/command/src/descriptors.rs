use std::rc::Rc;

use crate::Stream;

/// A process's open streams by number. Copied on write, so cheap to clone.
#[derive(Clone, Default)]
pub struct Descriptors(Rc<Vec<(i32, Stream)>>);

impl Descriptors {
    pub fn standard(stdin: Stream, stdout: Stream, stderr: Stream) -> Self {
        Self(Rc::new(vec![(0, stdin), (1, stdout), (2, stderr)]))
    }

    pub fn get(&self, number: i32) -> Option<&Stream> {
        self.0.iter().find(|(open, _)| *open == number).map(|(_, stream)| stream)
    }

    /// Opens the descriptor, or closes it with `None`. Returns what it held.
    pub fn set(&mut self, number: i32, stream: Option<Stream>) -> Option<Stream> {
        let table = Rc::make_mut(&mut self.0);
        let previous = table.iter().position(|(open, _)| *open == number).map(|index| table.swap_remove(index).1);
        table.extend(stream.map(|stream| (number, stream)));
        previous
    }
}
