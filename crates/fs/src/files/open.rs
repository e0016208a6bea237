//! Opening files and devices, and the guard's say in it.

use crate::content::Content;
use crate::file::Writing;
use crate::mounts::{Place, View};
use crate::node::{Body, Node, READ, WRITE};
use crate::resolve::{Follow, Target};
use crate::{ChangeKind, Errno, File, FileKind, Files, OpenOptions, Opened, Protection, Result};

impl Files {
    pub fn open(&self, path: &[u8], options: OpenOptions) -> Result<Opened> {
        let options = OpenOptions { write: options.write || options.append, ..options };
        self.with_view(|view| {
            let target = self.resolve_to_open(view, path, options)?;
            let place = match target.found {
                _ if options.create && target.has_trailing_slash => return Err(Errno::IsDirectory),
                None if options.create => self.create_file(view, &target, options)?,
                Some(_) if options.create && options.exclusive => return Err(Errno::Exists),
                _ => self.admit(view, &target, options)?,
            };
            let node = view.node(place)?;
            if let Body::Device(device) = node.body {
                return device.map(Opened::Device).ok_or(Errno::NoDevice);
            }
            node.open_handles += 1;
            let writing = options.write.then(|| Writing {
                call: self.access.call.clone(),
                path: target.path().to_vec(),
                appends: options.append,
            });
            Ok(Opened::File(File::new(&self.access.mounts, place, options.read, writing)))
        })
    }

    fn resolve_to_open(&self, view: &mut View, path: &[u8], options: OpenOptions) -> Result<Target> {
        let follow = if options.create && options.exclusive { Follow::Never } else { Follow::Always };
        let mut target = Target::new();
        let resolved = target.resolve(view, &self.cwd, path, follow);
        if let Some(guard) = &self.access.guard
            && options.write
            && target.found.is_none()
            && target.path().starts_with(b"/dev/")
        {
            guard.check_device_write(target.path())?;
        }
        resolved.map(|()| target)
    }

    fn create_file(&self, view: &mut View, target: &Target, options: OpenOptions) -> Result<Place> {
        self.check_read(target, false, options)?;
        self.create(view, target, Node::new(Body::File(Content::default()), options.mode & 0o7777 & !self.umask))
    }

    /// Checks that an existing node may be opened, and truncates it if that was asked for.
    fn admit(&self, view: &mut View, target: &Target, options: OpenOptions) -> Result<Place> {
        let place = target.existing()?;
        if place.is_dir() && (options.write || options.create) {
            return Err(Errno::IsDirectory);
        }
        if place.kind == FileKind::File {
            self.check_read(target, view.node(place)?.is_protected, options)?;
        }
        view.require(place, if options.read { READ } else { 0 } | if options.write { WRITE } else { 0 })?;
        if place.kind == FileKind::File && options.write && options.truncate {
            view.tree(place.mount).set_size(place.id, 0)?;
            self.note(view, place, target.path(), ChangeKind::Modified);
        }
        Ok(place)
    }

    fn check_read(&self, target: &Target, was_protected: bool, options: OpenOptions) -> Result<()> {
        let Some(guard) = self.access.guard.as_ref().filter(|_| options.read) else { return Ok(()) };
        match guard.protection(target.path()) {
            Protection::Exempt => return Ok(()),
            Protection::Unlisted if !was_protected => return Ok(()),
            _ if options.found_by_walk => {}
            _ => guard.block_read(target.path()),
        }
        Err(Errno::PermissionDenied)
    }
}
