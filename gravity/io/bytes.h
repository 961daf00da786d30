/* Numbers in files. Each call moves the cursor past its number. */
#ifndef GRAVITY_IO_BYTES_H
#define GRAVITY_IO_BYTES_H

#include <endian.h>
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

static inline uint64_t take_u64(ByteReader *reader)
{
    uint64_t bits;
    memcpy(&bits, reader->next, sizeof bits);
    reader->next += sizeof bits;
    return reader->big_endian ? be64toh(bits) : le64toh(bits);
}

static inline double take_f64(ByteReader *reader)
{
    uint64_t bits = take_u64(reader);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct {
    char *next;
    bool big_endian;
} ByteWriter;

static inline void put_u32(ByteWriter *writer, uint32_t value)
{
    value = writer->big_endian ? htobe32(value) : htole32(value);
    memcpy(writer->next, &value, sizeof value);
    writer->next += sizeof value;
}

static inline void put_f32(ByteWriter *writer, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_u32(writer, bits);
}

static inline void put_u64(ByteWriter *writer, uint64_t value)
{
    value = writer->big_endian ? htobe64(value) : htole64(value);
    memcpy(writer->next, &value, sizeof value);
    writer->next += sizeof value;
}

static inline void put_f64(ByteWriter *writer, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_u64(writer, bits);
}

#endif
