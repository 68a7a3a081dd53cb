"""tilework.mpi under mpi4jax's name, for libraries that import that themselves."""

from tilework.mpi import *  # noqa: F403

__version__ = "0.9.1"
"""That of the interface."""
