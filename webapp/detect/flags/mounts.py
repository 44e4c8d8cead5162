"""Lists the mount points that must not be touched, since a look-up there may hang or reach a server."""

import re
import sys
from pathlib import Path

_REMOTE = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|afs|autofs|ceph|coda|davfs|webdav|ftp|glusterfs|gpfs|beegfs|lustre|ncpfs|9p|drvfs"
    r"|vboxsf|virtiofs|(?:mac|osx)?fuse(?:fs)?(?:\.(?!fuse-overlayfs).*)?"
)
_FIXED_DRIVE = 3


def remote_mounts() -> set[Path] | None:
    """Network and automounted file systems. None if the system does not tell."""
    if sys.platform == "win32":  # There, psutil would ask each network drive for its file system.
        import ctypes

        drives = (f"{letter}:\\" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        return {
            Path(drive) for drive in drives if ctypes.windll.kernel32.GetDriveTypeW(drive) != _FIXED_DRIVE
        }
    import psutil

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return None
    return {Path(mount.mountpoint) for mount in mounts if _REMOTE.fullmatch(mount.fstype)}
