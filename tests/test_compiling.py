"""The compile cache must never serve code that has since been changed."""

import os
import subprocess
import sys

DECORATOR = "from mlbook.compiling import njit\n@njit(cache=True)\n"
REPORT = "from outer import outer; print(outer(), len(outer.stats.cache_hits))"


def test_a_change_in_another_file_is_noticed_and_no_change_is_not(tmp_path):
    def run():
        command = [sys.executable, "-B", "-c", REPORT]
        environment = os.environ | {"NUMBA_DISABLE_JIT": "0"}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    outer = f"from inner import inner\n{DECORATOR}def outer(): return inner()"
    (tmp_path / "outer.py").write_text(outer)
    (tmp_path / "inner.py").write_text(f"{DECORATOR}def inner(): return 1")
    assert run() == ["1", "0"]
    assert run() == ["1", "1"]
    (tmp_path / "inner.py").write_text(f"{DECORATOR}def inner(): return 2")
    assert run() == ["2", "0"]
