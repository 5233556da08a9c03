"""The `mlbook` command: copy the course to a folder of the learner's, and open it."""

import argparse
import errno
import io
import os
import runpy
import secrets
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel has the course inside the package. An editable install has it next door, in the checkout.
COURSE = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
CONTENTS = ("notebooks/[0-9][0-9]_*.ipynb", "docs/*.md", "docs/*.png")
START = "notebooks/00_start_here.ipynb"


def course_files(root: Path) -> list[Path]:
    """The course's files, relative to `root`. The docs come too, as the notebooks link to them."""
    return [path.relative_to(root) for pattern in CONTENTS for path in sorted(root.glob(pattern))]


def copy_course(folder: Path) -> tuple[list[Path], list[Path]]:
    """Add what `folder` lacks. Returns the files added, and those left alone that differ."""
    added, different = [], []
    for name in course_files(COURSE):
        target, shipped = folder / name, (COURSE / name).read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        if not os.path.lexists(target) and _create(target, shipped):
            added.append(name)
        elif not (target.is_file() and target.read_bytes() == shipped):
            different.append(name)
    notebooks = (folder / START).parent
    if not os.access(notebooks, os.W_OK):  # nothing to copy, but no work could be saved either
        raise PermissionError(errno.EACCES, "it is read-only", str(notebooks))
    return added, different


def _create(target: Path, content: bytes) -> bool:
    """Make `target` appear whole or not at all. False if something else took the name first."""
    draft = target.with_name(f".mlbook-{secrets.token_hex(8)}.part")
    file = draft.open("xb")
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(draft, target)  # unlike a rename, this never replaces a file
        except OSError:
            if os.path.lexists(target):
                return False
            draft.rename(target)  # USB sticks and some network drives have no hard links
        return True
    finally:
        draft.unlink(missing_ok=True)


def launch(folder: Path, options: list[str]) -> None:
    """Run JupyterLab in this process, so that Ctrl+C and the exit status are its own."""
    sys.argv = [
        "jupyter-lab",
        "--allow-root",  # for containers; Jupyter's token stays on
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url=/lab/tree/{START}",
        *options,
    ]
    runpy.run_module("jupyterlab", run_name="__main__")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="mlbook",
        usage="%(prog)s [-h] [--no-launch] [FOLDER] [-- JUPYTERLAB_OPTION ...]",
        description="Copy the course to FOLDER, and open JupyterLab on its start page. "
        "A file that is already there is never overwritten.",
        epilog="Options after -- go to JupyterLab, as in: mlbook -- --no-browser --port=8890",
    )
    parser.add_argument(
        "folder", metavar="FOLDER", nargs="?", default="mlbook-course", help="default: %(default)s"
    )
    parser.add_argument("--no-launch", action="store_true", help="only copy")
    words = sys.argv[1:] if arguments is None else arguments
    split = words.index("--") if "--" in words else len(words)
    chosen = parser.parse_args(words[:split])
    folder = Path(os.path.abspath(os.path.expanduser(chosen.folder)))
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may not cover the folder's name
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)

    if not (COURSE / START).is_file():
        sys.exit(f"mlbook: the notebooks are missing from {PACKAGE}. Install mlbook again.")
    try:
        added, different = copy_course(folder)
    except OSError as error:
        reason = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        place = Path(error.filename or folder)
        place = place.parent if place.suffix == ".part" else place
        sys.exit(
            f"mlbook: cannot write the course to {folder}\n  {place}: {reason}\n"
            "Name a folder that you can write to, as in: mlbook ~/mlbook-course"
        )
    print(f"The course is in {folder} (files added: {len(added)}).")
    if different:
        print("These differ from the shipped ones, and were left as they are:")
        print(*(f"  {name}" for name in different), sep="\n")
        print("To get the shipped one, rename yours and run this command again.")
    if not chosen.no_launch:
        launch(folder, words[split + 1 :])
