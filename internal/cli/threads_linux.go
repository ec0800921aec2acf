package cli

// A program that is linked with the C library starts its threads through it, and glibc reserves for each a stack of
// 8 MiB and a heap of 64 MiB. Go uses almost none of that, but it counts under "ulimit -v", where a thread for each
// processor would leave no room for the work. The first threads start before any Go code runs, so this has to be C.
// Without cgo the file is not built, and not needed.

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>

__attribute__((constructor)) static void keep_threads_small(void) {
#if defined(__GLIBC__)
	mallopt(M_ARENA_MAX, 1);

	pthread_attr_t attr;
	if (pthread_attr_init(&attr) == 0) {
		pthread_attr_setstacksize(&attr, 1 << 20);
		pthread_setattr_default_np(&attr);
		pthread_attr_destroy(&attr);
	}
#endif
}
*/
import "C"
