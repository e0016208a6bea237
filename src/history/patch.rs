//! Writes differences as git does, for people to read and for `git apply` or `patch -p1`.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use bstr::{ByteSlice, ByteVec};
use tenantbox_budget::{self as budget, Budget, Interrupt, Stop};
use tenantbox_diff::engine::{self, Effort};
use tenantbox_diff::{quote, unified_heading};
use tenantbox_fs::{Difference, FileKind, Side};

use crate::error::{Code, Error, Result};
use crate::sandbox::Sandbox;

const CONTEXT_LINES: usize = 3;
/// A home's own limits are for scripts, and may be too tight for the host's work.
const LIMITS: budget::Limits = budget::Limits { timeout: Duration::from_secs(120), memory_bytes: 1 << 30 };
const MOST_LINES: usize = 500_000;
/// git's names for no file and for an empty one. `patch` needs them to create or delete an empty file.
const NO_BLOB: &str = "0000000";
const EMPTY_BLOB: &str = "e69de29";

pub(super) fn write(differences: Vec<Difference>, sandbox: &Arc<Sandbox>) -> Result<String> {
    let sandbox = sandbox.clone();
    let (written, stop) = budget::run(LIMITS, Interrupt::default(), move |budget| {
        let mut patch = Patch { sandbox: &sandbox, budget, notices: Vec::new(), body: Vec::new() };
        differences.into_iter().try_for_each(|difference| patch.add(difference))?;
        // After a file's header, git would take a notice to be about that file.
        patch.notices.append(&mut patch.body);
        Ok::<_, Stop>(patch.notices.into_string_lossy())
    });
    written.and_then(std::result::Result::ok).ok_or_else(|| {
        let cause = stop.unwrap_or(Stop::Panicked);
        Error::new(Code::ResourceLimit, format_args!("The diff was not finished: {cause}. Compare closer snapshots."))
    })
}

struct Patch<'a> {
    sandbox: &'a Sandbox,
    budget: Budget,
    /// A line for each change that has no hunks. Both programs skip them.
    notices: Vec<u8>,
    body: Vec<u8>,
}

/// A file or a symlink, with its secrets redacted.
struct Text {
    mode: u32,
    bytes: Vec<u8>,
}

impl Patch<'_> {
    fn add(&mut self, Difference { path, before, after }: Difference) -> std::result::Result<(), Stop> {
        self.budget.poll()?;
        let Some(name) = path.strip_prefix(b"/workspace/") else { return Ok(()) };
        let name = self.sandbox.redactor.bytes(name.to_vec());
        let sides = [before, after].map(|side| side.filter(|side| side.kind != FileKind::Directory));
        let has_same_bytes = matches!(&sides, [Some(old), Some(new)] if old.bytes.is_some() && old.bytes == new.bytes);
        let kinds = sides.each_ref().map(|side| side.as_ref().map(|side| side.kind));
        let is_edit = kinds == [Some(FileKind::File); 2];
        if has_same_bytes && kinds == [Some(FileKind::Symlink); 2] {
            return Ok(());
        }
        let withheld = sides.iter().flatten().find_map(|side| self.reason_to_withhold(&path, side));
        if let Some(reason) = withheld.filter(|_| !(has_same_bytes && is_edit)) {
            self.notice(reason, &name, kinds.map(|kind| kind.is_some()));
            return Ok(());
        }
        match sides.map(|side| side.map(|side| self.text(side))) {
            [Some(old), Some(new)] if is_edit => {
                if old.bytes == new.bytes && !has_same_bytes {
                    self.notice("Secrets in files", &name, [true; 2]);
                }
                self.edit(&name, &old, &new)
            }
            [old, new] => {
                old.map_or(Ok(()), |old| self.whole(&name, &old, false))?;
                new.map_or(Ok(()), |new| self.whole(&name, &new, true))
            }
        }
    }

    fn reason_to_withhold(&self, path: &[u8], side: &Side) -> Option<&'static str> {
        let is_protected = side.kind == FileKind::File && (side.is_protected || self.sandbox.policy.is_protected(path));
        match &side.bytes {
            _ if is_protected => Some("Protected files"),
            Some(bytes) if bytes.contains(&0) || !bytes.is_utf8() => Some("Binary files"),
            Some(bytes) if bytes.find_iter("\n").nth(MOST_LINES).is_none() => None,
            _ => Some("Large files"),
        }
    }

    fn text(&self, side: Side) -> Text {
        let mode = if side.kind == FileKind::Symlink { 0o120_000 } else { 0o100_000 | side.mode };
        Text { mode, bytes: self.sandbox.redactor.bytes(side.bytes.unwrap_or_default()) }
    }

    fn notice(&mut self, what: &str, name: &[u8], exists: [bool; 2]) {
        let [old, new] = labels(name, exists);
        self.notices.push_str(format!("{what} {old} and {new} differ\n"));
    }

    fn edit(&mut self, name: &[u8], old: &Text, new: &Text) -> std::result::Result<(), Stop> {
        if old.mode != new.mode || old.bytes != new.bytes {
            self.heading(name);
        }
        if old.mode != new.mode {
            self.body.push_str(format!("old mode {:o}\nnew mode {:o}\n", old.mode, new.mode));
        }
        self.hunks(labels(name, [true; 2]), [&old.bytes, &new.bytes])
    }

    fn whole(&mut self, name: &[u8], text: &Text, is_new: bool) -> std::result::Result<(), Stop> {
        self.heading(name);
        self.body.push_str(format!("{} file mode {:o}\n", if is_new { "new" } else { "deleted" }, text.mode));
        if text.bytes.is_empty() {
            let (old, new) = if is_new { (NO_BLOB, EMPTY_BLOB) } else { (EMPTY_BLOB, NO_BLOB) };
            self.body.push_str(format!("index {old}..{new}\n"));
        }
        self.hunks(labels(name, [!is_new, is_new]), if is_new { [b"", &text.bytes] } else { [&text.bytes, b""] })
    }

    fn heading(&mut self, name: &[u8]) {
        let [old, new] = labels(name, [true; 2]);
        self.body.push_str(format!("diff --git {old} {new}\n"));
    }

    fn hunks(&mut self, [old_label, new_label]: [String; 2], texts: [&[u8]; 2]) -> std::result::Result<(), Stop> {
        if texts[0] == texts[1] {
            return Ok(());
        }
        self.body.push_str(format!("--- {old_label}\n+++ {new_label}\n"));
        let (old, new) = (engine::split_lines(texts[0], &self.budget)?, engine::split_lines(texts[1], &self.budget)?);
        let effort = Effort { horizon: CONTEXT_LINES, is_minimal: false };
        let changes = engine::compare([&old, &new], Cow::Borrowed, effort, &self.budget)?;
        for hunk in changes.chunk_by(|earlier, later| later.old.start - earlier.old.end <= 2 * CONTEXT_LINES) {
            let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
            let (lead, trail) = (first.old.start.min(CONTEXT_LINES), (old.len() - last.old.end).min(CONTEXT_LINES));
            let ranges = [first.old.start - lead..last.old.end + trail, first.new.start - lead..last.new.end + trail];
            self.body.push_str(unified_heading(&ranges) + "\n");
            let mut next = ranges[0].start;
            for change in hunk {
                self.lines(b' ', &old[next..change.old.start]);
                self.lines(b'-', &old[change.old.clone()]);
                self.lines(b'+', &new[change.new.clone()]);
                next = change.old.end;
            }
            self.lines(b' ', &old[next..ranges[0].end]);
        }
        Ok(())
    }

    fn lines(&mut self, mark: u8, lines: &[&[u8]]) {
        for line in lines {
            self.body.push(mark);
            self.body.extend_from_slice(line);
            if !line.ends_with(b"\n") {
                self.body.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
}

fn labels(name: &[u8], exists: [bool; 2]) -> [String; 2] {
    [("a/", exists[0]), ("b/", exists[1])].map(|(prefix, exists)| match exists {
        true => quote(&[prefix.as_bytes(), name].concat()).into_string_lossy(),
        false => "/dev/null".into(),
    })
}
