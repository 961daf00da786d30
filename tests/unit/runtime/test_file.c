#include "checkpoint/file.h"
#include "suites.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void *create_late(void *folder)
{
    nanosleep(&(struct timespec){.tv_nsec = 50'000'000}, NULL);
    mkdir(folder, 0700);
    return NULL;
}

/* As a network file system shows one that another host has made. */
START_TEST(a_folder_may_appear_late)
{
    char scratch[] = "/tmp/whimbrel-XXXXXX", folder[64], path[128];
    ck_assert_ptr_nonnull(mkdtemp(scratch));
    snprintf(folder, sizeof folder, "%s/late", scratch);
    snprintf(path, sizeof path, "%s/part", folder);
    pthread_t creator;
    ck_assert_int_eq(pthread_create(&creator, NULL, create_late, folder), 0);

    Writer writer;
    writer_open(&writer, path);
    writer_put(&writer, scratch, sizeof scratch);
    int error = writer_close(&writer, &(Seal){});

    pthread_join(creator, NULL);
    struct stat written = {};
    stat(path, &written);
    unlink(path);
    rmdir(folder);
    rmdir(scratch);
    ck_assert_int_eq(error, 0);
    ck_assert_int_eq(written.st_size, sizeof scratch);
}
END_TEST

TCase *file_tests(void)
{
    TCase *tests = tcase_create("file");
    tcase_add_test(tests, a_folder_may_appear_late);
    return tests;
}
