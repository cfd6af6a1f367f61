"""Gives this process's jobs places of their own, so that any file in one is known to be theirs."""

import ctypes
import os
import shutil
import sys
from pathlib import Path

LIBC = ctypes.CDLL(None)
NEW_MOUNTS, NEW_IPC, NEW_USERS = 0x2_0000, 0x800_0000, 0x1000_0000
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x4_0000
SHARED = ["/dev/shm", "/tmp", "/var/tmp"]
SEGMENTS = Path("/proc/sysvipc/shm")


def mount(source: Path, target: Path, flags: int) -> bool:
    return bool(LIBC.mount(bytes(source), bytes(target), None, ctypes.c_ulong(flags), None) == 0)


def enter_namespaces() -> bool:
    """Returns whether mounts and System V memory are now this process's own."""
    user, group = os.geteuid(), os.getegid()
    if LIBC.unshare(NEW_MOUNTS | NEW_IPC | (NEW_USERS if user != 0 else 0)) != 0:
        return False
    if user != 0:
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            Path("/proc/self", name).write_text(text)
    return mount(Path("none"), Path("/"), RECURSIVE | PRIVATE)


class Folders:
    """The working folder, HOME and TMPDIR; and where the system allows, /dev/shm and /tmp."""

    def __init__(self, root: Path, build: Path) -> None:
        self.is_apart = enter_namespaces()
        self.unwatched = [] if self.is_apart else ["System V memory"]
        self.watched = []
        needed = [build, Path(__file__), Path(sys.prefix)]
        stand_ins = {Path(path): root / path.replace("/", "-") for path in SHARED}
        # A mount over the folder that holds `root` hides it, so that one comes last.
        for shared in sorted(stand_ins, key=root.is_relative_to):
            stand_ins[shared].mkdir()
            is_needed = any(path.resolve().is_relative_to(shared) for path in needed)
            if self.is_apart and not is_needed and mount(stand_ins[shared], shared, BIND):
                self.watched.append(shared)
                root = shared if root.is_relative_to(shared) else root
            else:
                self.unwatched.append(str(shared))
        self.work, home, temporary = self.own = [root / name for name in ["work", "home", "tmp"]]
        for folder in self.own:
            folder.mkdir()
        # mpirun would have hwloc start each OpenCL driver, and those keep caches in HOME.
        self.variables = {
            "HOME": str(home),
            "TMPDIR": str(temporary),
            "HWLOC_COMPONENTS": "-opencl",
        }

    def clear(self) -> list[Path]:
        """Returns what there was: files, folders and sockets."""
        found = [path for folder in self.watched + self.own for path in folder.iterdir()]
        found = [path for path in found if path not in self.own]
        for path in found:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        rows = SEGMENTS.read_text().splitlines()[1:] if self.is_apart and SEGMENTS.exists() else []
        for row in rows:
            remove = 0
            LIBC.shmctl(int(row.split()[1]), remove, None)
        return found + [SEGMENTS / row.split()[1] for row in rows]
