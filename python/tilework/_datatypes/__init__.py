"""Datatypes, and the memory that they describe."""
