"""The DBpedia dump: loading it beside pyoxigraph, opening it again, and streaming it in little memory."""

from collections.abc import Iterator

from benchmarks.measuring import PROCESSES, Cost, Setting, against, command, judged, program, show

OURS = "import lodmine; lodmine.load_graph(sys.argv[1])"
PEER = "import gzip, pyoxigraph as ox; ox.Store().bulk_load(gzip.open(sys.argv[1]), ox.RdfFormat.TURTLE, lenient=True)"


def rows(setting: Setting) -> Iterator[list[object]]:
    dump = setting.data / "dbpedia" / "graph.ttl.gz"
    setting.empty_cache()
    first, again, peer = program(OURS, dump), program(OURS, dump), program(PEER, dump)
    ratio, verdict = against(first.seconds, peer.seconds, 2)
    small = judged("1.5 GB", first.megabytes <= 1500)
    yield ["Loading", first, f"`Store.bulk_load`: {peer}", ratio, f"{verdict}; {small}"]
    yield ["Opening again", again, "the first time", *against(again.seconds, first.seconds, 5)]

    def run(*limit: str) -> tuple[Cost, bytes]:
        setting.empty_cache()
        out = setting.folder()
        cost = command("run", PROCESSES / "aaup-dbpedia.toml", "--out", out, *limit)
        return cost, (out / "results.csv").read_bytes()

    (whole, scores), (streamed, streamed_scores) = run(), run("--memory", "500MB")
    verdicts = judged("500 MB", streamed.megabytes <= 500), judged("same scores", scores == streamed_scores)
    ratio = f"{whole.seconds / streamed.seconds:.1f}"
    yield ["A run with `--memory 500MB`", streamed, f"with no limit: {whole}", ratio, "; ".join(verdicts)]


def loading_part(setting: Setting) -> None:
    """Loading, opening again and streaming 8.6 million triples."""
    show(["Work", "lodmine", "Beside", "Ratio", "Target"], rows(setting))
