//! Writes `/workspace`, as it was at one moment, to a tar archive.

use std::io::{self, BufWriter, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use tenantbox_fs::{self as fs, Call, Errno, File, Files, Metadata, Mounts, OpenOptions, path};

use super::archive::{Kind, Member, Writer};
use super::host::{BUFFER_BYTES, Target};
use super::options::{Exclusions, Selection, in_workspace};
use super::staging::{Attributes, FirstNames, is_staging_folder};
use super::{Job, freeze};
use crate::error::{Error, Result};
use crate::home::Home;
use crate::{file_methods, programs};

pub fn write(home: &Home, path: &Path, selection: &Selection, is_gzip: bool, job: &Job) -> Result<()> {
    let (tenant, sandbox) = (home.tenant(), &home.sandbox);
    let frozen = freeze(tenant)?;
    let files = Files::new(&Mounts::new(&frozen, &programs::files(sandbox), sandbox.quotas()), &Call::default(), None);
    let from = file_methods::absolute(selection.from.as_deref().unwrap_or("."));
    let top = in_workspace("from", &files.realpath(&from).map_err(|errno| Error::file(&from, errno))?)?;
    let exclusions = selection.exclusions(job)?;

    let target = Target::create(path, tenant.path())?;
    let export = Export { files, top, exclusions, target: &target, job };
    if is_gzip {
        let mut compressor = GzEncoder::new(&target.file, Compression::default());
        export.write_to(&mut compressor)?;
        compressor.finish().map_err(|error| target.failed(error))?;
    } else {
        export.write_to(&mut &target.file)?;
    }
    target.publish()
}

struct Export<'a> {
    files: Files,
    top: Vec<u8>,
    exclusions: Exclusions<'a>,
    target: &'a Target,
    job: &'a Job,
}

impl Export<'_> {
    fn write_to(&self, output: &mut dyn Write) -> Result<()> {
        let mut archive = Writer::new(BufWriter::with_capacity(BUFFER_BYTES, output));
        let mut first_names = FirstNames::new();
        let mut pending = self.children(b"")?;
        while let Some(name) = pending.pop() {
            let path = path::join(&self.top, &name);
            let failed = |errno| Error::file(&path, errno);
            let metadata = self.files.lstat(&path).map_err(failed)?;
            if is_staging_folder(&path) || self.exclusions.cover(&name, metadata.is_dir())? {
                continue;
            }
            let shared = (metadata.links > 1 && !metadata.is_dir()).then_some(metadata.inode);
            let member = |kind| Member { name: name.clone(), kind, attributes: attributes(&metadata) };
            if let Some(first_name) = first_names.earlier(shared, &name) {
                self.written(archive.start(&member(Kind::HardLink(first_name.to_vec()))))?;
            } else if metadata.is_dir() {
                self.written(archive.start(&member(Kind::Folder)))?;
                pending.extend(self.children(&name)?);
            } else if metadata.is_symlink() {
                self.written(archive.start(&member(Kind::Symlink(self.files.read_link(&path).map_err(failed)?))))?;
            } else {
                let file = file_methods::open(&self.files, &path, OpenOptions::READ).map_err(failed)?;
                let kind = Kind::file(metadata.size, file.data_ranges().map_err(failed)?);
                self.add_file(&mut archive, &member(kind), &file)?;
            }
            self.job.count_entry()?;
        }
        self.written(archive.finish())
    }

    /// Last first, as a stack wants them.
    fn children(&self, folder: &[u8]) -> Result<Vec<Vec<u8>>> {
        let path = path::join(&self.top, folder);
        let entries = self.files.read_dir(&path).map_err(|errno| Error::file(&path, errno))?;
        Ok(entries.iter().rev().map(|entry| path::join(folder, &entry.name)).collect())
    }

    fn add_file(&self, archive: &mut Writer<impl Write>, member: &Member, file: &File) -> Result<()> {
        self.written(archive.start(member))?;
        for range in member.kind.data_ranges() {
            let mut rest = range.clone();
            while !rest.is_empty() {
                let piece = read_start(file, &rest).map_err(|errno| Error::file(&member.name, errno))?;
                let piece = piece.as_ref();
                self.written(archive.write_content(piece))?;
                self.job.count_bytes(piece.len() as u64)?;
                rest.start += piece.len() as u64;
            }
        }
        Ok(())
    }

    fn written(&self, outcome: io::Result<()>) -> Result<()> {
        outcome.map_err(|error| self.target.failed(error))
    }
}

fn attributes(metadata: &Metadata) -> Attributes {
    Attributes { mode: metadata.mode, modified: metadata.modified }
}

/// At least one of the first bytes of `range`.
fn read_start(file: &File, range: &Range<u64>) -> fs::Result<impl AsRef<[u8]> + use<>> {
    file.seek(SeekFrom::Start(range.start))?;
    let mut piece = file.read_chunk()?;
    piece.truncate(usize::try_from(range.end - range.start).unwrap_or(usize::MAX));
    if piece.is_empty() { Err(Errno::Io) } else { Ok(piece) }
}
