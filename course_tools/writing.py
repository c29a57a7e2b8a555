"""Write files and sites without losing anything that someone else wrote."""

import hashlib
import json
import os
from pathlib import Path

from course_tools.errors import CourseError
from course_utils import locations, saving

Files = dict[str, bytes]  # by relative path, with forward slashes


def digest(content: str | bytes) -> str:
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def read_folder(folder: Path) -> Files:
    """Return every file under `folder` that is not hidden."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    shown = (
        name for name in names if not any(p.startswith((".", "__pycache__")) for p in name.parts)
    )
    return {name.as_posix(): (folder / name).read_bytes() for name in shown}


def create(path: Path, content: str | bytes) -> bool:
    """Write `path` unless the name is taken, even by a broken link. Say whether it was written."""
    if os.path.lexists(path):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with saving.drafted(path, content) as draft:
        # Looking again and renaming works on USB sticks and shared drives, which lack hard links.
        if is_free := not os.path.lexists(path):
            draft.rename(path)
    return is_free


def refuse_among_masters(folder: Path) -> None:
    """Whatever is written there would be handed out with the lessons."""
    if folder.resolve().is_relative_to(locations.NOTEBOOKS):
        raise CourseError(f"{folder.resolve()} is among the master notebooks. Name another folder.")


class Site:
    """A folder that `command` writes again and again. A hidden list says which files are its."""

    def __init__(self, folder: Path, command: str) -> None:
        refuse_among_masters(folder)
        self.folder, self._list = folder, folder / f".course-{command}.json"
        try:
            self._written: dict[str, list[str]] = json.loads(self._list.read_bytes())
        except (FileNotFoundError, ValueError):
            self._written = {}

    def own_files(self) -> Files:
        """Return the files that the command wrote, and that nobody has changed since."""
        there = (name for name in self._written if (self.folder / name).is_file())
        found = {name: (self.folder / name).read_bytes() for name in there}
        return {name: old for name, old in found.items() if digest(old) in self._written[name]}

    def in_the_way(self, files: Files) -> list[str]:
        """Return the names among `files` that someone else's file has."""
        own = self.own_files()
        taken = (name for name in files if name not in own and os.path.lexists(self.folder / name))
        return [name for name in taken if not _holds(self.folder / name, files[name])]

    def publish(self, files: Files) -> None:
        """Make `files` the whole of what the command has here, or else change nothing."""
        if others := self.in_the_way(files):
            raise CourseError(
                f"Nothing was written: {self.folder / others[0]} would be lost, and it is not as "
                "this command left it. Move it away, or choose another folder."
            )
        own = self.own_files()
        # Someone else's copy of one of the files will do, but it stays theirs.
        files = {n: new for n, new in files.items() if n in own or not (self.folder / n).exists()}
        self.folder.mkdir(parents=True, exist_ok=True)
        # Listing both versions first lets the next run finish one that was killed.
        self._record(own, files)
        for name, content in files.items():
            if own.get(name) != content:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                saving.replace(self.folder / name, content)
        for name in own.keys() - files.keys():
            (self.folder / name).unlink()
        self._record(files)

    def _record(self, *versions: Files) -> None:
        self._written = {}
        for files in versions:
            for name, content in files.items():
                self._written.setdefault(name, []).append(digest(content))
        saving.replace(self._list, json.dumps(self._written, indent=0))


def _holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content
