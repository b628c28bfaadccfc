"""Collects statements and writes them as Turtle, in an order that depends on the statements alone."""

import json
import re
from collections import defaultdict

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dcterms": "http://purl.org/dc/terms/",
}

STANDARD_LABELS = {
    "rdf:type": "type",
    "rdfs:label": "label",
    "rdfs:subClassOf": "subclass of",
    "skos:altLabel": "alternative label",
    "skos:broader": "broader category",
    "skos:Concept": "Category",
    "dcterms:subject": "category",
}


def text(value: str, language: str = "") -> str:
    """A string literal. JSON's escapes are all valid in Turtle."""
    return json.dumps(value.strip(), ensure_ascii=False) + (f"@{language}" if language else "")


def slug(name: str) -> str:
    """A name as the local part of a prefixed name."""
    return re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")


class Statements:
    """A graph in the making. Terms are given as Turtle; a number stands for its typed literal."""

    def __init__(self, *, credit: str, prefixes: dict[str, str], labels: dict[str, str]) -> None:
        self._credit = credit
        self._prefixes = PREFIXES | prefixes
        self._labels = STANDARD_LABELS | labels
        self._objects: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def add(self, subject: str, predicate: str, *objects: str | float) -> None:
        for value in objects:
            self._objects[subject][predicate].add(str(value))
            # Vocabulary is labelled on first use, so the file describes no term that it does not use.
            for term in (predicate, str(value)):
                if term in self._labels:
                    self.label(term, self._labels.pop(term))

    def label(self, subject: str, label: str) -> None:
        self.add(subject, "rdfs:label", text(label, "en"))

    def describe(self, subject: str, label: str, *types: str) -> str:
        """Label and type a resource, and hand it back for use as an object."""
        self.label(subject, label)
        self.add(subject, "rdf:type", *types)
        return subject

    def turtle(self) -> str:
        prefixes = "\n".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in self._prefixes.items())
        blocks = [f"# {self._credit}", prefixes]
        for subject, by_predicate in sorted(self._objects.items()):
            lines = [f"    {name} {', '.join(sorted(by_predicate[name]))}" for name in sorted(by_predicate)]
            blocks.append(f"{subject}\n" + " ;\n".join(lines) + " .")
        return "\n\n".join(blocks) + "\n"
