/* Amounts of memory as users type them, for the ranks and for whimrun. */
#ifndef WHIM_BASE_BYTE_SIZE_H
#define WHIM_BASE_BYTE_SIZE_H

#include <stddef.h>

#define BYTE_SIZE_CHOICES "a size with a unit, such as 500M or 1.5G"

/* Takes 0, or a decimal number and B, K, M, G or T in powers of 1024, in either case; "GB" and "GiB" mean G.
 */
bool byte_size_read(const char *text, size_t *size);

#endif
