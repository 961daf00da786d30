#include "doubler.h"

struct Doubler {
    int twice;
};
WHIM_CHARE(Doubler);

WHIM_METHOD(Doubler, doubler_double, Question)
{
    self->twice = 2 * args->number;
    whim_reply(args->done, &self->twice, sizeof self->twice);
    whim_end(self);
}
