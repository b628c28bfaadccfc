"""From a table's cells to a graph's entities."""
