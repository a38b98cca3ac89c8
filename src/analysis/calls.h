/* What one pass over a run's MPI calls yields. For ranks whose calls could not be counted, the
 * samples in MPI stand in. */
#ifndef ADV_ANALYSIS_CALLS_H
#define ADV_ANALYSIS_CALLS_H

#include "analysis/ledger.h"
#include "analysis/stacks.h"
#include "analysis/waiting.h"

/* Where a rank's MPI time comes from. */
enum adv_basis {
    ADV_BASIS_NONE, /* it shows no sign of MPI */
    ADV_BASIS_COUNTED,
    ADV_BASIS_SAMPLED,
    ADV_BASIS_UNKNOWN, /* it has MPI, but neither counts nor samples of it */
};

struct adv_rank_mpi {
    enum adv_basis basis;
    double time_ns;
    double setup_ns;      /* a part of time_ns */
    double wait_ns;       /* a part of time_ns; NaN if that is from samples */
    double setup_wait_ns; /* in both of those */
};

/* The part of a rank's MPI time that neither waits nor starts or ends MPI. */
static inline double adv_rank_transfer_ns(const struct adv_rank_mpi *mpi)
{
    return mpi->time_ns - mpi->wait_ns - (mpi->setup_ns - mpi->setup_wait_ns);
}

struct adv_calls {
    struct adv_waiting *waiting;
    struct adv_ledger functions;
    struct adv_ledger sites;
    struct adv_ledger sizes;    /* counted calls only */
    struct adv_rank_mpi *ranks; /* for each row of ADV_RANKS */
    /* The accounts of sites, by adv_pair_key of a program and a site, or a sampled context. */
    struct adv_map site_by_site;
    struct adv_map site_by_context;
};

struct adv_calls *adv_calls_new(const struct adv_run *run, const struct adv_programs *programs,
                                struct adv_stacks *stacks, struct adv_error *err);
void adv_calls_free(struct adv_calls *calls);

#endif
