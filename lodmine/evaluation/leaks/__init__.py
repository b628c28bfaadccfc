"""The leak guard: finding the statements and own columns that restate the target, and keeping them out."""

from lodmine.evaluation.leaks.columns import column_leaks
from lodmine.evaluation.leaks.fetching import GUARD_NEEDS
from lodmine.evaluation.leaks.guard import find_leaks
from lodmine.evaluation.leaks.leak import Leak, without_leaks

__all__ = ["GUARD_NEEDS", "Leak", "column_leaks", "find_leaks", "without_leaks"]
