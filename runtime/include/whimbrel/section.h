/* A section is a fixed subset of an array. Its handle is a WhimCollection, whose .size counts its members:
 * whim_broadcast and whim_callback_all reach just those, wherever they have moved. */
#ifndef WHIMBREL_SECTION_H
#define WHIMBREL_SECTION_H

#include <whimbrel/reduction.h>

/* From the driver or any method; the handle is usable at once. The indices are copied and may be in any
 * order. Ends the job if one is outside the array or is listed twice. */
WHIM_API WhimCollection whim_section(WhimCollection array, const int64_t *indices, int64_t count);
/* The `count` elements first, first + stride, first + 2 * stride, ... */
WHIM_API WhimCollection whim_section_range(WhimCollection array, int64_t first, int64_t count,
                                           int64_t stride);

/* Like whim_contribute, for a member of the section. Each section counts its own rounds. */
WHIM_API void whim_contribute_to(WhimCollection section, const void *self, const WhimReducer *reducer,
                                 const void *values, size_t count, WhimCallback done);

/* Call it only after the section's last broadcast has run and its last reduction has been delivered. Sections
 * that are left are freed with the job. */
WHIM_API void whim_section_free(WhimCollection section);

#endif
