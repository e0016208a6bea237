//! Keeps compiled guests on the host's disk, so that a machine compiles each one once.
//!
//! An entry is native code, so it is read only from a folder that nobody else can write. Its name says which engine
//! and which module it is for, and it ends with a hash of the rest. Whatever goes wrong, the guest is compiled anew.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "the cache is the host's, not a script's")]

use std::fs::{self, DirBuilder, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use wasmtime::{Engine, Module};

/// For each guest. Several versions of the package may share a machine.
const MOST_ENTRIES: usize = 4;
/// A process that has held the lock this long is taken to be stuck.
const LONGEST_WAIT: Duration = Duration::from_secs(180);
const LOCK_RETRY: Duration = Duration::from_millis(50);

/// Folders to try, in order. One that is read-only still serves what it has.
pub struct Cache {
    folders: Vec<PathBuf>,
}

impl Cache {
    /// `TENANTBOX_CACHE_DIR` alone if it is set, or else the user's cache folder and then the temporary one.
    pub fn of_this_user() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(folder) = variable("TENANTBOX_CACHE_DIR") {
            return Self { folders: vec![folder] };
        }
        let personal = variable(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" })
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .filter(|folder| folder.is_absolute());
        let temporary = env::temp_dir().join(format!("tenantbox-{}", owner::id()));
        Self { folders: personal.map(|folder| folder.join("tenantbox")).into_iter().chain([temporary]).collect() }
    }

    pub(crate) fn module(&self, engine: &Engine, name: &str, wasm: &[u8]) -> wasmtime::Result<Module> {
        let file_name = format!("{name}-{}.cwasm", key(engine, wasm));
        let find = || self.folders.iter().find_map(|folder| read(engine, folder, &file_name));
        if let Some(module) = find() {
            return Ok(module);
        }
        let locked = self.folders.iter().find_map(|folder| Some((folder, lock(folder, name).ok()?)));
        // The process that held the lock may have compiled it meanwhile.
        if let Some(module) = find() {
            return Ok(module);
        }
        tracing::info!(guest = name, "compiling");
        let compiled = engine.precompile_module(wasm)?;
        match locked.as_ref().map(|(folder, _)| write(folder, name, &file_name, &compiled)) {
            Some(Ok(())) => {}
            Some(Err(error)) => tracing::warn!(guest = name, %error, "the compiled guest could not be cached"),
            None => tracing::warn!(guest = name, "no private, writable folder for the cache: set TENANTBOX_CACHE_DIR"),
        }
        deserialize(engine, &compiled, None)
    }
}

fn key(engine: &Engine, wasm: &[u8]) -> String {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let hash = blake3::Hasher::new().update(&settings.finish().to_le_bytes()).update(wasm).finalize();
    hash.to_hex().chars().take(32).collect()
}

/// It covers the name, so that one entry cannot stand in for another.
fn seal(file_name: &str, compiled: &[u8]) -> [u8; blake3::OUT_LEN] {
    blake3::Hasher::new().update(file_name.as_bytes()).update(compiled).finalize().into()
}

fn read(engine: &Engine, folder: &Path, file_name: &str) -> Option<Module> {
    fs::metadata(folder).ok().filter(owner::alone_can_write)?;
    let path = folder.join(file_name);
    // Opening a pipe would wait for ever.
    fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file)?;
    let mut file = File::open(path).ok()?;
    file.metadata().ok().filter(owner::alone_can_write)?;
    let mut content = Vec::new();
    io::Read::read_to_end(&mut file, &mut content).ok()?;
    let (compiled, _) = content.split_last_chunk().filter(|(compiled, end)| seal(file_name, compiled) == **end)?;
    deserialize(engine, compiled, Some(file)).ok()
}

/// Linux gets a copy, which no later damage to the file can reach. Elsewhere only a file can be mapped copy-on-write.
#[expect(unsafe_code, reason = "wasmtime cannot check native code")]
fn deserialize(engine: &Engine, compiled: &[u8], file: Option<File>) -> wasmtime::Result<Module> {
    let file = file.filter(|_| cfg!(not(target_os = "linux")));
    // SAFETY: this engine has just made the code, or it is sealed in a file that only this user can write. Entries
    // are replaced by renaming, and never changed in place.
    unsafe {
        let mapped = file.and_then(|file| Module::deserialize_open_file(engine, file).ok());
        mapped.map_or_else(|| Module::deserialize(engine, compiled), Ok)
    }
}

/// Waits for any other process that is compiling this guest. Fails if the folder will not do.
fn lock(folder: &Path, name: &str) -> io::Result<File> {
    owner::private_folder(DirBuilder::new().recursive(true)).create(folder)?;
    if !owner::alone_can_write(&fs::metadata(folder)?) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let file = owner::private_file(File::options().write(true).create(true).truncate(false))
        .open(folder.join(format!("{name}.lock")))?;
    let started = Instant::now();
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && started.elapsed() < LONGEST_WAIT {
        thread::sleep(LOCK_RETRY);
    }
    Ok(file)
}

fn write(folder: &Path, name: &str, file_name: &str, compiled: &[u8]) -> io::Result<()> {
    let partial = folder.join(format!("{file_name}.{}.partial", std::process::id()));
    let written = owner::private_file(File::options().write(true).create(true).truncate(true))
        .open(&partial)
        .and_then(|mut file| file.write_all(compiled).and_then(|()| file.write_all(&seal(file_name, compiled))))
        .and_then(|()| fs::rename(&partial, folder.join(file_name)));
    if written.is_err() {
        _ = fs::remove_file(&partial);
    }
    written.and_then(|()| remove_oldest(folder, name))
}

fn remove_oldest(folder: &Path, name: &str) -> io::Result<()> {
    let prefix = format!("{name}-");
    let is_entry = |file_name: &str| file_name.starts_with(&prefix) && file_name.contains(".cwasm");
    let mut entries: Vec<_> = fs::read_dir(folder)?
        .flatten()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_entry))
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    entries.sort();
    entries.iter().rev().skip(MOST_ENTRIES).for_each(|(_, path)| _ = fs::remove_file(path));
    Ok(())
}

#[cfg(unix)]
mod owner {
    use std::fs::{DirBuilder, Metadata, OpenOptions};
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};

    #[expect(unsafe_code, reason = "the standard library cannot tell who the user is")]
    pub(super) fn id() -> u32 {
        // SAFETY: it takes nothing and cannot fail.
        unsafe { libc::geteuid() }
    }

    /// Root's will do too, so that an image can be built with a warm cache and run as another user.
    pub(super) fn alone_can_write(metadata: &Metadata) -> bool {
        [id(), 0].contains(&metadata.uid()) && metadata.mode() & 0o022 == 0
    }

    pub(super) fn private_folder(builder: &mut DirBuilder) -> &mut DirBuilder {
        builder.mode(0o700)
    }

    pub(super) fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(0o600)
    }
}

/// On Windows, both default folders are inside the user's profile, and inherit its access list.
#[cfg(not(unix))]
mod owner {
    use std::fs::{DirBuilder, Metadata, OpenOptions};

    pub(super) fn id() -> &'static str {
        "cache"
    }

    pub(super) fn alone_can_write(_: &Metadata) -> bool {
        true
    }

    pub(super) fn private_folder(builder: &mut DirBuilder) -> &mut DirBuilder {
        builder
    }

    pub(super) fn private_file(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }
}
