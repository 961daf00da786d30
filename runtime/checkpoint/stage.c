#include "checkpoint/stage.h"

#include "collective/quiescence.h"

#include <string.h>

void driver_state_pack(WhimPacker *packer, void *object)
{
    const DriverState *state = object;
    if (state->pack)
        state->pack(packer, state->object);
}

void stage_await_stillness(void)
{
    WhimFuture *still = whim_future();
    quiescence_await_alone(this_worker, TURN_LAST, whim_fulfil(still));
    whim_wait(still);
    whim_future_free(still);
}

WhimFuture *stage_run(const WhimMethod *method, const Path *folder, const void *data, size_t size)
{
    WhimFuture *answers = whim_future();
    Order order = {inquiry_open(whim_fulfil(answers)), *folder};
    whim_broadcast_call(stewards(), method, &(WhimCall){.args = &order, .data = data, .size = size});
    whim_wait(answers);
    return answers;
}

bool stage_check(const WhimMethod *method, const Path *folder, const void *data, size_t size, Status *status)
{
    WhimFuture *failures = stage_run(method, folder, data, size);
    bool has_passed =
        whim_future_size(failures) == 0 || status_fail(status, "%s", (const char *)whim_wait(failures));
    whim_future_free(failures);
    return has_passed;
}

void stage_report(const WhimSteward *steward, const Order *order, const Status *status)
{
    inquiry_answer(steward, &order->inquiry, status->message, status->ok ? 0 : strlen(status->message) + 1);
}
