"""SPARQL endpoints: the text of queries, their transport, and the graph around some entities."""
