"""Resources, stores and containers, in the modules of `simpy.resources`."""

from tickwise.resources import base, container, resource, store

__all__ = ["base", "container", "resource", "store"]
