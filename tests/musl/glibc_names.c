/* What the borrowed archives call, and musl lacks. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>

char __libc_single_threaded = 0;

void* __memcpy_chk(void* to, const void* from, size_t size, size_t room) {
  if (size > room) abort();
  return memcpy(to, from, size);
}

void* __memset_chk(void* to, int byte, size_t size, size_t room) {
  if (size > room) abort();
  return memset(to, byte, size);
}

int __fprintf_chk(FILE* file, int strictness, const char* format, ...) {
  (void)strictness;
  va_list values;
  va_start(values, format);
  const int count = vfprintf(file, format, values);
  va_end(values);
  return count;
}

int fcntl64(int file, int command, void* argument) { return fcntl(file, command, argument); }

uint32_t arc4random(void) {
  uint32_t value = 0;
  if (getrandom(&value, sizeof value, 0) != sizeof value) abort();
  return value;
}

/* The unwinder asks this for the tables of the code at an address. A static program has one. */
struct FoundObject {
  unsigned long long flags;
  void *start, *end, *link_map, *eh_frame;
};
int _dl_find_object(void* address, struct FoundObject* found) {
  (void)address;
  const Elf64_Phdr* segments = (const Elf64_Phdr*)getauxval(AT_PHDR);
  for (unsigned long i = 0; i < getauxval(AT_PHNUM); ++i) {
    if (segments[i].p_type != PT_GNU_EH_FRAME) continue;
    *found = (struct FoundObject){.eh_frame = (void*)segments[i].p_vaddr};
    return 0;
  }
  return -1;
}

/* glibc runs a thread's destructors through this. */
struct Destructor {
  void (*run)(void*);
  void* object;
  struct Destructor* next;
};
static pthread_key_t destructors;

static void run_destructors(void* list) {
  for (struct Destructor *each = list, *next = NULL; each; each = next) {
    next = each->next;
    each->run(each->object);
    free(each);
  }
}
static void make_key(void) { pthread_key_create(&destructors, run_destructors); }

int __cxa_thread_atexit_impl(void (*run)(void*), void* object, void* library) {
  (void)library;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  struct Destructor* added = malloc(sizeof *added);
  if (!added) return -1;
  *added = (struct Destructor){run, object, pthread_getspecific(destructors)};
  return pthread_setspecific(destructors, added);
}
