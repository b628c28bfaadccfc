"""RDF2Vec (Ristoski and Paulheim 2016): a vector for each entity, from word2vec over random walks."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Floats, Hashes, Ints, distinct, mixed
from lodmine.errors import InputError
from lodmine.features.block import Block, Feature, count_matrix
from lodmine.features.kernels.walk import Walk
from lodmine.features.random_walks import END, Walks, random_walks
from lodmine.graph.graph import Graph
from lodmine.graph.terms import hash_texts


def rdf2vec(
    graph: Graph,
    entities: Ints,
    *,
    depth: int,
    walks: int,
    dimensions: int,
    epochs: int,
    seed: int,
    **route: Any,
) -> list[Block]:
    """A column for each dimension. An entity that no walk can leave has no values."""
    drawn = random_walks(Walk(graph, entities, **route), depth, walks, seed)
    rows = distinct(drawn.owners)
    vectors = _embedded(drawn, dimensions, epochs, seed) if len(rows) else np.empty((0, dimensions))
    places = np.repeat(rows, dimensions), np.tile(np.arange(dimensions), len(rows))
    matrix = count_matrix(*places, (len(entities), dimensions), vectors.ravel())
    names = [f"RDF2Vec {at + 1}" for at in range(dimensions)]
    return [
        Block(matrix, hash_texts(names), lambda columns: [Feature(names[at]) for at in columns], "values")
    ]


def _embedded(drawn: Walks, dimensions: int, epochs: int, seed: int) -> Floats:
    """The vectors of the entities that have walks, in the order of their positions."""
    said = drawn.words != END
    vocabulary, words = np.unique(drawn.words[said], return_inverse=True)
    lengths = said.sum(axis=1)
    directions = _directions(vocabulary, dimensions, seed)
    learnt = _skip_gram(words, lengths, directions / dimensions, epochs, seed)

    _, firsts, owners = np.unique(drawn.owners, return_index=True, return_inverse=True)
    vectors = learnt[np.searchsorted(vocabulary, drawn.words[firsts, 0])].astype(float)
    bags = count_matrix(np.repeat(owners, lengths), words, (len(firsts), len(vocabulary)))
    bags.data = np.sqrt(bags.data)
    return _turned(_unit(vectors), _unit(bags @ directions))


def _directions(words: Hashes, dimensions: int, seed: int) -> Floats:
    """For each word, signs that follow from it and the seed alone."""
    seeded = mixed(words, np.uint64(seed))
    signs = np.empty((len(words), dimensions), np.float32)
    for at in range(dimensions):
        signs[:, at] = np.where(mixed(seeded, np.uint64(at)) & np.uint64(1), 1, -1)
    return signs


def _turned(vectors: Floats, anchors: Floats) -> Floats:
    """The vectors, centred and rotated to lie nearest their anchors. No distance changes.

    Word2vec's axes are arbitrary, and swing when rows are added. An anchor follows from the entity's own walks,
    so it holds the axes in place, and a model of the old rows can read the vectors of new ones.
    """
    centred = vectors - vectors.mean(axis=0)
    left, _, right = np.linalg.svd(centred.T @ anchors)
    return np.round(centred @ left @ right, 6)  # the last digits vary with the threads of BLAS


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _skip_gram(words: Ints, lengths: Ints, start: Floats, epochs: int, seed: int) -> Floats:
    """The vectors of numbered words, trained from `start` on sentences of the given lengths."""
    try:
        from gensim.models import Word2Vec
    except ImportError as error:
        raise InputError('"rdf2vec" needs gensim. Install it with: pip install "lodmine[rdf2vec]"') from error
    # With more than one worker, the result would depend on their timing.
    model = Word2Vec(vector_size=start.shape[1], sg=1, min_count=1, workers=1, seed=seed)
    model.build_vocab_from_freq({str(word): count for word, count in enumerate(np.bincount(words).tolist())})
    order = np.array(model.wv.index_to_key, int)
    model.wv.vectors[:] = start[order]
    sentences = pa.LargeListArray.from_arrays(np.r_[0, np.cumsum(lengths)], pa.array(words).cast(pa.string()))
    with TemporaryDirectory() as folder:  # gensim reads a file without calling back into Python
        corpus = Path(folder, "walks.txt")
        corpus.write_text("\n".join(pc.binary_join(sentences, " ").to_pylist()) + "\n")
        model.train(corpus_file=str(corpus), total_words=len(words), epochs=epochs)
    return model.wv.vectors[np.argsort(order)]
