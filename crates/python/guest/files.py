"""Modes, owners and descriptors, which WASI does not have."""

import collections
import errno
import functools
import os
import posix
import shutil
import stat

from . import host
from .host import provide

USER_ID = 1000
Usage = collections.namedtuple("usage", "total used free")
plain_rmtree = shutil.rmtree


def install():
    # The host puts the mode and the owner above the device's number.
    field = tuple.__getitem__
    os.stat_result.st_mode = property(lambda self: field(self, stat.ST_DEV) >> 32 & 0xFFFF or field(self, stat.ST_MODE))
    os.stat_result.st_uid = os.stat_result.st_gid = property(lambda self: field(self, stat.ST_DEV) >> 48)
    os.stat_result.st_dev = property(lambda self: field(self, stat.ST_DEV) & 0xFFFFFFFF)
    os.stat_result.__getitem__ = lambda self, index: self.st_mode if index == stat.ST_MODE else field(self, index)
    os.stat_result.__repr__ = describe_status
    os.replace = rename
    os.getuid = os.geteuid = os.getgid = os.getegid = lambda: USER_ID
    for name in ("stat", "lstat", "listdir", "scandir", "mkdir", "open", "rmdir", "unlink", "remove", "utime"):
        refuse_empty_path(name)
    os.supports_fd |= {chmod}
    rmtree.avoids_symlink_attacks = plain_rmtree.avoids_symlink_attacks


def describe_status(status):
    names = "mode ino dev nlink uid gid size atime mtime ctime".split()
    return f"os.stat_result({', '.join(f'st_{name}={int(getattr(status, f'st_{name}'))}' for name in names)})"


def refuse_empty_path(name):
    """The C library takes it for the working directory."""
    function = getattr(os, name)

    @functools.wraps(function)
    def checked(*arguments, **keywords):
        try:
            if arguments and arguments[0] == "":
                raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), "")
            return function(*arguments, **keywords)
        except OSError as error:
            error.__traceback__ = None  # A built-in function leaves no frame.
            raise

    # Unlike a function, this does not become a method when a class holds it, and neither does the original.
    setattr(os, name, staticmethod(checked))
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if getattr(posix, name) in supported:
            supported.add(getattr(os, name))


@provide(os)
def chmod(path, mode, *, dir_fd=None, follow_symlinks=True):
    if dir_fd is not None or not follow_symlinks and os.path.islink(path):
        raise NotImplementedError("chmod: dir_fd and follow_symlinks are unavailable on this platform")
    if isinstance(path, int):
        fchmod(path, mode)
    else:
        host.call("chmod", host.absolute(path), mode, filename=path)


@provide(os)
def fchmod(fd, mode):
    host.call("fchmod", fd, mode)


@provide(os)
def umask(mask, /):
    return host.numbers("umask", mask)[0]


@provide(os)
def open(path, flags, mode=0o777, *, dir_fd=None):
    is_new = flags & os.O_CREAT and not posix.access(path, os.F_OK, dir_fd=dir_fd)
    fd = posix.open(path, flags, mode, dir_fd=dir_fd)
    if is_new and mode != 0o666:
        mask = umask(0)
        umask(mask)
        fchmod(fd, mode & ~mask)
    return fd


@provide(os)
def mkdir(path, mode=0o777, *, dir_fd=None):
    if mode == 0o777:
        return posix.mkdir(path, dir_fd=dir_fd)
    mask = umask(0)
    umask(mask | ~mode & 0o777)
    try:
        posix.mkdir(path, dir_fd=dir_fd)
    finally:
        umask(mask)


@provide(os)
def access(path, mode, *, dir_fd=None, effective_ids=False, follow_symlinks=True):
    try:
        status = os.stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)
    except OSError:
        return False
    granted = status.st_mode >> 6 if status.st_uid == USER_ID else status.st_mode
    return all(granted & bit for wanted, bit in ((os.R_OK, 4), (os.W_OK, 2), (os.X_OK, 1)) if mode & wanted)


@provide(os)
def chdir(path):
    """The C library would keep `..` and symlinks in the working directory."""
    real = host.call("realpath", host.absolute(path), filename=path)
    if not os.path.isdir(real):
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), os.fspath(path))
    posix.chdir(real)


@provide(os)
def rename(src, dst, **folders):
    """Scripts move a finished file in from /tmp, which on most machines is the same device as their folder."""
    try:
        posix.rename(src, dst, **folders)
    except OSError as error:
        if error.errno != errno.EXDEV or folders or not stat.S_ISREG(os.lstat(src).st_mode):
            raise
        if os.path.islink(dst):
            os.unlink(dst)
        shutil.copyfile(src, dst)
        shutil.copystat(src, dst)
        os.unlink(src)


@provide(os)
def pipe():
    return host.numbers("pipe", "bounded")


@provide(os)
def dup(fd, /):
    return host.numbers("dup", fd)[0]


@provide(os)
def dup2(fd, fd2, inheritable=True):
    return host.numbers("dup2", fd, fd2)[0]


@provide(os)
def get_terminal_size(fd=1, /):
    raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))


@provide(shutil)
def rmtree(path, *arguments, dir_fd=None, **options):
    """The guard sees it first, as it does `rm -r`."""
    if dir_fd is None:
        host.call("check_removal", host.absolute(path), filename=path)
    return plain_rmtree(path, *arguments, dir_fd=dir_fd, **options)


@provide(shutil)
def disk_usage(path):
    total, used = host.numbers("usage", host.absolute(path), filename=path)
    return Usage(total, used, max(total - used, 0))
