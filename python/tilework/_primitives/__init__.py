"""Reductions, scans, sorts and selections."""
