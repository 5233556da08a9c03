"""Stop, with advice, on a Python that the course does not support. Old ones must parse this."""

import platform
import sys

if not (3, 11) <= sys.version_info[:2] <= (3, 13):
    sys.exit(
        "mlbook needs Python 3.11, 3.12 or 3.13, but this is " + platform.python_version() + ".\n"
        "Name another one, as in `make lab PYTHON=python3.12`, or use conda: see README.md."
    )
