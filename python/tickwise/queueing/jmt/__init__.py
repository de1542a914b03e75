"""Reads the models that JMT's JSIMgraph and JSIMwiz save."""

from tickwise.queueing.jmt.reader import read_jmt

__all__ = ["read_jmt"]
