/* The file that WHIM_TRACE writes, in Chrome's trace event format. A failure to write it ends the job. */
#ifndef WHIM_TRACE_TRACE_FILE_H
#define WHIM_TRACE_TRACE_FILE_H

#include "base/layout.h"
#include "trace/profile.h"

typedef struct TraceFile TraceFile;

TraceFile *trace_file_open(const char *path);
/* The first worker added sets time zero. */
void trace_file_add(TraceFile *trace, Place from, const Measurements *measurements);
void trace_file_close(TraceFile *trace);

#endif
