"""Writing a file so that a failure leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from topoi.errors import TopoiError

PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """With "~" as the home folder. `Path.expanduser` would fail on a name such as "~draft.html"."""
    if not isinstance(path, str | os.PathLike):
        raise TopoiError(f"Give a file's path as a string or a Path, not {type(path).__name__}.")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def make_folder(path: PathLike) -> Path:
    folder = expanded(path)
    if folder.is_file():
        raise TopoiError(f"This format needs a folder, but {path} is a file. Name another with -o.")
    with _errors_writing(path):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def check_replaceable(path: PathLike, signature: bytes, kind: str) -> None:
    """Refuse a path that cannot be written, or whose file does not open with `signature`."""
    check_writable(path)
    if expanded(path).exists():
        with _errors_writing(path), expanded(path).open("rb") as file:
            opening = file.read(256)
        if opening and signature not in opening:
            raise TopoiError(
                f"{path} exists and is not a topoi {kind}, so it was left alone. "
                "Move it, or name another file with -o."
            )


def check_writable(path: PathLike) -> None:
    """Refuse an output path now, rather than after the work is done."""
    with _draft_of(path):
        pass


@contextmanager
def replacing(path: PathLike, private: bool = False) -> Iterator[BinaryIO]:
    """Open a draft that takes the place of `path` once the block has run to its end.

    A private file, and its folder if that has to be made, can be read only by their owner.
    """
    if private:
        with _errors_writing(path):
            expanded(path).parent.mkdir(mode=0o700, exist_ok=True)
    with _draft_of(path, 0o600 if private else 0o666) as (target, draft):
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def _draft_of(path: PathLike, mode: int = 0o666) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(expanded(path)))
    draft = target.parent / f".topoi-{os.urandom(6).hex()}.part"
    with _errors_writing(path):
        if target.exists() and not target.is_file():
            raise TopoiError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        if not target.parent.is_dir():
            raise TopoiError(f"Cannot write {path}: there is no folder {target.parent}.")
        if target.exists() and not os.access(target, os.W_OK):
            raise TopoiError(f"Cannot write {path}: it is read-only. Name another file.")
        draft.touch(mode, exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield target, draft
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _errors_writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TopoiError(f"Cannot write {path}: {error.strerror or error}.") from error
