"""The file that a path names, or the one that the learner probably meant."""

import difflib
import os
from pathlib import Path

from mlbook.messages import NoSuchFileError, simplified

SUFFIXES = {".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls"}


def find_file(path: Path) -> Path:
    file = path.expanduser()
    if os.path.isfile(file):  # unlike Path.is_file, it does not raise for a name that is too long
        return file
    if os.path.isdir(file):
        raise NoSuchFileError(f"{str(path)!r} is a folder. Add the name of a file in it.")
    near = _nearest(file)
    guess = f" Did you mean {near.as_posix()!r}?" if near else ""
    where = "" if file.is_absolute() else f" A relative path starts from {Path.cwd()}."
    raise NoSuchFileError(
        f"There is no file {str(path)!r}.{guess}{where} To copy a file beside the notebook, drag "
        "it into JupyterLab's file browser."
    )


def _nearest(file: Path) -> Path | None:
    """The table with the most similar name: in that folder, here, one folder up or one down."""
    folders = [file.parent, Path(), Path(".."), *filter(os.path.isdir, _inside(Path()))]
    tables = [each for folder in folders for each in _inside(folder)]
    tables = [each for each in tables if each.suffix.lower() in SUFFIXES]

    def likeness(other: Path) -> tuple[float, bool]:
        stems = simplified(file.stem), simplified(other.name.partition(".")[0])
        return difflib.SequenceMatcher(None, *stems).ratio(), other.suffix == file.suffix

    best = max(tables, key=likeness, default=None)
    return best if best and likeness(best)[0] >= 0.75 else None


def _inside(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []
