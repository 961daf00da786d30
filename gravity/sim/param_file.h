/* Parameter files: a `name = value` on each line, and comments from # onwards. */
#ifndef GRAVITY_SIM_PARAM_FILE_H
#define GRAVITY_SIM_PARAM_FILE_H

#include "sim/params.h"

bool param_file_read(Params *params, const char *path, Failure *failure);
/* `text` has a NUL after its `size` bytes, and is cut up in place. `path` is for messages. */
bool param_file_parse(Params *params, const char *path, char *text, size_t size, Failure *failure);

#endif
