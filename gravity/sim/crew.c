#include "sim/crew.h"

#include "domain/result.h"
#include "io/memory.h"

/* A delegate must have room for the particles of all that it stands for, however uneven the shares. */
static int most_sharers(uint64_t share)
{
    const char *shares_gpu = getenv("WHIMGRAV_SHARE_GPU");
    if (shares_gpu && *shares_gpu && strcmp(shares_gpu, "0") != 0)
        return 1;
    return (int)(MOST_PARTICLES_PER_PROCESS / 2 / (share + 1));
}

/* Where a delegate has had to fall back on its CPU, the others' CPUs are worth as much. */
static void settle_delegates(Crew *crew, WhimCollection engines, int rank_count)
{
    crew->delegates = allocate((size_t)rank_count, sizeof *crew->delegates);
    for (int rank = 0; rank < rank_count; rank++) {
        int wanted = crew->greetings[rank].delegate;
        crew->delegates[rank] = crew->greetings[wanted].has_card ? wanted : rank;
        crew->size += crew_has(crew, rank);
    }
    WhimFuture *settled = whim_future();
    whim_broadcast(engines, engine_delegate, &(EngineDelegate){whim_fulfil(settled)}, .data = crew->delegates,
                   .size = (size_t)rank_count * sizeof *crew->delegates);
    take_result(settled, nullptr, 0);
}

bool crew_start(Crew *crew, WhimCollection engines, DeviceChoice device, double tolerance, uint64_t share,
                Failure *failure)
{
    const int rank_count = whim_rank_count();
    WhimFuture *started = whim_future();
    whim_broadcast(engines, engine_start,
                   &(EngineStart){device, tolerance, whim_fulfil(started), most_sharers(share)});
    *crew = (Crew){.greetings = duplicate(whim_wait(started), (size_t)rank_count, sizeof(EngineGreeting))};
    whim_future_free(started);
    for (int rank = 0; rank < rank_count; rank++)
        if (crew->greetings[rank].failed)
            return FAIL(failure, "process %d cannot use the device: %s", rank, crew->greetings[rank].text);
    settle_delegates(crew, engines, rank_count);
    return true;
}

void crew_free(Crew *crew)
{
    free(crew->delegates);
    free(crew->greetings);
}

void crew_deal_pieces(const Crew *crew, size_t piece_count, Share *shares)
{
    size_t size = (size_t)crew->size, member = 0;
    for (int rank = 0; rank < whim_rank_count(); rank++)
        shares[rank].piece_count = crew_has(crew, rank) ? (piece_count + member++) / size : 0;
}
