"""Networks: a topology, a table of flows and a model go in, and tables and plots come out."""

from tickwise.net.attachment import Message, Network, attach
from tickwise.net.edge_list import from_edges, read_edges
from tickwise.net.flow_files import read_flows
from tickwise.net.models import FlowModel, LogGPModel, Model, PacketModel
from tickwise.net.result import Result
from tickwise.net.run import Run, simulate
from tickwise.net.simgrid import read_simgrid_platform
from tickwise.net.sizes import read_size_cdf, web_search_sizes
from tickwise.net.topology import Topology, dragonfly, dumbbell, fat_tree, leaf_spine, star, torus
from tickwise.net.workloads import (
    all_to_all_flows,
    incast_flows,
    permutation_flows,
    poisson_flows,
)

__all__ = [
    "FlowModel",
    "LogGPModel",
    "Message",
    "Model",
    "Network",
    "PacketModel",
    "Result",
    "Run",
    "Topology",
    "all_to_all_flows",
    "attach",
    "dragonfly",
    "dumbbell",
    "fat_tree",
    "from_edges",
    "incast_flows",
    "leaf_spine",
    "permutation_flows",
    "poisson_flows",
    "read_edges",
    "read_flows",
    "read_simgrid_platform",
    "read_size_cdf",
    "simulate",
    "star",
    "torus",
    "web_search_sizes",
]
