"""Look up the interval methods of all catalogue sections."""

from functools import cache

from planlock.catalogue.registry import SECTIONS
from planlock.catalogue.specs import Method, MethodSelector

METHODS = tuple(method for section in SECTIONS for method in section.methods)


@cache
def get_methods(selector: MethodSelector) -> dict[str, Method]:
    """Return the methods that support `selector`, by name, with the default first."""
    methods: dict[str, Method] = {}
    for method in METHODS:
        if method.supports(selector):
            methods.setdefault(method.name, method)
    return methods


def get_conventional_method(selector: MethodSelector) -> Method | None:
    """Return the first method with `is_conventional` that supports `selector`."""
    return next((method for method in get_methods(selector).values() if method.is_conventional), None)


def get_cluster_randomised_method(selector: MethodSelector) -> str | None:
    """Return the name of the default for arms of randomised clusters, or None if it does not support `selector`."""
    return "cr2" if "cr2" in get_methods(selector) else None
