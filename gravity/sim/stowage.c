#include "sim/stowage.h"

#include "domain/result.h"
#include "io/memory.h"
#include "sim/precision.h"

static void gather_ledgers(System *system)
{
    system->ledger_count = (uint64_t)system->crew.size;
    system->ledgers = allocate(system->ledger_count, sizeof *system->ledgers);
    WhimFuture *told = whim_future();
    whim_broadcast(system->engines, engine_tell_accounts, &(EngineAccounts){whim_fulfil(told)});
    const Account *accounts = whim_wait(told);
    for (int rank = 0, index = 0; rank < whim_rank_count(); rank++) {
        if (!crew_has(&system->crew, rank))
            continue;
        Ledger *ledger = &system->ledgers[index];
        ledger->range = system->shares[rank].range;
        memcpy(ledger->accounts, accounts + (size_t)index++ * ACCOUNTS, sizeof ledger->accounts);
    }
    whim_future_free(told);
}

static void drop_ledgers(System *system)
{
    free(system->ledgers);
    system->ledgers = nullptr;
    system->ledger_count = 0;
}

void system_stow(System *system)
{
    if (system->crew.size > 1)
        gather_ledgers(system);
    WhimFuture *stowed = whim_future();
    whim_broadcast(system->pieces, piece_stow, &(PieceStow){system->gas.count > 0, whim_fulfil(stowed)});
    take_result(stowed, nullptr, 0);
}

void system_unstow(System *system)
{
    drop_ledgers(system);
    WhimFuture *freed = whim_future();
    whim_broadcast(system->pieces, piece_unstow, &(PieceStow){.done = whim_fulfil(freed)});
    take_result(freed, nullptr, 0);
}

void system_pack(WhimPacker *packer, System *system)
{
    static_assert(sizeof(Units) == 48 && sizeof(Cube) == 32 && sizeof(Ledger) == 16 + 512 * 16,
                  "checkpoints hold these as they are");
    whim_pack(packer, system->engines);
    whim_pack(packer, system->pieces);
    whim_pack(packer, system->particle_count);
    whim_pack(packer, system->units);
    whim_pack(packer, system->period);
    whim_pack(packer, system->largest_softening);
    whim_pack(packer, system->total_mass);
    whim_pack(packer, system->expansion);
    whim_pack(packer, system->cube);
    bool is_precise = is_raised(&system->outlook);
    whim_pack(packer, is_precise);
    if (whim_unpacking(packer)) {
        system->outlook = outlook_for(system->period, system->total_mass, system->particle_count);
        if (is_precise)
            system->outlook.least_grade = GRADE_PRECISE;
    }
    whim_pack(packer, system->ledger_count);
    whim_pack_array(packer, system->ledgers, system->ledger_count);
}

/* An array keeps its size, so another count of pieces takes a new one. The old pieces stay, empty. */
static void replace_pieces(System *system, int64_t piece_count)
{
    WhimCollection heirs = whim_array(TreePiece, piece_count);
    WhimFuture *ready = whim_future();
    whim_broadcast(heirs, piece_succeed,
                   &(PieceSucceed){system->engines, system->particle_count, whim_fulfil(ready)});
    take_result(ready, nullptr, 0);
    whim_broadcast(system->pieces, piece_bequeath, &(PieceBequeath){heirs, system->particle_count});
    WhimFuture *still = whim_future();
    whim_on_quiescence(whim_fulfil(still));
    take_result(still, nullptr, 0);
    system->pieces = heirs;
}

bool system_restart(System *system, DeviceChoice device, double tolerance, int64_t piece_count,
                    Failure *failure)
{
    system->engines = whim_here(system->engines).collection;
    if (!system_start_crew(system, device, tolerance, failure))
        return false;
    system_deliver(system, units_for(1, 1), 1);
    if (piece_count != system->pieces.size)
        replace_pieces(system, piece_count);
    system_count_pieces(system);
    return true;
}

static void restore_accounts(System *system)
{
    size_t size = sizeof system->ledgers->accounts;
    Account *accounts = allocate(system->ledger_count, size);
    for (size_t index = 0; index < system->ledger_count; index++)
        memcpy(accounts + index * ACCOUNTS, system->ledgers[index].accounts, size);
    WhimFuture *taken = whim_future();
    whim_broadcast(system->engines, engine_take_accounts, &(EngineAccounts){whim_fulfil(taken)},
                   .data = accounts, .size = system->ledger_count * size);
    take_result(taken, &(Report){}, sizeof(Report));
    free(accounts);
}

/* Ranks that had no piece then must have none now. */
static bool fits_ledgers(const System *system)
{
    bool fits = system->ledger_count == (uint64_t)system->crew.size;
    for (int rank = 0, index = 0; fits && rank < whim_rank_count(); rank++) {
        if (!crew_has(&system->crew, rank))
            continue;
        KeyRange range = system->ledgers[index++].range;
        fits = system->shares[rank].piece_count > 0 || range.begin == range.end;
    }
    return fits;
}

void system_resume(System *system, double tolerance)
{
    const Kick for_nobody = {.active_rung = RUNG_COUNT};
    bool has_same_shares = fits_ledgers(system);
    system_drift(system, (EngineDrift){.kick = for_nobody});
    system_decompose_again(system, has_same_shares ? system->ledgers : nullptr);
    /* This changes no particle, but builds the tree that the next substep will refit. */
    Outlook outlook = system->outlook;
    system_evaluate(system, &for_nobody, (RungRule){}, tolerance);
    system->outlook = outlook;
    if (has_same_shares)
        restore_accounts(system);
    drop_ledgers(system);
}
