"""One integer-coded RDF graph: its terms, its triples, and their names."""
