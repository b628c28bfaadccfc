"""The workbench: what its pages are made of."""
