"""From entities to counts (feature sets), and from counts to weights (strategies)."""
