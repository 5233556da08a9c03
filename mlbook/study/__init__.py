"""Chapter 9's case study: every classifier of the course, compared fairly on one table."""

from mlbook.study.comparison import Comparison
from mlbook.study.encoding import preprocessing
from mlbook.study.folds import compare
from mlbook.study.models import Candidate, line_up
from mlbook.study.preparation import Prepared, prepare

__all__ = ["Candidate", "Comparison", "Prepared", "compare", "line_up", "prepare", "preprocessing"]
