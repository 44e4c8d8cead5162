"""Runs a process as the LibreFang daemon runs a hook, under a seccomp filter that kills what it forbids."""

import ctypes
import os
import platform
import struct
import subprocess
import sys

# System calls for which the daemon kills a hook, and related ones. Their numbers on x86-64 and AArch64.
FORBIDDEN = {
    "flock": (73, 32),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "utimensat": (280, 88),
    "truncate": (76, 45),
    "ftruncate": (77, 46),
    "link": (86, None),
    "linkat": (265, 37),
    "sendfile": (40, 71),
    "copy_file_range": (326, 285),
    "socket": (41, 198),
}
_COLUMN = {"x86_64": 0, "aarch64": 1}.get(platform.machine()) if sys.platform == "linux" else None
CAN_FILTER = _COLUMN is not None
_LOAD_NUMBER, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_KILL_PROCESS, _ALLOW = 0x80000000, 0x7FFF0000
_SET_NO_NEW_PRIVS, _SET_SECCOMP, _MODE_FILTER = 38, 22, 2


def _install_filter():
    program = [(_LOAD_NUMBER, 0, 0, 0)]
    for number in filter(None, (numbers[_COLUMN] for numbers in FORBIDDEN.values())):
        program += [(_JUMP_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _KILL_PROCESS)]
    program.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    described = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
    assert prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
    assert prctl(_SET_SECCOMP, _MODE_FILTER, ctypes.addressof(described), 0, 0) == 0


def start(*argv, cwd):
    return subprocess.Popen(
        argv,
        cwd=cwd,
        env={"PATH": os.defpath, "HOME": os.devnull, "PYTHONIOENCODING": "utf-8"},
        preexec_fn=_install_filter if CAN_FILTER else None,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
