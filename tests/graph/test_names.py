import pytest

from lodmine.graph.names import short_name


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("http://example.org/kinds/Big_city", "Big city"),
        ("see http://example.org/a", "see http://example.org/a"),
        ("[a](http://example.org/a)", "[a](http://example.org/a)"),
        ("yes/no", "yes/no"),
    ],
)
def test_only_a_class_that_is_an_iri_is_shortened(name, shown):
    assert short_name(name) == shown
