"""The outside services that linkers can ask, and where they are."""

from collections.abc import Mapping
from typing import Any

from lodmine.errors import InputError

ADDRESSES = {
    "dbpedia": "https://lookup.dbpedia.org/api/search",
    "wikidata": "https://www.wikidata.org/w/api.php",
    "spotlight": "https://api.dbpedia-spotlight.org/{language}/annotate",
}
LOOKUP_SERVICES = ("dbpedia", "wikidata", "reconciliation")
TEXT_SERVICES = ("labels", "spotlight")


def service_addresses(method: str, settings: Mapping[str, Any]) -> list[str]:
    """The addresses, other than its graph's, that a link would contact. Settings may be left out."""
    service, address = settings.get("service"), (settings.get("address") or "").strip()
    if method == "lookup":
        service = service or LOOKUP_SERVICES[0]
    elif method != "text" or not (address or service == "spotlight"):
        return []
    if address:
        return [address]
    if service not in ADDRESSES:
        raise InputError('A Reconciliation service needs its "address".')
    return [ADDRESSES[service].format(language=main_language(settings.get("language") or "en"))]


def main_language(tag: str) -> str:
    """The "pt" of "pt-BR"."""
    main = tag.strip().lower().split("-")[0]
    if not (main.isascii() and main.isalpha()):
        raise InputError(f'"{tag}" is not a language tag. Use one such as "en" or "pt-BR".')
    return main
