#include "session/shared_log.h"

#include "base/alloc.h"
#include "base/deadline.h"
#include "base/round.h"
#include "report/wire.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

enum { LOG_BYTES = SHARED_LOG_MIB << 20, REPORT_WAIT_SECONDS = 3 };

enum entry_type { ENTRY_UNFINISHED, ENTRY_PROCESS, ENTRY_FINDING, ENTRY_UNCHECKED };

struct entry {
    _Atomic uint32_t size; /* of the whole entry; setting it claims the place */
    _Atomic uint32_t type; /* set last */
    uint64_t author;       /* where its process's totals lie in the log */
    union {
        struct {
            pid_t pid;
            struct run_totals totals;
        } process;
        uint64_t count;
        enum finding_kind check;
    };
    char bytes[];
};

struct shared_log {
    uint64_t token; /* tells it from other memory that gets its number later */
    int id;         /* of the System V segment; -1 if only forks can share it */
    _Atomic pid_t leader;
    pthread_mutex_t report_lock;
    bool is_reported, is_complete;
    char target_file[PATH_MAX], target_directory[PATH_MAX];
    atomic_bool is_full;
    _Atomic uint64_t used; /* no later than the first free place */
    _Alignas(struct entry) char entries[];
};

enum { ENTRY_ROOM = LOG_BYTES - sizeof(struct shared_log) - sizeof(struct entry) };

static struct shared_log *attach(int id)
{
    void *const memory = shmat(id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

struct shared_log *shared_log_create(void)
{
    int id = shmget(IPC_PRIVATE, LOG_BYTES, SHM_NORESERVE | 0600);
    struct shared_log *log = attach(id);
    /* Linux keeps it, and lets others attach it, until the last process is gone. */
    shmctl(id, IPC_RMID, NULL);
    if (!log) {
        id = -1;
        log = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    if (log == MAP_FAILED)
        return NULL;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    log->token = hash_number(hash_number(getpid(), now.tv_sec), now.tv_nsec);
    log->id = id;
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&log->report_lock, &shared);
    pthread_mutexattr_destroy(&shared);
    return log;
}

void shared_log_close(struct shared_log *log)
{
    if (log && shmdt(log) != 0)
        munmap(log, LOG_BYTES);
}

char *shared_log_name(const struct shared_log *log, const char *options)
{
    const uint64_t check = hash_string(hash_string(log->token, CUEMU_VERSION), options);
    return alloc_format("%d:%016" PRIx64, log->id, check);
}

struct shared_log *shared_log_open(const char *name, const char *options)
{
    struct shared_log *const log = name ? attach((int)strtol(name, NULL, 10)) : NULL;
    if (!log)
        return NULL;
    char *const own_name = shared_log_name(log, options);
    const bool is_meant = strcmp(name, own_name) == 0;
    free(own_name);
    if (!is_meant)
        shmdt(log);
    return is_meant ? log : NULL;
}

bool shared_log_lead(struct shared_log *log)
{
    pid_t leader = 0;
    return atomic_compare_exchange_strong(&log->leader, &leader, getpid()) || leader == getpid();
}

static bool is_alive(pid_t pid)
{
    return kill(pid, 0) == 0 || errno != ESRCH;
}

/* A child has the log attached from its fork until it ends or calls exec, whether or not it has
 * entered. A tool that made the log for the leader has it too. */
static unsigned count_children(const struct shared_log *log)
{
    struct shmid_ds status;
    if (log->leader != getpid() || shmctl(log->id, IPC_STAT, &status) != 0)
        return 0;
    const unsigned others = status.shm_cpid == getpid() ? 1 : 2;
    return status.shm_nattch > others ? (unsigned)status.shm_nattch - others : 0;
}

void shared_log_await_children(struct shared_log *log)
{
    enum { REST_NANOSECONDS = 5000000, MOST_RESTS = 400 };
    for (unsigned i = 0; i < MOST_RESTS && count_children(log); i++)
        nanosleep(&(struct timespec){.tv_nsec = REST_NANOSECONDS}, NULL);
}

bool shared_log_begin_report(struct shared_log *log)
{
    /* A process that is stopped, or waits at a debugger's prompt, must not hold up the others. */
    const struct timespec deadline =
        deadline_after(CLOCK_REALTIME, REPORT_WAIT_SECONDS * NANOSECONDS_PER_SECOND);
    if (pthread_mutex_timedlock(&log->report_lock, &deadline) == EOWNERDEAD)
        pthread_mutex_consistent(&log->report_lock);
    log->is_reported |= shared_log_lead(log) || !is_alive(log->leader);
    const bool reports = log->is_reported;
    if (!reports)
        shared_log_end_report(log);
    return reports;
}

void shared_log_end_report(struct shared_log *log)
{
    pthread_mutex_unlock(&log->report_lock);
}

void shared_log_note_report(struct shared_log *log, struct place target, bool is_complete)
{
    log->is_complete = is_complete;
    snprintf(log->target_file, sizeof log->target_file, "%s", target.file ?: "");
    snprintf(log->target_directory, sizeof log->target_directory, "%s", target.directory ?: "");
}

static struct entry *entry_at(struct shared_log *log, uint64_t offset)
{
    return (struct entry *)(log->entries + offset);
}

static uint64_t author_of(const struct shared_log *log, const struct run_totals *totals)
{
    return totals ? (uint64_t)((const char *)totals - log->entries) : 0;
}

/* It takes no lock, so a process that dies here leaves at most an entry that readers pass over. */
static struct entry *claim(struct shared_log *log, const struct run_totals *author,
                           const char *bytes, size_t length)
{
    const uint64_t size = round_up(sizeof(struct entry) + length, _Alignof(struct entry));
    for (uint64_t at = log->used; at + size <= ENTRY_ROOM;) {
        struct entry *const entry = entry_at(log, at);
        uint32_t taken = 0;
        if (atomic_compare_exchange_strong(&entry->size, &taken, (uint32_t)size)) {
            log->used = at + size;
            entry->author = author_of(log, author);
            memcpy(entry->bytes, bytes, length);
            return entry;
        }
        at += taken;
    }
    log->is_full = true;
    return NULL;
}

struct run_totals *shared_log_enter(struct shared_log *log)
{
    struct entry *const entry = claim(log, NULL, "", 0);
    if (!entry)
        return NULL;
    entry->author = author_of(log, &entry->process.totals);
    entry->process.pid = getpid();
    entry->type = ENTRY_PROCESS;
    return &entry->process.totals;
}

uint64_t *shared_log_post(struct shared_log *log, const struct run_totals *author,
                          const struct finding *finding)
{
    struct text bytes = {0};
    wire_write(finding, &bytes);
    struct entry *const entry = claim(log, author, bytes.data, bytes.length);
    text_free(&bytes);
    if (!entry)
        return NULL;
    entry->count = finding->count;
    entry->type = ENTRY_FINDING;
    return &entry->count;
}

void shared_log_post_unchecked(struct shared_log *log, const struct run_totals *author,
                               struct unchecked gap)
{
    struct entry *const entry = claim(log, author, gap.reason, strlen(gap.reason) + 1);
    if (!entry)
        return;
    entry->check = gap.check;
    entry->type = ENTRY_UNCHECKED;
}

static void read_process(const struct entry *entry, struct run_outcome *outcome)
{
    const struct run_totals *const totals = &entry->process.totals;
    outcome->totals.launches += totals->launches;
    outcome->totals.threads += totals->threads;
    outcome->totals.trouble |= totals->trouble;
    outcome->findings.dropped += totals->dropped;
    outcome->processes++;
    outcome->running +=
        !totals->has_ended && entry->process.pid != getpid() && is_alive(entry->process.pid);
}

static void read_entry(const struct entry *entry, struct run_outcome *outcome)
{
    if (entry->type == ENTRY_PROCESS) {
        read_process(entry, outcome);
    } else if (entry->type == ENTRY_UNCHECKED) {
        finding_list_add_unchecked(&outcome->findings, entry->check, entry->bytes);
    } else if (entry->type == ENTRY_FINDING) {
        struct finding *const finding = wire_read(entry->bytes, entry->size - sizeof *entry);
        finding->count = entry->count;
        finding_list_add(&outcome->findings, finding);
    }
}

void shared_log_read(struct shared_log *log, const struct run_totals *except,
                     struct run_outcome *outcome)
{
    for (uint64_t at = 0; at < ENTRY_ROOM && entry_at(log, at)->size;) {
        const struct entry *const entry = entry_at(log, at);
        if (entry->type != ENTRY_UNFINISHED && (!except || entry->author != author_of(log, except)))
            read_entry(entry, outcome);
        at += entry->size;
    }
    outcome->is_cut_short = log->is_full;
    outcome->running = outcome->running ?: count_children(log);
    outcome->is_complete = log->is_complete;
    if (*log->target_file)
        outcome->target = (struct place){
            .file = intern(log->target_file),
            .directory = *log->target_directory ? intern(log->target_directory) : NULL};
}
