"""What the other cells of a column say about a candidate: their class, and their way of writing names."""

import numpy as np
from scipy import sparse

from lodmine.arrays import Bools, Floats, Ints, distinct
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import memberships
from lodmine.graph.vocabulary import SUBCLASS, TYPE, iris
from lodmine.linking.likeness import Kind

_MOST_TRAITS = 16
_DOUBT = 2.0  # imagined cells that share nothing, so that a short column proves little
_USUAL_SHARES = {Kind.EQUAL: 0.7, Kind.MISSPELT: 0.03, Kind.PREFIX: 0.03, Kind.PARTIAL: 0.06}
_USUAL_CELLS = 10.0  # how many cells the usual shares are worth
_HABIT_LIMITS = (-1.5, 3.5)


def types_of(graph: Graph, entities: Ints) -> sparse.csr_array:
    """A row for each entity, with its types and their superclasses. The last column is for having none."""
    owners, classes = memberships(graph, entities, TYPE, SUBCLASS, np.inf)
    telling = ~np.isin(classes, graph.terms.known(iris("owl:Thing", "owl:NamedIndividual", "rdfs:Resource")))
    untyped = np.setdiff1d(np.arange(len(entities)), owners[telling])
    used, columns = np.unique(classes[telling], return_inverse=True)
    at = np.r_[owners[telling], untyped], np.r_[columns, np.full(len(untyped), len(used))]
    return sparse.csr_array((np.ones(len(at[0])), at), (len(entities), len(used) + 1))


def fellows(graph: Graph, entities: Ints) -> Ints:
    """The sorted instances of the narrowest class that most of some entities have; none if there is none."""
    _, classes = memberships(graph, entities, TYPE, SUBCLASS, np.inf)
    classes, counts = np.unique(classes, return_counts=True)
    common = classes[counts > (len(entities) + _DOUBT) / 2]
    sizes = graph.counts(common, "in")
    if not sizes.any():
        return common[:0]
    narrowest = common[sizes > 0][[np.argmin(sizes[sizes > 0])]]
    return graph.derived(
        ("fellows", int(narrowest[0])), lambda: distinct(graph.edges(narrowest, "in", TYPE).other)
    )


def roles_of(graph: Graph, entities: Ints) -> tuple[sparse.csr_array, Floats]:
    """Which predicates point at each entity, as only a place is a birthplace, and how often in all."""
    degrees = graph.degrees(entities, "in").tocsr()
    used, columns = np.unique(degrees.indices, return_inverse=True)
    roles = sparse.csr_array((np.ones(len(columns)), columns, degrees.indptr), (len(entities), len(used)))
    return roles, degrees.sum(axis=1)


def trait_fit(traits: sparse.csr_array, mentions: Ints, chances: Floats) -> tuple[Floats, Floats]:
    """For each candidate, how common among the other cells' entities is the commonest trait that it lacks,
    and by how much the commonest that it has is more so.
    """
    common = np.argsort(-np.round(chances @ traits, 9), kind="stable")[:_MOST_TRAITS]
    has = traits[:, common].toarray()
    shares = share_of_others(has, chances[:, None], mentions)
    lacking = (shares * (1 - has)).max(axis=1, initial=0)
    return lacking, np.maximum((shares * has).max(axis=1, initial=0) - lacking, 0)


def habit(kinds: Ints, mentions: Ints, chances: Floats, cells: int) -> Floats:
    """By how much, in log odds, the other cells match in a candidate's way more than is usual."""
    counts = _of_others(np.eye(len(Kind))[kinds] * chances[:, None], mentions)
    usual = np.array(list(_USUAL_SHARES.values()))
    matched = counts[np.arange(len(kinds)), kinds] / usual[kinds] + _USUAL_CELLS
    unmatched = np.maximum(cells - 1 - counts.sum(axis=1), 0) / (1 - usual.sum()) + _USUAL_CELLS
    return np.clip(np.log(matched / unmatched), *_HABIT_LIMITS)


def taken(entities: Ints, kinds: Ints, chances: Floats, repeated: Bools) -> Floats:
    """How surely another cell names a near match's entity exactly, in a column that names each thing once.

    In a list of countries that has "Gambia", the unknown "Zambia" is no typing error.
    """
    near = kinds != Kind.EQUAL
    claimed = np.minimum(np.bincount(entities, chances * ~near), 1)[entities]
    once_each = len(repeated) / (len(repeated) + _USUAL_CELLS * (2 + 5 * repeated.sum()))
    return claimed * near * once_each


def share_of_others(values: Floats, among: Floats, mentions: Ints) -> Floats:
    """For each candidate and column of `values`, their mean over the other cells, weighted by `among`."""
    return _of_others(values * among, mentions) / (_of_others(among, mentions) + _DOUBT)


def _of_others(values: Floats, mentions: Ints) -> Floats:
    """For each row, the column sums without its own mention's rows: no cell may vouch for itself."""
    own = np.zeros((mentions.max(initial=0) + 1, values.shape[1]))
    np.add.at(own, mentions, values)
    return np.maximum(own.sum(axis=0) - own[mentions], 0)
