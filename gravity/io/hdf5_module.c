#include "io/hdf5_module.h"

#include <hdf5.h>
#include <libgen.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* After a failed write, the library's own handler would crash at exit. */
[[gnu::constructor]] static void leave_exit_alone(void)
{
    H5dont_atexit();
}

/* Not every build of the library is safe for threads. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static pthread_mutex_t *enter(void)
{
    pthread_mutex_lock(&library_lock);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    return &library_lock;
}

static void leave(pthread_mutex_t **lock)
{
    pthread_mutex_unlock(*lock);
}

static void release(const hid_t *id)
{
    if (*id >= 0)
        H5Idec_ref(*id);
}

/* Both last until the end of the block. A call that gets a failed id fails in turn. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define HOLD_LIBRARY pthread_mutex_t *held __attribute__((cleanup(leave), unused)) = enter()
#define SCOPED [[gnu::cleanup(release)]] hid_t

/* Parallel file systems often have no locks, and our drafts need none. */
static hid_t unlocked_access(void)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_file_locking(access, false, true);
    return access;
}

/* With times in it, a file would differ from run to run. */
static hid_t timeless(hid_t class)
{
    hid_t creation = H5Pcreate(class);
    H5Pset_obj_track_times(creation, false);
    return creation;
}

static Hdf5Handle open_file(const char *path)
{
    HOLD_LIBRARY;
    SCOPED access = unlocked_access();
    return H5Fopen(path, H5F_ACC_RDONLY, access);
}

static Hdf5Handle create_file(const char *path)
{
    HOLD_LIBRARY;
    SCOPED access = unlocked_access();
    SCOPED creation = timeless(H5P_FILE_CREATE);
    return H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
}

static bool close_handle(Hdf5Handle handle)
{
    HOLD_LIBRARY;
    return (H5Iget_type(handle) == H5I_FILE ? H5Fclose : H5Dclose)(handle) >= 0;
}

static bool has(Hdf5Handle file, const char *object, const char *attribute)
{
    HOLD_LIBRARY;
    return H5Lexists(file, object, H5P_DEFAULT) > 0 &&
           (!attribute || H5Aexists_by_name(file, object, attribute, H5P_DEFAULT) > 0);
}

static bool parse_text(hid_t attribute, hid_t type, double *value)
{
    bool is_variable = H5Tis_variable_str(type) > 0;
    char *text = is_variable ? nullptr : calloc(H5Tget_size(type) + 1, 1);
    bool ok =
        (is_variable || text) && H5Aread(attribute, type, is_variable ? (void *)&text : text) >= 0 && text;
    if (ok) {
        char *end;
        *value = strtod(text, &end);
        ok = end != text && end[strspn(end, " ")] == '\0';
    }
    free(text);
    return ok;
}

static int get_numbers(Hdf5Handle file, const char *object, const char *name, double *values, int most)
{
    if (!has(file, object, name))
        return 0;
    HOLD_LIBRARY;
    SCOPED owner = H5Oopen(file, object, H5P_DEFAULT);
    SCOPED attribute = H5Aopen(owner, name, H5P_DEFAULT);
    SCOPED space = H5Aget_space(attribute);
    SCOPED type = H5Aget_type(attribute);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    if (count < 1 || count > most)
        return -1;
    if (H5Tget_class(type) == H5T_STRING)
        return count == 1 && parse_text(attribute, type, values) ? 1 : -1;
    return H5Aread(attribute, H5T_NATIVE_DOUBLE, values) >= 0 ? (int)count : -1;
}

static hid_t stored_type(NumberType type, bool big_endian)
{
    const hid_t types[][2] = {
        [NUMBER_I32] = {H5T_STD_I32LE, H5T_STD_I32BE},   [NUMBER_U32] = {H5T_STD_U32LE, H5T_STD_U32BE},
        [NUMBER_I64] = {H5T_STD_I64LE, H5T_STD_I64BE},   [NUMBER_U64] = {H5T_STD_U64LE, H5T_STD_U64BE},
        [NUMBER_F32] = {H5T_IEEE_F32LE, H5T_IEEE_F32BE}, [NUMBER_F64] = {H5T_IEEE_F64LE, H5T_IEEE_F64BE},
    };
    return types[type][big_endian];
}

/* A link may lead to another file. */
static bool find_column(hid_t file, hid_t dataset, hid_t type, Column *column)
{
    char ours[PATH_MAX] = "";
    char theirs[PATH_MAX] = "";
    H5Fget_name(file, ours, sizeof ours);
    H5Fget_name(dataset, theirs, sizeof theirs);
    haddr_t offset = H5Dget_offset(dataset);
    if (offset == HADDR_UNDEF || H5Dget_storage_size(dataset) == 0 || strcmp(ours, theirs) != 0)
        return false;
    for (int i = 0; i < 2 * (NUMBER_F64 + 1); i++) {
        *column = (Column){offset, (NumberType)(i / 2), i % 2};
        if (H5Tequal(type, stored_type(column->type, column->big_endian)) > 0)
            return true;
    }
    return false;
}

/* The library would fill in zeros for a part that is missing. */
static bool has_all_parts(hid_t dataset, hid_t creation)
{
    size_t count = 0;
    char own[PATH_MAX] = "";
    H5Pget_virtual_count(creation, &count);
    H5Fget_name(dataset, own, sizeof own);
    const char *folder = dirname(own);
    for (size_t i = 0; i < count; i++) {
        char name[PATH_MAX] = "";
        char beside[2 * PATH_MAX];
        H5Pget_virtual_filename(creation, i, name, sizeof name);
        snprintf(beside, sizeof beside, "%s/%s", folder, name);
        if (access(beside, R_OK) != 0 && access(name, R_OK) != 0)
            return false;
    }
    return true;
}

/* Rows are asked for in small runs, so the cache must hold the compressed chunks that they cut across. */
static hid_t caching_access(hid_t creation, uint64_t columns)
{
    hsize_t chunk[2] = {};
    if (H5Pget_layout(creation) == H5D_CHUNKED)
        H5Pget_chunk(creation, 2, chunk);
    size_t size = 3 * chunk[0] * (columns > chunk[1] ? columns : chunk[1]) * sizeof(double);
    constexpr size_t least_size = 64 << 20;
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, 10007, size > least_size ? size : least_size, 1);
    return access;
}

static const char *inspect(hid_t file, const char *name, Hdf5Dataset *dataset, hid_t *access)
{
    SCOPED opened = H5Dopen2(file, name, H5P_DEFAULT);
    SCOPED space = H5Dget_space(opened);
    SCOPED type = H5Dget_type(opened);
    SCOPED creation = H5Dget_create_plist(opened);
    int rank = H5Sget_simple_extent_ndims(space);
    H5T_class_t class = H5Tget_class(type);
    if (rank < 1 || rank > 2 || (class != H5T_FLOAT && class != H5T_INTEGER))
        return "is not a table of numbers";
    if (H5Pget_layout(creation) == H5D_VIRTUAL && !has_all_parts(opened, creation))
        return "is made up of other files, and one of those is missing";
    hsize_t shape[2] = {0, 1};
    H5Sget_simple_extent_dims(space, shape, nullptr);
    *dataset = (Hdf5Dataset){.rows = shape[0],
                             .columns = shape[1],
                             .is_double = class == H5T_FLOAT && H5Tget_size(type) > sizeof(float)};
    dataset->is_plain = find_column(file, opened, type, &dataset->column);
    *access = caching_access(creation, dataset->columns);
    return nullptr;
}

static const char *open_dataset(Hdf5Handle file, const char *name, Hdf5Dataset *dataset)
{
    HOLD_LIBRARY;
    SCOPED access = H5I_INVALID_HID;
    const char *fault = inspect(file, name, dataset, &access);
    if (fault)
        return fault;
    dataset->handle = H5Dopen2(file, name, access);
    return dataset->handle < 0 ? "is damaged" : nullptr;
}

static bool get_rows(const Hdf5Dataset *dataset, uint64_t first, size_t count, size_t components, bool whole,
                     Value *values)
{
    HOLD_LIBRARY;
    const hsize_t shape[2] = {count, components};
    SCOPED stored = H5Dget_space(dataset->handle);
    SCOPED wanted = H5Screate_simple(H5Sget_simple_extent_ndims(stored), shape, nullptr);
    SCOPED type = H5Dget_type(dataset->handle);
    /* The library would clip negative labels to 0. */
    hid_t label = H5Tget_sign(type) == H5T_SGN_2 ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
    return H5Sselect_hyperslab(stored, H5S_SELECT_SET, (hsize_t[]){first, 0}, nullptr, shape, nullptr) >= 0 &&
           H5Dread(dataset->handle, whole ? label : H5T_NATIVE_DOUBLE, wanted, stored, H5P_DEFAULT, values) >=
               0;
}

static bool add_group(Hdf5Handle file, const char *name)
{
    HOLD_LIBRARY;
    SCOPED creation = timeless(H5P_GROUP_CREATE);
    SCOPED group = H5Gcreate2(file, name, H5P_DEFAULT, creation, H5P_DEFAULT);
    return group >= 0;
}

static bool add_dataset(Hdf5Handle file, const char *name, uint64_t rows, size_t columns, Column *column)
{
    HOLD_LIBRARY;
    SCOPED space = H5Screate_simple(columns > 1 ? 2 : 1, (hsize_t[]){rows, columns}, nullptr);
    SCOPED creation = timeless(H5P_DATASET_CREATE);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    SCOPED dataset = H5Dcreate2(file, name, stored_type(column->type, column->big_endian), space, H5P_DEFAULT,
                                creation, H5P_DEFAULT);
    column->offset = H5Dget_offset(dataset);
    return column->offset != HADDR_UNDEF;
}

static bool put_attribute(hid_t file, const char *object, const char *name, hid_t stored, hid_t given,
                          const void *values, hsize_t count)
{
    SCOPED space = count ? H5Screate_simple(1, &count, nullptr) : H5Screate(H5S_SCALAR);
    SCOPED owner = H5Oopen(file, object, H5P_DEFAULT);
    SCOPED attribute = H5Acreate2(owner, name, stored, space, H5P_DEFAULT, H5P_DEFAULT);
    return H5Awrite(attribute, given, values) >= 0;
}

static bool put_numbers(Hdf5Handle file, const char *object, const char *name, NumberType type,
                        const double *values, size_t count)
{
    HOLD_LIBRARY;
    return put_attribute(file, object, name, stored_type(type, false), H5T_NATIVE_DOUBLE, values, count);
}

static bool put_text(Hdf5Handle file, const char *object, const char *name, const char *text)
{
    HOLD_LIBRARY;
    SCOPED type = H5Tcopy(H5T_C_S1);
    return H5Tset_size(type, strlen(text) + 1) >= 0 && put_attribute(file, object, name, type, type, text, 0);
}

const Hdf5 whimgrav_hdf5 = {open_file, create_file, close_handle, has,         get_numbers, open_dataset,
                            get_rows,  add_group,   add_dataset,  put_numbers, put_text};
