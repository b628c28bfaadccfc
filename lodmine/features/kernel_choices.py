"""The two graph kernels as choices for `GraphFeatures`."""

from typing import Any

from lodmine.features.choice import Choice, options_of


class _KernelChoice(Choice):
    """A choice that keeps, and shows, only the options that differ from their defaults."""

    def __init__(self, name: str, **given: Any) -> None:
        options = options_of(name)
        checked = Choice(name, given).options
        super().__init__(
            name, {key: value for key, value in checked.items() if value != options[key].default}
        )

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in self.options.items())})"
        )


class WL(_KernelChoice):
    """The Weisfeiler-Lehman RDF kernel of de Vries and de Rooij, as explicit features."""

    def __init__(
        self,
        *,
        depth: int = 2,
        iterations: int = 4,
        direction: str = "up",
        words: bool = True,
        language: str | None = None,
        incoming: bool = False,
        inference: bool = False,
        max_degree: int | None = None,
        min_frequency: int = 1,
    ) -> None:
        super().__init__(
            "wl",
            depth=depth,
            iterations=iterations,
            direction=direction,
            words=words,
            language=language,
            incoming=incoming,
            inference=inference,
            max_degree=max_degree,
            min_frequency=min_frequency,
        )


class Paths(_KernelChoice):
    """The intersection tree path kernel of de Vries and de Rooij, as explicit features."""

    def __init__(
        self,
        *,
        depth: int = 2,
        words: bool = True,
        language: str | None = None,
        incoming: bool = False,
        inference: bool = False,
        max_degree: int | None = None,
        min_frequency: int = 1,
    ) -> None:
        super().__init__(
            "paths",
            depth=depth,
            words=words,
            language=language,
            incoming=incoming,
            inference=inference,
            max_degree=max_degree,
            min_frequency=min_frequency,
        )
