"""What a person takes away: score tables, the report, links as RDF, and a script."""
