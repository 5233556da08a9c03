"""The three lists of dependencies agree, and a wrong Python is turned away."""

import re
import runpy
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def test_the_lock_pins_every_dependency_within_its_bounds():
    lock = (ROOT / "requirements.lock").read_text()
    pinned = dict(re.findall(r"^([\w.-]+)==([^\s;]+)", lock, re.MULTILINE))
    assert "://" not in lock
    for wanted in map(
        Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]
    ):
        assert pinned[wanted.name] in wanted.specifier


def test_conda_gets_the_same_dependencies():
    listed = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    for wanted in PROJECT["dependencies"]:
        conda = wanted.replace("matplotlib", "matplotlib-base")
        assert re.sub("^graphviz", "python-graphviz", conda) in listed


@pytest.mark.parametrize("version", [(3, 10, 9), (3, 14, 0)])
def test_an_unsupported_python_gets_advice(version, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11, 3\.12 or 3\.13"):
        patch.setattr(sys, "version_info", version)
        runpy.run_path(str(ROOT / "tools" / "check_python.py"))
