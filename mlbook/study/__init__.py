"""Chapter 9's case study: every model of the course, compared fairly on one table."""

from mlbook.study.comparison import Comparison
from mlbook.study.contest import compare
from mlbook.study.encoding import preprocessing
from mlbook.study.models import Candidate, line_up, regression_line_up
from mlbook.study.preparation import Prepared, prepare

__all__ = [
    "Candidate",
    "Comparison",
    "Prepared",
    "compare",
    "line_up",
    "prepare",
    "preprocessing",
    "regression_line_up",
]
