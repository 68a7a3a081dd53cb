"""The warning about singular matrices."""

import functools
import sys
import warnings


class LinAlgWarning(RuntimeWarning):
    """A matrix is singular. Filters for SciPy's warning of this name catch it too."""


@functools.cache
def _like_both(scipys: type[Warning]) -> type[Warning]:
    return type("LinAlgWarning", (LinAlgWarning, scipys), {})


def warn(message: str) -> None:
    """Blames the first caller outside this package. No filter can name SciPy's class unless SciPy is imported."""
    scipy = sys.modules.get("scipy.linalg")
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("tilework."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LinAlgWarning if scipy is None else _like_both(scipy.LinAlgWarning), stacklevel=level)
