// Runs and times one ISPC twin, whose `PARAMETERS` and `ARGUMENTS` the build defines.
//
// The command line is a file and an offset into a page for each argument. Each line of input is an order,
// and gets a line of output:
//   answer THREADS CHOSEN             runs once, and writes each chosen argument to FILE.answer
//   time THREADS CHOSEN NANOSECONDS   repeats for that long, and prints the best time in nanoseconds
// `CHOSEN` has a bit for each argument that is put back as its file had it before every call.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAGE = 4096, MAX_ARGUMENTS = 32, MAX_SCRATCH_ARRAYS = 8, CACHE_LINE = 64 };

void twin(PARAMETERS);

static int threads;
static int count;
static char *arguments[MAX_ARGUMENTS];
static char *originals[MAX_ARGUMENTS];
static size_t sizes[MAX_ARGUMENTS];
static int scratch_arrays_used;

int threadCount(void) { return threads; }

void *scratch(int64_t bytes) {
  static struct { void *memory; int64_t bytes; } kept[MAX_SCRATCH_ARRAYS];
  int at = scratch_arrays_used++;
  if (at == MAX_SCRATCH_ARRAYS) abort();
  if (kept[at].bytes < bytes) {
    free(kept[at].memory);
    if (posix_memalign(&kept[at].memory, CACHE_LINE, bytes) != 0) abort();
    kept[at].bytes = bytes;
  }
  return kept[at].memory;
}

// The task system that ISPC asks for. Each launch has ended when it returns, so one block serves them all.
void *ISPCAlloc(void **handle, int64_t size, int32_t alignment) {
  static _Alignas(PAGE) char block[PAGE];
  if (size > PAGE || alignment > PAGE) abort();
  return *handle = block;
}

typedef void Task(void *data, int thread, int threads, int index, int tasks, int x, int y, int z, int width,
                  int height, int depth);

void ISPCLaunch(void **handle, Task *task, void *data, int tasks, int height, int depth) {
  if (tasks == 1) {
    task(data, 0, 1, 0, 1, 0, 0, 0, 1, 1, 1);
  } else if (tasks == threads) {
    // A thread meets the same part of the data each time, and finds it in its cache.
#pragma omp parallel for num_threads(threads) schedule(static)
    for (int at = 0; at < tasks; at++) task(data, 0, 1, at, tasks, at, 0, 0, tasks, 1, 1);
  } else {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (int at = 0; at < tasks; at++) task(data, 0, 1, at, tasks, at, 0, 0, tasks, 1, 1);
  }
}

void ISPCSync(void *handle) {}

static void require(int holds, const char *path) {
  if (holds) return;
  perror(path);
  exit(1);
}

static void load(int at, const char *path, int offset) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0, path);
  sizes[at] = ftell(file);
  rewind(file);
  originals[at] = malloc(sizes[at]);
  char *pages = aligned_alloc(PAGE, (sizes[at] / PAGE + 2) * PAGE);
  require(originals[at] && pages && fread(originals[at], 1, sizes[at], file) == sizes[at], path);
  fclose(file);
  arguments[at] = memcpy(pages + offset, originals[at], sizes[at]);
}

static void save(int at, const char *input) {
  char path[FILENAME_MAX];
  snprintf(path, sizeof path, "%s.answer", input);
  FILE *file = fopen(path, "wb");
  require(file && fwrite(arguments[at], 1, sizes[at], file) == sizes[at] && fclose(file) == 0, path);
}

static void restore(unsigned chosen) {
  for (int at = 0; at < count; at++) {
    if (chosen >> at & 1) memcpy(arguments[at], originals[at], sizes[at]);
  }
}

static void call(void) {
  scratch_arrays_used = 0;
  twin(ARGUMENTS);
}

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long best_time(long long turn, unsigned restored) {
  long long best = INT64_MAX;
  long long end = now() + turn;
  do {
    restore(restored);
    long long start = now();
    call();
    long long time = now() - start;
    if (time < best) best = time;
  } while (now() < end);
  return best;
}

int main(int word_count, char **words) {
  count = word_count / 2;
  for (int at = 0; at < count; at++) load(at, words[2 * at + 1], atoi(words[2 * at + 2]));
  char order[128];
  while (fgets(order, sizeof order, stdin)) {
    long long turn;
    unsigned chosen;
    if (sscanf(order, "answer %d %u", &threads, &chosen) == 2) {
      restore(chosen);
      call();
      for (int at = 0; at < count; at++) {
        if (chosen >> at & 1) save(at, words[2 * at + 1]);
      }
      puts("done");
    } else if (sscanf(order, "time %d %u %lld", &threads, &chosen, &turn) == 3) {
      printf("%lld\n", best_time(turn, chosen));
    } else {
      return 1;
    }
    fflush(stdout);
  }
}
