"""Both kernels as their definitions read: slow, and on terms in N-Triples syntax."""

import math
import re
from collections import Counter
from functools import cache

from lodmine.graph.builder import GraphBuilder


def graph_of(triples):
    builder = GraphBuilder()
    builder.add(*([triple[place] for triple in triples] for place in range(3)))
    return builder.build()


def triples_of(graph):
    columns = (graph.subjects, graph.predicates, graph.objects)
    return list(zip(*(graph.terms.texts.take(ids).to_pylist() for ids in columns), strict=True))


def is_literal(term):
    return term.startswith('"')


def plain_label(term):
    return "literal" if is_literal(term) else "blank" if term.startswith("_:") else term


def words_of(literal, language):
    text, _, suffix = literal[1:].rpartition('"')
    tag = suffix[1:].lower() if suffix.startswith("@") else "mul"
    if language and tag != "mul" and tag.split("-")[0] != language:
        return []
    if re.fullmatch(r"-?\d+\.?\d*", text):
        return [text]
    return re.findall(r"[^\W_]+", re.sub(r"\\.", " ", text).lower())


def edge_finder(triples, incoming, max_degree):
    """A function from a vertex and its depth to its edges, each as (source, label, target)."""
    leaving, degrees = {}, Counter(end for triple in set(triples) for end in (triple[0], triple[2]))
    for subject, predicate, value in set(triples):
        leaving.setdefault(subject, []).append((subject, "edge " + predicate, value))
        if incoming and not is_literal(value):
            leaving.setdefault(value, []).append((value, "inverse " + predicate, subject))

    def edges(vertex, depth):
        is_hub = depth and max_degree and degrees[vertex] > max_degree
        return [] if is_hub else leaving.get(vertex, [])

    return edges


def paths(triples, entities, *, depth, words=True, language=None, incoming=False, max_degree=None):
    """For each entity, the counts of its paths, and then those of its words."""
    edges = edge_finder(triples, incoming, max_degree)

    def row(entity):
        counts, bag = Counter(), Counter()

        def follow(vertex, path):
            for _, label, target in edges(vertex, len(path)) if len(path) < depth else []:
                longer = (*path, (label, "root" if target == entity else plain_label(target)))
                counts[longer] += 1
                if is_literal(target):
                    bag.update((longer, word) for word in words_of(target, language))
                follow(target, longer)

        follow(entity, ())
        return counts, bag

    return list(zip(*map(row, entities), strict=True))[: 1 + words]


def wl(
    triples,
    entities,
    *,
    depth,
    iterations,
    direction,
    words=True,
    language=None,
    incoming=False,
    max_degree=None,
):
    """For each entity, the weighted counts of its labels, and then those of its words."""
    edges = edge_finder(triples, incoming, max_degree)

    def far_end(edge, at):
        return ("literal", edge, at + 1) if is_literal(edge[2]) else ("vertex", edge[2], at + 1)

    heard, front = {}, {("vertex", entity, 0) for entity in entities}
    for at in range(depth):
        leaving = [
            (vertex, edge) for vertex in front if vertex[0] == "vertex" for edge in edges(vertex[1], at)
        ]
        for vertex, edge in leaving:
            for near, far in ((vertex, ("edge", edge, at)), (("edge", edge, at), far_end(edge, at))):
                listener, speaker = (near, far) if direction == "up" else (far, near)
                heard.setdefault(listener, []).append(speaker)
        front = {far_end(edge, at) for _, edge in leaving}

    numbers = {}

    @cache
    def label(element, turn):
        kind, what, at = element
        if turn:
            neighbours = sorted(label(each, turn - 1) for each in heard.get(element, []))
            text = (label(element, turn - 1), *neighbours)
        elif kind == "vertex":
            text = "root" if what in entities and (at == 0 or direction == "down") else plain_label(what)
        else:
            text = what[1] if kind == "edge" else "literal"
        return numbers.setdefault(text, len(numbers))

    def subgraph(entity):
        elements, met, queue = [("vertex", entity, 0)], {entity}, [(entity, 0)]
        for vertex, at in queue:
            for edge in edges(vertex, at) if at < depth else []:
                elements.append(("edge", edge, at))
                if edge[2] not in met:
                    elements.append(far_end(edge, at))
                    if not is_literal(edge[2]):
                        met.add(edge[2])
                        queue.append((edge[2], at + 1))
        return elements

    def row(entity):
        counts, bag = Counter(), Counter()
        for element in subgraph(entity):
            found = words_of(element[1][2], language) if element[0] == "literal" else []
            if direction == "up":
                bag.update((element[1][1], word) for word in found)
            for turn in range(iterations + 1):
                weight = math.sqrt((turn + 1) / (iterations + 1))
                counts[label(element, turn)] += weight
                for word in found if direction == "down" else []:
                    bag[label(element, turn), word] += weight
        return counts, bag

    return list(zip(*map(row, entities), strict=True))[: 1 + words]
