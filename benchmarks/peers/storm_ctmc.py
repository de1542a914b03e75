"""Solves the closed cycle, all processor sharing, on Storm. Prints the time and one mean as JSON.

usage: storm_ctmc.py JOBS_PER_CLASS
"""

import json
import sys
import tempfile
import time

import stormpy

RATES = ((1, 0.5, 0.25), (4, 4, 4), (5, 4, 3), (4.5, 4.5, 4.5))


def program(population: int) -> str:
    """The chain in the PRISM language. The jobs at station 0, the delay, are those left over."""
    lines = ["ctmc"]
    for k in range(3):
        lines.append(f"formula n0_{k} = {population} - n1_{k} - n2_{k} - n3_{k};")
    lines.append("module cycle")
    lines += [f"n{i}_{k} : [0..{population}] init 0;" for i in (1, 2, 3) for k in range(3)]
    for i, rates in enumerate(RATES):
        for k, rate in enumerate(rates):
            share = "" if i == 0 else f" / (n{i}_0 + n{i}_1 + n{i}_2)"
            changes = [(i, "-"), ((i + 1) % 4, "+")]
            update = " & ".join(f"(n{j}_{k}' = n{j}_{k} {sign} 1)" for j, sign in changes if j)
            lines.append(f"[] n{i}_{k} > 0 -> {float(rate)} * n{i}_{k}{share} : {update};")
    return "\n".join([*lines, "endmodule", 'rewards "jobs" true : n3_0 + n3_1 + n3_2; endrewards'])


def main() -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".sm") as file:
        print(program(int(sys.argv[1])), file=file, flush=True)
        started = time.perf_counter()
        parsed = stormpy.parse_prism_program(file.name, prism_compatibility=True)
        (measure,) = stormpy.parse_properties('R{"jobs"}=? [ LRA ]', parsed)
        chain = stormpy.build_model(parsed, [measure])
        jobs = stormpy.model_checking(chain, measure).get_value(chain.initial_states[0])
        seconds = time.perf_counter() - started
    print(json.dumps({"rate": chain.nr_states / seconds, "jobs": jobs}))


if __name__ == "__main__":
    main()
