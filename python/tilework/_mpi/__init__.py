"""What lies behind `tilework.mpi`. Importing that is collective, and `tilework.jax` must do without it."""

from . import _startup as _startup  # The first, since it explains why the others could not be imported.

# isort: split
from . import _control_flow

_control_flow.take_charge()
