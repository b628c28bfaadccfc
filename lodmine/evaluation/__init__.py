"""Honest scores: targets, splits, the leak guard, the grid, metrics and the verdict."""
