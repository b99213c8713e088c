/*
 * Makes a server's disk seem remote. Preloaded into mysqld, it holds up each read of whole InnoDB pages.
 *
 * The benchmark steers it through the file that SLOW_READS_CONTROL names. Both processes map that file, so a read costs
 * no further system call while the delay is off.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PAGE_BYTES = 16 * 1024 };

/* SlowReads.java knows this layout too. */
static struct {
    int64_t delay_nanos;
    int64_t delayed_pages;
} *control;

static ssize_t (*system_pread)(int, void *, size_t, off64_t);

__attribute__((constructor)) static void attach(void) {
    system_pread = dlsym(RTLD_NEXT, "pread64");
    const char *path = getenv("SLOW_READS_CONTROL");
    int file = path ? open(path, O_RDWR) : -1;
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (control == MAP_FAILED) {
        perror("slow-reads: cannot map the file in SLOW_READS_CONTROL");
        exit(1);
    }
    close(file);
}

static ssize_t read_late(int file, void *into, size_t length, off64_t position) {
    struct timespec left = {.tv_nsec = __atomic_load_n(&control->delay_nanos, __ATOMIC_RELAXED)};
    if (left.tv_nsec > 0 && length > 0 && length % PAGE_BYTES == 0 && position % PAGE_BYTES == 0) {
        __atomic_add_fetch(&control->delayed_pages, length / PAGE_BYTES, __ATOMIC_RELAXED);
        while (nanosleep(&left, &left) != 0 && errno == EINTR) {
        }
    }
    return system_pread(file, into, length, position);
}

/* Which of the two names a server calls depends on how it was built. */
ssize_t pread(int file, void *into, size_t length, off_t position) {
    return read_late(file, into, length, position);
}

ssize_t pread64(int file, void *into, size_t length, off64_t position) {
    return read_late(file, into, length, position);
}
