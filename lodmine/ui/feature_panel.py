"""The Features page's feature sets: their ticks, options and sizes."""

from functools import partial
from typing import Any

import streamlit as st

from lodmine.errors import plural
from lodmine.evaluation.cells import Variant
from lodmine.features.choice import JOIN, Choice, members, options_of, usual_strategies
from lodmine.features.registry import FEATURE_SETS, STRATEGIES
from lodmine.process import insight
from lodmine.process.apply import merged_properties
from lodmine.process.description import FeatureSpec
from lodmine.process.plan import choices
from lodmine.process.unread import unread_values
from lodmine.ui.bench import Bench, part
from lodmine.ui.controls import Offers, action, bound, option_controls
from lodmine.ui.offers import offers


def title_of(name: str, label: str = "") -> str:
    """A set's title, with any settings that its label shows."""
    choice = Choice(name)
    return Variant(label or choice.set, choice).title


def feature_sets(bench: Bench) -> None:
    st.subheader("Feature sets", anchor=False)
    features, known = bench.process.features, offers(bench, bench.process.graph)
    if not features:
        st.caption("Tick some to compare them. With none ticked, Auto picks for you.")
    usual = [each.name for each in FEATURE_SETS if not each.advanced]
    listed = list(dict.fromkeys([*usual, *(spec.set for spec in features)]))
    for name in listed:
        _set_row(bench, name, known)
    with st.popover("More sets", icon=":material/add:", type="tertiary"):
        for each in FEATURE_SETS:
            if each.name not in listed:
                action(
                    f"Add {each.title}",
                    partial(_tick, bench, each.name, True),
                    key=f"add-{each.name}",
                    help=each.help,
                )
        joined = st.multiselect(
            "Sets to use side by side", FEATURE_SETS.names, format_func=title_of, key="joined"
        )
        action(
            "Add the joined set",
            partial(_tick, bench, JOIN.join(joined), True),
            key="join",
            disabled=len(joined) < 2,
        )


def _set_row(bench: Bench, name: str, known: Offers) -> None:
    features = bench.process.features
    positions = [at for at, spec in enumerate(features) if spec.set == name]
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            explained = " ".join(member.help for member in members(name))
            tick = partial(_tick, bench, name)
            bound(
                st.checkbox,
                title_of(name),
                bool(positions),
                tick,
                key=f"set-{name}",
                help=explained,
                width="stretch",
            )
            for at in positions:
                with st.popover("Options", type="tertiary", key=f"options-{name}-{at}", size="small"):
                    _options(bench, at, known)
        for at in positions:
            with part():
                _size(bench, features[at], at)
                _merges(bench, features[at], at)
                if any(member.name == "literals" for member in members(name)):
                    _unread_values(bench, at)


def _tick(bench: Bench, name: str, ticked: bool) -> None:
    others = [spec for spec in bench.process.features if spec.set != name]
    order = [*FEATURE_SETS.names, name]
    chosen = [*others, *[FeatureSpec(set=name)] * ticked]
    bench.edit(
        features=sorted(chosen, key=lambda spec: order.index(spec.set) if spec.set in order else len(order))
    )


def _options(bench: Bench, position: int, known: Offers) -> None:
    spec = bench.process.features[position]

    def change(**changes: Any) -> None:
        features = list(bench.process.features)
        features[position] = features[position].changed(**changes)
        bench.edit(features=features)

    key, usual = f"{spec.set}-{position}", usual_strategies(spec.set)
    compared, options = spec.strategies or usual, options_of(spec.set).values()

    def controls(advanced: bool) -> None:
        offered = [each.name for each in STRATEGIES if each.advanced == advanced and each.name != "none"]

        def save(ticked: list[str]) -> None:
            wanted = {*ticked, *(name for name in compared if name not in offered)}
            change(strategies=[name for name in STRATEGIES.names if name in wanted])

        if usual != ("none",):
            bound(
                st.pills,
                "More strategies" if advanced else "Strategies",
                [name for name in offered if name in compared],
                save,
                key=f"strategies-{advanced}-{key}",
                options=offered,
                selection_mode="multi",
                format_func=lambda name: STRATEGIES[name].title,
                help="\n\n".join(
                    f"**{STRATEGIES[name].title}**: {STRATEGIES[name].help}" for name in offered
                ),
            )
        shown = [each for each in options if each.advanced == advanced]
        option_controls(shown, spec.options, change, known, key=key, sweeps=True)

    controls(advanced=False)
    with st.expander("More"):
        controls(advanced=True)
    st.caption("Give several values, such as 1, 2, 3, to try each.")


def _merges(bench: Bench, spec: FeatureSpec, position: int) -> None:
    choice = next((each for _, _, each in choices([spec]) if each.fitted["fuse"] != "none"), None)
    if choice:
        merged = bench.need(f"merges {position}", partial(merged_properties, choice=choice))
        with st.popover(
            f"{plural(len(merged), 'pair')} of properties merged", type="tertiary", key=f"merges-{position}"
        ):
            st.caption(
                "Link one column to several graphs, and what means the same in them becomes one feature."
            )
            st.dataframe(merged.rename(columns=str.capitalize), hide_index=True, width=680)


def _size(bench: Bench, spec: FeatureSpec, position: int) -> None:
    tried = [choice for _, _, choice in choices([spec])]
    about = spec, bench.process.changed(features=None)
    sizes = bench.need(
        f"size {spec.set} {position}",
        lambda pipeline: [insight.size(pipeline, each) for each in tried],
        about,
    )
    least, most = min(sizes, key=lambda size: size.features), max(sizes, key=lambda size: size.features)
    if not most.features:
        said = ":orange[The graph has none of these for your rows.]"
    elif len(sizes) > 1:
        said = f"{len(sizes)} settings · {least.features:,} to {most.features:,} features"
    else:
        said = (
            f"{most.features:,} features · {most.per_row:,.0f} per row · "
            f"{most.fill:.{1 if most.fill < 0.1 else 0}%} filled"
        )
    if any(each.fitted[step] != "none" for each in tried for step in ("select", "fuse")):
        said += ", before selecting or fusing"
    st.container(key=f"size-{position}").caption(said)


def _unread_values(bench: Bench, position: int) -> None:
    unread = bench.need("unread values", unread_values)
    if len(unread):
        label = f"{plural(int(unread[['Malformed', 'Of another kind']].sum(axis=None)), 'value')} left out"
        with st.popover(label, type="tertiary", icon=":material/info:", key=f"unread-{position}"):
            st.caption(
                "A malformed value breaks its datatype, as “about 40” does as an integer. One of another "
                "kind is text among numbers, or has another unit. Both count as missing."
            )
            st.dataframe(unread, hide_index=True, width=560)
