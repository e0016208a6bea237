//! The tree that every session starts from.

use std::sync::Arc;

use bytes::Bytes;

use crate::content::Content;
use crate::node::{Body, Directory, Entry, Name, Node, NodeId, ROOT};
use crate::store::Totals;
use crate::{Device, FileKind, USER_ID, path};

/// The directory that the volume covers.
pub(crate) const WORKSPACE: NodeId = 2;
const DESCRIPTOR_DIRECTORY: NodeId = 4;
/// `/dev/fd/N` is made up on demand, with this id plus N.
const FIRST_DESCRIPTOR: NodeId = 1 << 48;

const ETC: [(&str, &str); 5] = [
    ("group", "root:x:0:\nuser:x:1000:\n"),
    ("hostname", "sandbox\n"),
    ("hosts", "127.0.0.1\tlocalhost\n127.0.1.1\tsandbox\n::1\tlocalhost\n"),
    ("os-release", "PRETTY_NAME=\"tenantbox\"\nNAME=\"tenantbox\"\nID=tenantbox\n"),
    ("passwd", "root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\n"),
];

const DEVICES: [(&str, Option<Device>); 6] = [
    ("full", Some(Device::Full)),
    ("null", Some(Device::Null)),
    ("random", Some(Device::Random)),
    ("tty", None),
    ("urandom", Some(Device::Random)),
    ("zero", Some(Device::Zero)),
];

/// The system's files, with the given programs in `/usr/bin`. Build it once: clones share it, on any thread.
#[derive(Clone)]
pub struct Programs(Arc<Image>);

/// Nodes in the order of their ids.
#[derive(Clone)]
struct Image(Vec<Node>);

impl Programs {
    /// Takes each program's name and content.
    pub fn new(programs: impl IntoIterator<Item = (Vec<u8>, Bytes)>) -> Self {
        let mut image = Image(vec![system_node(Body::Directory(Directory::new(ROOT, 0)), 0o755)]);
        image.add_directory(ROOT, "workspace", 0o755);
        image.add_devices();
        image.add_writable_directories();
        let etc = image.add_directory(ROOT, "etc", 0o755);
        for (name, text) in ETC {
            image.add_file(etc, name.as_bytes(), text.as_bytes(), 0o644);
        }
        let bin = image.add_program_directories();
        for (name, content) in programs {
            image.add_file(bin, &name, &content, 0o755);
        }
        Self(Arc::new(image))
    }

    /// Adds files that scripts can read and run, and not change. Their paths are absolute and normal.
    pub fn with_files(mut self, files: &[(Vec<u8>, Vec<u8>)]) -> Self {
        let image = Arc::make_mut(&mut self.0);
        for (path, content) in files {
            let folder = path::components(path::dirname(path)).fold(ROOT, |parent, name| {
                let known = image.directory(parent).and_then(|directory| directory.known.get(name)).copied();
                known.map_or_else(|| image.add_directory(parent, name, 0o755), |entry| entry.id)
            });
            image.add_file(
                folder,
                path::basename(path),
                content,
                if content.starts_with(b"#!") { 0o755 } else { 0o644 },
            );
        }
        self
    }

    pub(crate) fn totals(&self) -> Totals {
        let nodes = self.0.0.len();
        Totals { used_bytes: 0, nodes: nodes as u64, next_node: ROOT + nodes as NodeId }
    }

    pub(crate) fn node(&self, id: NodeId) -> Option<Node> {
        if id >= FIRST_DESCRIPTOR {
            return Some(descriptor_node(i32::try_from(id - FIRST_DESCRIPTOR).ok()?));
        }
        let node = self.0.get(id)?;
        let Body::Directory(directory) = &node.body else { return Some(node.clone()) };
        let count = if id == DESCRIPTOR_DIRECTORY { u64::MAX } else { directory.count };
        Some(Node { body: Body::Directory(Directory::new(directory.parent, count)), ..*node })
    }

    pub(crate) fn entry(&self, parent: NodeId, name: &[u8]) -> Option<Entry> {
        if parent == DESCRIPTOR_DIRECTORY {
            let number: u32 = str::from_utf8(name).ok()?.parse().ok()?;
            let is_plain = number.to_string().as_bytes() == name;
            return is_plain.then(|| Entry { id: FIRST_DESCRIPTOR + NodeId::from(number), kind: FileKind::Fifo });
        }
        self.0.directory(parent)?.known.get(name).copied()
    }

    pub(crate) fn entries(&self, parent: NodeId) -> Vec<(Name, Entry)> {
        if parent == DESCRIPTOR_DIRECTORY {
            let standard = |digit| Some((Name::from([digit]), self.entry(parent, &[digit])?));
            return (b'0'..=b'2').filter_map(standard).collect();
        }
        self.0.directory(parent).into_iter().flat_map(|directory| directory.known.clone()).collect()
    }
}

impl Image {
    fn get(&self, id: NodeId) -> Option<&Node> {
        self.0.get(usize::try_from(id - ROOT).ok()?)
    }

    fn directory(&self, id: NodeId) -> Option<&Directory> {
        if let Body::Directory(directory) = &self.get(id)?.body { Some(directory) } else { None }
    }

    fn add_devices(&mut self) {
        let dev = self.add_directory(ROOT, "dev", 0o755);
        let descriptors = self.add_directory(dev, "fd", 0o755);
        debug_assert_eq!(descriptors, DESCRIPTOR_DIRECTORY);
        for (name, device) in DEVICES {
            self.add(dev, name.as_bytes(), system_node(Body::Device(device), 0o666));
        }
        for (number, name) in (0..).zip(["stdin", "stdout", "stderr"]) {
            self.add(dev, name.as_bytes(), descriptor_node(number));
        }
    }

    fn add_writable_directories(&mut self) {
        self.add_directory(ROOT, "tmp", 0o1777);
        let var = self.add_directory(ROOT, "var", 0o755);
        self.add_directory(var, "tmp", 0o1777);
        let home = self.add_directory(ROOT, "home", 0o755);
        let own = system_node(Body::Directory(Directory::new(home, 0)), 0o755);
        self.add(home, b"user", Node { owner: USER_ID, ..own });
    }

    /// Returns `/usr/bin`.
    fn add_program_directories(&mut self) -> NodeId {
        self.add(ROOT, b"bin", system_node(Body::Symlink(Name::from(*b"usr/bin")), 0o777));
        let usr = self.add_directory(ROOT, "usr", 0o755);
        let local = self.add_directory(usr, "local", 0o755);
        for (parent, name) in [(ROOT, "sbin"), (usr, "sbin"), (local, "bin"), (local, "sbin")] {
            self.add_directory(parent, name, 0o755);
        }
        self.add_directory(usr, "bin", 0o755)
    }

    fn add_directory(&mut self, parent: NodeId, name: impl AsRef<[u8]>, mode: u32) -> NodeId {
        self.add(parent, name.as_ref(), system_node(Body::Directory(Directory::new(parent, 0)), mode))
    }

    fn add_file(&mut self, parent: NodeId, name: &[u8], bytes: &[u8], mode: u32) {
        let mut content = Content::default();
        content.write(0, bytes);
        self.add(parent, name, system_node(Body::File(content), mode));
    }

    fn add(&mut self, parent: NodeId, name: &[u8], node: Node) -> NodeId {
        let entry = Entry { id: ROOT + self.0.len() as NodeId, kind: node.kind() };
        self.0.push(node);
        let parent = &mut self.0[(parent - ROOT) as usize];
        parent.links += u32::from(entry.kind == FileKind::Directory);
        if let Body::Directory(directory) = &mut parent.body {
            directory.known.insert(name.into(), entry);
            directory.count = directory.known.len() as u64;
        }
        entry.id
    }
}

fn system_node(body: Body, mode: u32) -> Node {
    let links = if matches!(body, Body::Directory(_)) { 2 } else { 1 };
    Node { owner: 0, links, is_backed: true, ..Node::new(body, mode) }
}

fn descriptor_node(number: i32) -> Node {
    system_node(Body::Device(Some(Device::Descriptor(number))), 0o666)
}
