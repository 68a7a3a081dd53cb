"""The parts of tilework.sparse."""
