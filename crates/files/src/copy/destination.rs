//! Which operands are sources, and where each of them goes.

use tenantbox_command::fs::{self, Metadata, path};
use tenantbox_command::{Args, Errno, Error, Result, quote};

use crate::report::Explain;

pub const DIRECTORY_OPTION: (&str, &str) = ("-t, --target-directory=DIRECTORY", "put all operands into DIRECTORY");
pub const FILE_OPTION: (&str, &str) =
    ("-T, --no-target-directory", "take DEST as the new name, even if it is a directory");
pub const STRIP_OPTION: (&str, &str) = ("--strip-trailing-slashes", "remove slashes from the end of each SOURCE");

#[derive(Clone, Copy)]
pub enum Destination<'a> {
    Named(&'a [u8]),
    Directory(&'a [u8]),
}

impl<'a> Destination<'a> {
    /// Splits the operands. `look_up` decides whether a symlink to a directory counts as one.
    pub fn from_args(
        args: &Args<'a>,
        look_up: impl Fn(&[u8]) -> fs::Result<Metadata>,
    ) -> Result<(Vec<&'a [u8]>, Self)> {
        let check_directory = |path| if look_up(path)?.is_dir() { Ok(()) } else { Err(Errno::NotDirectory) };
        if args.values("-t").count() > 1 {
            return Err(Error::failed("multiple target directories specified"));
        }
        let (sources, destination) = match (&args.operands[..], args.value("-t")) {
            ([], _) => return Err(Error::usage("missing file operand")),
            (_, Some(_)) if args.has("-T") => {
                return Err(Error::failed("cannot combine --target-directory (-t) and --no-target-directory (-T)"));
            }
            (sources, Some(directory)) => {
                check_directory(directory).explain("target directory", directory)?;
                (sources, Self::Directory(directory))
            }
            ([only], None) => {
                let only = quote::always(only);
                return Err(Error::usage(format_args!("missing destination file operand after {only}")));
            }
            ([_, _, extra, ..], None) if args.has("-T") => {
                return Err(Error::usage(format_args!("extra operand {}", quote::always(extra))));
            }
            ([sources @ .., last], None) => match check_directory(last) {
                Ok(()) if !args.has("-T") => (sources, Self::Directory(last)),
                Err(errno) if sources.len() > 1 => return Err(errno).explain("target", last),
                _ => (sources, Self::Named(last)),
            },
        };
        let strips = args.last_of(&[STRIP_OPTION.0]).is_some();
        let strip = |&source: &&'a [u8]| if strips { path::trim_trailing_slashes(source) } else { source };
        Ok((sources.iter().map(strip).collect(), destination))
    }

    pub fn for_source(self, source: &[u8]) -> Vec<u8> {
        match (self, path::basename(source)) {
            (Self::Named(name), _) => name.to_vec(),
            // `..` would put the copy beside the directory, and `/` would put it in place of the source.
            (Self::Directory(directory), b".." | b"/") => path::join(directory, b"."),
            (Self::Directory(directory), name) => path::join(path::trim_trailing_slashes(directory), name),
        }
    }
}
