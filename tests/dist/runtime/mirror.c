#include "mirror.h"

struct Mirror {
    int unused;
};
WHIM_CHARE(Mirror);

WHIM_METHOD(Mirror, echo, Done)
{
    whim_reply_buffer(args->done, whim_take_data(args), whim_data_size(args));
}
