"""Named random streams."""

import random
from typing import Any, NoReturn

from tickwise import _native
from tickwise._processes import StreamCore
from tickwise.core.arguments import instance
from tickwise.core.distributions import Distribution
from tickwise.core.errors import InputError, ProcessError


class Stream(random.Random):
    """Random numbers that depend only on a seed and a name, with the methods of `random`."""

    def __init__(self, seed: _native.Seed, name: str) -> None:
        self._native = StreamCore(seed, name.encode(errors="surrogatepass"))
        vars(self).update(random=self._native.random, expovariate=self._native.expovariate)
        self.gauss_next = None

    def draw(self, distribution: Distribution) -> float:
        """One sample of a distribution such as `tw.LogNormal(mean="2ms", scv=4)`."""
        return self._native.draw(instance(distribution, Distribution, "distribution")._native)

    def getrandbits(self, k: int) -> int:
        if k < 0:
            raise InputError(f"the number of bits must not be negative, got {k}")
        bits = 0
        for _ in range(0, k, 64):
            bits = bits << 64 | self._native.bits()
        return bits >> -k % 64

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise ProcessError("a stream follows from the simulation's seed, and has no state to set")

    seed = getstate = setstate = _refuse
