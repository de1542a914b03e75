"""Web-search traffic on a 128-host fat tree with DCTCP: how long do flows of each size take?"""

import time

import matplotlib.pyplot as plt

from tickwise import net

topology = net.fat_tree(k=8, bandwidth="100Gbps", latency="1us")
flows = net.poisson_flows(topology, sizes=net.web_search_sizes(), load=0.5, duration="20ms", seed=1)

started = time.perf_counter()
result = net.simulate(topology, flows, model=net.PacketModel(transport="dctcp"))
elapsed = time.perf_counter() - started

print(topology)
print(result)
print(f"Simulated in {elapsed:.1f} s on {result.threads} threads.")

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.2), layout="constrained")
result.plot("slowdown", ax=left)
result.plot("links", ax=right)
figure.savefig("web_search.png", dpi=150)
print("Saved web_search.png")
