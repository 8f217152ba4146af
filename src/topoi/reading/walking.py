"""The files in a folder or an archive, in an order that is the same on every system."""

import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from pathlib import Path

from topoi.reading.files import Archive, File, failing_as
from topoi.reading.job import Job, Unreadable

DEEPEST_ARCHIVE = 4  # archives within archives
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|~\$|__macosx(/|$)|thumbs\.db$|desktop\.ini$)", re.I)
_HIDDEN_REASON = "a hidden or system file"


def printable(name: str) -> str:
    """A file's name, whose bytes may be in no encoding."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def files_in_folder(root: str, prefix: str, job: Job) -> Iterator[File]:
    """Each folder's own files by name, then its subfolders. Links are followed once."""
    entered = [Path(root).resolve()]
    waiting = [(root, prefix)]
    while waiting:
        folder, prefix = waiting.pop()
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=attrgetter("name"))
        except OSError as error:
            job.skip(prefix or folder, f"the folder cannot be opened ({error.strerror})")
            continue
        below = []
        for entry in entries:
            name = prefix + printable(entry.name)
            if _HIDDEN.match(entry.name):
                job.skip(name, _HIDDEN_REASON)
            elif entry.is_file(follow_symlinks=False) or os.path.isfile(entry.path):  # noqa: PTH113
                yield File(name, entry.path)
            elif not os.path.isdir(entry.path):  # noqa: PTH112
                link = entry.is_symlink()
                job.skip(name, "a link that is broken or loops" if link else "not a regular file")
            elif not entry.is_symlink() or _is_new(Path(entry.path).resolve(), entered):
                below.append((entry.path, name + "/"))
            else:
                job.skip(name, "a link that loops back to a folder already being read")
        waiting.extend(reversed(below))


def _is_new(target: Path, entered: list[Path]) -> bool:
    if any(target.is_relative_to(other) or other.is_relative_to(target) for other in entered):
        return False
    entered.append(target)
    return True


@contextmanager
def opened_archive(file: File) -> Iterator[Archive]:
    import zipfile

    depth = file.archive.depth + 1 if file.archive else 1
    if depth > DEEPEST_ARCHIVE:
        raise Unreadable(f"archives are nested past the limit of {DEEPEST_ARCHIVE} deep")
    with file.on_disk() as path:
        with failing_as("not a readable zip archive"):
            zip = zipfile.ZipFile(path)
        with zip:
            allowance = file.allowance()
            allowance.spend(sum(member.file_size for member in zip.infolist()))
            yield Archive(file.name, zip, allowance, depth)


def files_in_archive(archive: Archive, prefix: str, job: Job) -> Iterator[File]:
    """In the order that the unpacked folder would give."""
    members = [(m.filename.replace("\\", "/"), m) for m in archive.zip.infolist()]
    members.sort(key=lambda pair: (pair[0].split("/")[:-1], pair[0]))
    for name, member in members:
        if name.endswith("/"):
            continue
        if _HIDDEN.search(name):
            job.skip(prefix + name, _HIDDEN_REASON)
        elif member.flag_bits & 1:
            job.skip(prefix + name, "it needs a password. Unpack the archive first")
        elif member.external_attr >> 28 == 0o12:
            job.skip(prefix + name, "a link within an archive")
        elif archive.zip.getinfo(member.filename) is not member:
            job.skip(prefix + name, "a later file in the archive has the same name")
        else:
            yield File(prefix + name, member.filename, archive)


class Neighbours:
    """Finds the files that a file refers to, whatever their letter case."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._listing = cache(self._list)
        names = file.archive.zip.namelist() if file.archive else []
        self._members = {name.replace("\\", "/").lower(): name for name in names}

    def find(self, parts: list[str], up: int = 0) -> File | None:
        """The file at `parts`, starting `up` folders above the one that holds the first file."""
        file = self._file
        name = posixpath.normpath(posixpath.join(file.name, *[".."] * (up + 1), *parts))
        if file.archive:
            folders = file.path.replace("\\", "/").split("/")[: -1 - up]
            member = self._members.get("/".join([*folders, *parts]).lower())
            return File(name, member, file.archive) if member else None
        path = str(Path(file.path, *[".."] * (up + 1)))
        path = os.path.normpath(path)
        for part in parts:
            listing = self._listing(path)
            if not (path := listing.get(part) or listing.get(part.lower(), "")):
                return None
        return File(name, path) if Path(path).is_file() else None

    @staticmethod
    def _list(folder: str) -> dict[str, str]:
        try:
            with os.scandir(folder) as scan:
                paths = {entry.name: entry.path for entry in scan}
        except OSError:
            return {}
        return {name.lower(): path for name, path in paths.items()} | paths
