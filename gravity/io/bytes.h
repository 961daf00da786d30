/* Numbers in files. Each call moves the cursor past its number. We write only big-endian. */
#ifndef GRAVITY_IO_BYTES_H
#define GRAVITY_IO_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *next;
    bool big_endian;
} ByteReader;

static inline uint32_t take_u32(ByteReader *reader)
{
    uint32_t bits;
    memcpy(&bits, reader->next, sizeof bits);
    reader->next += sizeof bits;
    return reader->big_endian ? be32toh(bits) : le32toh(bits);
}

static inline float take_f32(ByteReader *reader)
{
    uint32_t bits = take_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double take_f64(ByteReader *reader)
{
    uint64_t bits;
    memcpy(&bits, reader->next, sizeof bits);
    reader->next += sizeof bits;
    bits = reader->big_endian ? be64toh(bits) : le64toh(bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline void put_u32(char **cursor, uint32_t value)
{
    value = htobe32(value);
    memcpy(*cursor, &value, sizeof value);
    *cursor += sizeof value;
}

static inline void put_f32(char **cursor, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_u32(cursor, bits);
}

static inline void put_f64(char **cursor, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_u32(cursor, (uint32_t)(bits >> 32));
    put_u32(cursor, (uint32_t)bits);
}

#endif
