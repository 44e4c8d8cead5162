"""Lists the mount points that must not be touched, since a look-up there may hang or reach a server."""

import re
import subprocess
import sys
from pathlib import Path

_REMOTE = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|afs|autofs|ceph|coda|davfs|webdav|ftp|glusterfs|gpfs|beegfs|lustre|ncpfs|9p|drvfs"
    r"|vboxsf|virtiofs|(?:mac|osx)?fuse(?:fs)?(?:\.(?!fuse-overlayfs).*)?"
)
_FIXED_DRIVE = 3


def remote_mounts() -> set[Path] | None:
    """Network and automounted file systems. None if the system does not tell."""
    if sys.platform == "win32":
        import ctypes

        drives = (f"{letter}:\\" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        return {
            Path(drive) for drive in drives if ctypes.windll.kernel32.GetDriveTypeW(drive) != _FIXED_DRIVE
        }
    try:
        if sys.platform == "linux":
            table = Path("/proc/self/mounts").read_bytes()
        else:
            table = subprocess.run(["/sbin/mount"], capture_output=True, check=True, timeout=5).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    return remote_in(table.decode(errors="surrogateescape"))


def remote_in(table: str) -> set[Path]:
    """Reads Linux's table of mounts, or what `mount` prints on macOS and FreeBSD."""
    rows = (
        re.match(r".*? on (/.*) \(([^,)]+)", line) or re.match(r"\S+ (\S+) (\S+)", line)
        for line in table.split("\n")
    )
    points = (row[1] for row in rows if row and _REMOTE.fullmatch(row[2]))
    return {Path(re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), point)) for point in points}
