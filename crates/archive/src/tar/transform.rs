//! Renaming members: `--strip-components`, and `--transform`, whose substitutions `sed` itself makes.

use bstr::ByteSlice;
use tenantbox_command::fs::path;
use tenantbox_command::{Error, Reader, Result, Stream};

use super::Tar;
use super::header::{Member, kind};

/// The flags that say which names a transform changes. Their capitals say which it does not.
const MEMBER_NAMES: u8 = b'r';
const SYMLINK_TARGETS: u8 = b's';
const HARD_LINK_TARGETS: u8 = b'h';

pub struct Transform {
    sed: Vec<Vec<u8>>,
    spared: Vec<u8>,
}

impl Transform {
    /// `s/old/new/FLAGS`, any number of times with `;` between.
    pub fn parse_list(mut text: &[u8]) -> Result<Vec<Self>> {
        let mut transforms = Vec::new();
        while !text.is_empty() {
            let length = substitution_length(text).ok_or_else(|| Error::usage("Invalid transform expression"))?;
            let (substitution, rest) = text.split_at(length);
            let (flags, rest) = rest.split_once_str(";").unwrap_or((rest, b""));
            transforms.push(Self::new(substitution.to_vec(), flags)?);
            text = rest;
        }
        Ok(transforms)
    }

    fn new(mut script: Vec<u8>, flags: &[u8]) -> Result<Self> {
        let mut spared = Vec::new();
        for &flag in flags {
            match flag {
                b'g' | b'i' | b'0'..=b'9' => script.push(flag),
                b'R' | b'S' | b'H' => spared.push(flag.to_ascii_lowercase()),
                MEMBER_NAMES | SYMLINK_TARGETS | HARD_LINK_TARGETS | b'x' => {}
                _ => {
                    return Err(Error::usage(format_args!(
                        "Unknown flag in transform expression: {}",
                        [flag].as_bstr()
                    )));
                }
            }
        }
        let options = if flags.contains(&b'x') { "-zE" } else { "-z" };
        Ok(Self { sed: vec!["sed".into(), options.into(), script], spared })
    }
}

/// Up to and with the third delimiter.
fn substitution_length(text: &[u8]) -> Option<usize> {
    let [b's', delimiter, ..] = *text else { return None };
    let mut is_escaped = false;
    let mut ends = (2..text.len()).filter(|&index| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && text[index] == b'\\';
        !was_escaped && text[index] == delimiter
    });
    Some(ends.nth(1)? + 1)
}

/// Empty if the name has no more than `count` components.
fn strip_components(mut name: &[u8], count: usize) -> &[u8] {
    for _ in 0..count.min(name.len()) {
        let component = name.iter().take_while(|&&byte| byte != b'/').count();
        name = &name[component + name[component..].iter().take_while(|&&byte| byte == b'/').count()..];
    }
    name
}

fn put_under(top: &[u8], name: &mut Vec<u8>) {
    let first = path::components(name).find(|component| *component != b".");
    if !name.is_empty() && first != Some(top) {
        *name = [top, b"/", name].concat();
    }
}

impl Tar<'_, '_> {
    pub(super) fn renamed_for_storing(&mut self, member: &Member) -> Result<Member> {
        self.renamed(member, 0)
    }

    pub(super) fn renamed_for_extraction(&mut self, member: &Member) -> Result<Member> {
        let mut renamed = self.renamed(member, self.options.extracting.stripped_components)?;
        if let Some(top) = self.options.top_directory() {
            put_under(top, &mut renamed.name);
            if member.kind == kind::HARD_LINK {
                put_under(top, &mut renamed.link);
            }
        }
        Ok(renamed)
    }

    fn renamed(&mut self, member: &Member, stripped: usize) -> Result<Member> {
        let name = path::trim_trailing_slashes(self.confine(&member.name, "member names"));
        let mut name = strip_components(&self.transformed(name, MEMBER_NAMES)?, stripped).to_vec();
        if member.kind == kind::DIRECTORY && !matches!(name[..], [] | [.., b'/']) {
            name.push(b'/');
        }
        let link = match member.kind {
            kind::SYMLINK => self.transformed(&member.link, SYMLINK_TARGETS)?,
            kind::HARD_LINK => {
                let link = self.confine(&member.link, "hard link targets");
                strip_components(&self.transformed(link, HARD_LINK_TARGETS)?, stripped).to_vec()
            }
            _ => Vec::new(),
        };
        Ok(Member { name, link, ..member.clone() })
    }

    fn transformed(&self, name: &[u8], role: u8) -> Result<Vec<u8>> {
        let budget = self.context.budget;
        let mut name = name.to_vec();
        for transform in self.options.transforms.iter().filter(|transform| !transform.spared.contains(&role)) {
            let (output, pipe) = Stream::capture(budget);
            let mut process = self.context.process.clone();
            process.descriptors.set(0, Some(Stream::from_bytes(name)));
            process.descriptors.set(1, Some(pipe));
            if process.exec(transform.sed.clone())? != 0 {
                return Err(Error::usage("Invalid transform expression"));
            }
            drop(process);
            name = Reader::new(output, budget).read_to_end()?.into();
        }
        Ok(name)
    }
}
