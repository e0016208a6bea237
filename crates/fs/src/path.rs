//! Paths as bytes. Nothing here looks at a filesystem.

/// `name` under `directory`, or `name` itself if it is absolute or `directory` is empty.
pub fn join(directory: &[u8], name: &[u8]) -> Vec<u8> {
    if name.starts_with(b"/") || directory.is_empty() {
        return name.to_vec();
    }
    let separator: &[u8] = if directory.ends_with(b"/") { b"" } else { b"/" };
    [directory, separator, name].concat()
}

/// What `basename` prints.
pub fn basename(path: &[u8]) -> &[u8] {
    let trimmed = trim_trailing_slashes(path);
    match trimmed.iter().rposition(|&byte| byte == b'/') {
        Some(slash) if trimmed != b"/" => &trimmed[slash + 1..],
        _ => trimmed,
    }
}

/// What `dirname` prints.
pub fn dirname(path: &[u8]) -> &[u8] {
    let trimmed = trim_trailing_slashes(path);
    match trimmed.iter().rposition(|&byte| byte == b'/') {
        Some(slash) => trim_trailing_slashes(&trimmed[..=slash]),
        None => b".",
    }
}

/// Keeps a lone `/`.
pub fn trim_trailing_slashes(path: &[u8]) -> &[u8] {
    let end = path.iter().rposition(|&byte| byte != b'/').map_or(path.len().min(1), |last| last + 1);
    &path[..end]
}

pub fn components(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|component| !component.is_empty())
}

/// An absolute path without `.`, `..` or repeated slashes, by spelling alone: symlinks are not followed.
pub fn normalize(absolute: &[u8]) -> Vec<u8> {
    let mut normal = Vec::with_capacity(absolute.len());
    for component in components(absolute) {
        match component {
            b"." => {}
            b".." => normal.truncate(normal.iter().rposition(|&byte| byte == b'/').unwrap_or(0)),
            name => {
                normal.push(b'/');
                normal.extend_from_slice(name);
            }
        }
    }
    if normal.is_empty() {
        normal.push(b'/');
    }
    normal
}
