#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "tests/unit/runner.h"
#include "tests/unit/store/projects.h"

static const struct adv_table no_rows = {.schema = &test_mixed_schema};

static int wait_status(void)
{
    int status = -1;

    wait(&status);
    return status;
}

TEST(contending_processes_lose_no_run_even_past_a_dead_holder)
{
    enum { PROCESSES = 24 };
    const char *path = test_path("p.h5");
    struct adv_table table = test_mixed_table(100);

    if (fork() == 0)
        _exit(!adv_draft_lock(path, 0, NULL));
    CU_ASSERT(wait_status() == 0);
    for (int i = 0; i < PROCESSES; i++) {
        if (fork() == 0)
            _exit(test_add_run(path, &table, NULL) < 0);
    }
    for (int i = 0; i < PROCESSES; i++)
        CU_ASSERT(wait_status() == 0);
    CU_ASSERT(test_count_runs(path, &table, NULL) == PROCESSES);
    CU_ASSERT(test_count_files() == 1);
    adv_table_free(&table);
}

TEST(a_kill_at_any_moment_leaves_the_project_whole_and_no_debris)
{
    const char *path = test_path("p.h5");
    struct adv_table table = test_mixed_table(200);
    int runs = 1;

    CU_ASSERT(test_add_run(path, &table, NULL) == 0);
    for (int round = 0; round < 30; round++) {
        pid_t children[2];
        int before = runs;
        for (int i = 0; i < 2; i++) {
            children[i] = fork();
            while (children[i] == 0 && test_add_run(path, &table, NULL) == 0)
                continue;
            if (children[i] == 0)
                _exit(1);
            CU_ASSERT_FATAL(children[i] > 0);
        }
        adv_clock_sleep((int64_t)test_random(10 * ADV_MS));
        for (int i = 0; i < 2; i++) {
            kill(children[i], SIGKILL);
            CU_ASSERT(wait_status() == SIGKILL);
        }
        runs = test_count_runs(path, &table, NULL);
        CU_ASSERT(runs >= before);
        adv_draft_close(adv_draft_lock(path, 0, NULL));
        CU_ASSERT(test_count_files() == 1);
    }
    adv_table_free(&table);
}

static void age(const char *path, time_t age_s)
{
    struct timespec then = {.tv_sec = time(NULL) - age_s};

    CU_ASSERT(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0) == 0);
}

TEST(a_holder_on_another_host_is_waited_for_until_it_falls_silent)
{
    const char *room = test_path("p.h5.lock/1-2-3-4");
    struct adv_error err;

    mkdir(test_path("p.h5.lock"), 0700);
    mkdir(room, 0700);
    age(room, 5);
    CU_ASSERT(!adv_draft_lock(test_path("p.h5"), 10 * ADV_MS, &err));
    CU_ASSERT(strstr(err.text, "another advmpi holds") != NULL);
    age(room, 60);
    CU_ASSERT(test_add_run(test_path("p.h5"), &no_rows, NULL) == 0);
    CU_ASSERT(test_count_files() == 1);
}

TEST(a_live_holder_keeps_its_lock_and_a_broken_one_cannot_publish)
{
    const char *path = test_path("p.h5");
    struct adv_draft *stale = adv_draft_lock(path, 0, NULL);
    struct adv_error err;
    glob_t room;

    CU_ASSERT(adv_draft_store(stale, NULL) != NULL);
    CU_ASSERT_FATAL(glob(test_path("p.h5.lock/*"), 0, NULL, &room) == 0);
    age(room.gl_pathv[0], 600);
    CU_ASSERT(!adv_draft_lock(path, 0, NULL));
    /* What another host would do now. */
    CU_ASSERT(rename(room.gl_pathv[0], test_path("p.h5.lock-1-2-3-4")) == 0);
    CU_ASSERT(test_add_run(path, &no_rows, NULL) == 0);
    CU_ASSERT(adv_draft_publish(stale, &err) < 0 && strstr(err.text, "lock was broken"));
    CU_ASSERT(!adv_draft_store(stale, NULL));
    adv_draft_close(stale);
    CU_ASSERT(test_count_runs(path, &no_rows, NULL) == 1 && test_count_files() == 1);
    globfree(&room);
}

TEST(keeping_alive_ends_a_silence)
{
    struct adv_draft *draft = adv_draft_lock(test_path("p.h5"), 0, NULL);
    struct stat status;
    glob_t room;

    CU_ASSERT_FATAL(glob(test_path("p.h5.lock/*"), 0, NULL, &room) == 0);
    age(room.gl_pathv[0], 600);
    adv_draft_keep_alive(draft);
    CU_ASSERT(stat(room.gl_pathv[0], &status) == 0 && time(NULL) - status.st_mtime < 300);
    adv_draft_close(draft);
    globfree(&room);
}

TEST(a_first_draft_does_not_replace_a_project_that_it_did_not_see)
{
    struct adv_draft *draft = adv_draft_lock(test_path("p.h5"), 0, NULL);

    CU_ASSERT(adv_draft_store(draft, NULL) != NULL);
    CU_ASSERT(test_add_run(test_path("other.h5"), &no_rows, NULL) == 0);
    CU_ASSERT(rename(test_path("other.h5"), test_path("p.h5")) == 0);
    CU_ASSERT(adv_draft_publish(draft, NULL) < 0);
    adv_draft_close(draft);
    CU_ASSERT(test_count_runs(test_path("p.h5"), &no_rows, NULL) == 1);
}

TEST(a_project_keeps_its_permissions_and_its_symbolic_link)
{
    const char *link = test_path("link.h5");
    mode_t old_mask = umask(027);
    struct stat status;

    CU_ASSERT(symlink("p.h5", link) == 0);
    CU_ASSERT(test_add_run(link, &no_rows, NULL) == 0);
    CU_ASSERT(stat(link, &status) == 0 && (status.st_mode & 0777) == 0640);
    chmod(link, 0464);
    CU_ASSERT(test_add_run(link, &no_rows, NULL) == 0);
    CU_ASSERT(stat(link, &status) == 0 && (status.st_mode & 0777) == 0464);
    CU_ASSERT(lstat(link, &status) == 0 && S_ISLNK(status.st_mode));
    CU_ASSERT(test_count_runs(test_path("p.h5"), &no_rows, NULL) == 2);
    umask(old_mask);
}

static mode_t mode_of(const char *pattern)
{
    struct stat status = {0};
    glob_t found;

    if (glob(test_path(pattern), 0, NULL, &found) == 0)
        stat(found.gl_pathv[0], &status);
    globfree(&found);
    return status.st_mode & 0777;
}

TEST(a_draft_is_private_and_its_lock_open_only_to_who_may_replace_the_project)
{
    static const mode_t directory_and_lock[][2] = {{0755, 0700}, {01777, 0700}, {0775, 0770}};
    mode_t old_mask = umask(0);

    for (size_t i = 0; i < sizeof directory_and_lock / sizeof *directory_and_lock; i++) {
        struct adv_draft *draft;

        chmod(test_directory(), directory_and_lock[i][0]);
        draft = adv_draft_lock(test_path("p.h5"), 0, NULL);
        CU_ASSERT(draft && adv_draft_store(draft, NULL));
        CU_ASSERT(mode_of("p.h5.lock") == directory_and_lock[i][1]);
        CU_ASSERT(mode_of("p.h5.lock/*") == directory_and_lock[i][1]);
        CU_ASSERT(mode_of("p.h5.lock/*/draft") == 0600);
        adv_draft_close(draft);
    }
    umask(old_mask);
}

/* Adds runs until one fails, which must name the cause and leave the earlier ones. */
static bool fills_up_cleanly(size_t rows, const char *cause)
{
    struct adv_table table = test_mixed_table(rows);
    struct adv_error err = {""};
    int runs = 0;

    unlink(test_path("p.h5"));
    while (runs < 100 && test_add_run(test_path("p.h5"), &table, &err) == 0)
        runs++;
    return strstr(err.text, cause) && test_count_files() == (runs > 0) &&
           (runs == 0 || test_count_runs(test_path("p.h5"), &table, NULL) == runs);
}

static bool every_size_fills_up_cleanly(const char *cause)
{
    return fills_up_cleanly(1000, cause) && fills_up_cleanly(6000, cause) &&
           fills_up_cleanly(100000, cause);
}

TEST(a_file_size_limit_is_an_error_and_no_signal)
{
    test_directory();
    for (rlim_t limit = 0; limit < 1000000; limit = limit * 16 + 40000) {
        if (fork() == 0)
            _exit(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}) < 0 ||
                  !every_size_fills_up_cleanly("File too large"));
        CU_ASSERT(wait_status() == 0);
    }
}

TEST(a_full_disk_is_named_and_leaves_the_old_project)
{
    enum { NO_MOUNT = 77 };
    const char *directory = test_directory();
    int status;

    if (fork() == 0) {
        if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0 ||
            mount("tmpfs", directory, "tmpfs", 0, "size=700k") < 0)
            _exit(NO_MOUNT);
        _exit(!every_size_fills_up_cleanly("No space left on device"));
    }
    status = wait_status();
    if (WEXITSTATUS(status) == NO_MOUNT)
        printf("# a full disk is not tried: mounting is not allowed here\n");
    CU_ASSERT(status == 0 || WEXITSTATUS(status) == NO_MOUNT);
}
