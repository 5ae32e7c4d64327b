#include "base/lock.h"

#include <pthread.h>

static pthread_mutex_t locks[GVI_LOCK_COUNT];
static pthread_once_t once = PTHREAD_ONCE_INIT;

static void lock_all(void) {
    for (int i = 0; i < GVI_LOCK_COUNT; i++) pthread_mutex_lock(&locks[i]);
}

static void unlock_all(void) {
    for (int i = GVI_LOCK_COUNT; i-- > 0;) pthread_mutex_unlock(&locks[i]);
}

static void set_up(void) {
    for (int i = 0; i < GVI_LOCK_COUNT; i++) pthread_mutex_init(&locks[i], NULL);
    pthread_atfork(lock_all, unlock_all, unlock_all);
}

void gvi_lock(gvi_lock_name name) {
    pthread_once(&once, set_up);
    pthread_mutex_lock(&locks[name]);
}

void gvi_unlock(gvi_lock_name name) {
    pthread_mutex_unlock(&locks[name]);
}
