"""Builds the tables and graphs of the bundled examples from data in PyPI packages."""
