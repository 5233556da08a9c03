"""Use an installed mlbook as a learner would. Usage: python -I try_course.py EXPECTED_FOLDER

Copies the course to a temporary folder and executes the start page there. The kernel must be
this Python, and must import mlbook from under EXPECTED_FOLDER.
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).resolve().parent.parent


def names(folder: Path, pattern: str) -> set[str]:
    return {path.name for path in folder.glob(pattern)}


def try_course(folder: Path, expected: Path) -> None:
    command = Path(sysconfig.get_path("scripts"), "mlbook")
    subprocess.run([command, "--no-launch", folder], check=True, cwd=folder.parent)
    for pattern in ("notebooks/*.ipynb", "docs/*"):
        assert names(folder, pattern) == names(ROOT, pattern), f"{pattern} was not copied whole"

    notebook = nbformat.read(folder / "notebooks" / "00_start_here.ipynb", as_version=4)
    where = "import sys, mlbook; print(sys.prefix); print(mlbook.__path__[0])"
    notebook.cells.append(nbformat.v4.new_code_cell(where))
    NotebookClient(notebook, timeout=600, coalesce_streams=True).execute(cwd=folder / "notebooks")
    prefix, package = map(Path, notebook.cells[-1].outputs[0].text.splitlines())
    assert prefix.samefile(sys.prefix), f"the kernel ran in {prefix}"
    assert package.resolve().is_relative_to(expected.resolve()), f"mlbook came from {package}"
    data = "datasets/files/*"
    assert names(package, data) == names(ROOT / "mlbook", data), "some data was not installed"
    print(f"The start page ran, with mlbook from {package}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        try_course(Path(scratch, "机器学习 course"), Path(sys.argv[1]))
