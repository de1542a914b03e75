"""The names of `simpy.exceptions`."""

from tickwise.kernel.values import Interrupt, SimPyException

__all__ = ["Interrupt", "SimPyException"]
