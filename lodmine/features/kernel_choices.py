"""The two graph kernels of de Vries and de Rooij, as choices for `GraphFeatures`."""

from typing import Any

from lodmine.features.choice import Choice, options_of


class _KernelChoice(Choice):
    """A choice that keeps, and shows, only the options that differ from their defaults."""

    def __init__(self, name: str, given: dict[str, Any]) -> None:
        known, checked = options_of(name), Choice(name, given).options
        super().__init__(
            name,
            {key: checked[key] for key in known if key in checked and checked[key] != known[key].default},
        )

    def __repr__(self) -> str:
        settings = ", ".join(f"{key}={value!r}" for key, value in self.options.items())
        return f"{type(self).__name__}({settings})"


class WL(_KernelChoice):
    """The Weisfeiler-Lehman RDF kernel. It takes the options of `wl`, as in `WL(depth=2, iterations=4)`."""

    def __init__(self, **options: Any) -> None:
        super().__init__("wl", options)


class Paths(_KernelChoice):
    """The intersection tree path kernel. It takes the options of `paths`, as in `Paths(depth=2)`."""

    def __init__(self, **options: Any) -> None:
        super().__init__("paths", options)
