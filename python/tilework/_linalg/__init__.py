"""The implementation of `tilework.linalg`."""
