#pragma once

#include "collectives/participant.hpp"

// Every algorithm, by the file that holds it. Most are described by Thakur, Rabenseifner and Gropp
// (2005). A script's arguments are values, or outlive it.

namespace tickwise::collectives {

// ring.cpp
Script ring_allreduce(Participant& self);
Script ring_allgather(Participant& self);
Script ring_reduce_scatter(Participant& self);

// pairwise.cpp
Script pairwise_all_to_all(Participant& self);
Script pairwise_reduce_scatter(Participant& self);
/// Reduces this rank's block of the inputs, in the order of the ranks.
Script reduce_block_pairwise(Participant& self, Range result);

// doubling.cpp
Script doubling_allreduce(Participant& self);
Script rabenseifner_allreduce(Participant& self);
Script doubling_allgather(Participant& self);
Script halving_reduce_scatter(Participant& self);

// dissemination.cpp
Script dissemination_barrier(Participant& self);
Script doubling_scan(Participant& self);
Script bruck_allgather(Participant& self);
Script bruck_all_to_all(Participant& self);

// binomial.cpp
Script binomial_broadcast(Participant& self);
Script binomial_reduce(Participant& self);
Script binomial_scatter(Participant& self);
Script binomial_gather(Participant& self);

// linear.cpp
Script linear_broadcast(Participant& self);
Script linear_reduce(Participant& self);
Script linear_scatter(Participant& self);
Script linear_gather(Participant& self);
Script linear_all_to_all(Participant& self);
Script linear_scan(Participant& self);

}  // namespace tickwise::collectives
