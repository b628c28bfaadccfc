"""Measurements of speed, memory and quality. `python -m benchmarks` runs those of speed and memory."""
