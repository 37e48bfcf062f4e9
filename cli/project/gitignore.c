#include "cli/project/gitignore.h"

#include "analyzer/core/arena.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct Gitignore {
    Arena *arena;
    const char *repository;
    GPid pid;
    FILE *channel; // A socket, on which a write to a dead git raises no signal.
};

// With HEAD, the least that git takes for a repository.
static const char *const repository_folders[] = {"objects", "refs"};

static const char *in_repository(const Gitignore *gitignore, const char *name) {
    return arena_printf(gitignore->arena, "%s/%s", gitignore->repository, name);
}

static bool make_repository(Gitignore *gitignore, GError **error) {
    g_autofree char *folder = g_dir_make_tmp("clcheck-XXXXXX", error);
    if (!folder)
        return false;
    gitignore->repository = arena_own(gitignore->arena, g_canonicalize_filename(folder, NULL), g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(repository_folders); i++)
        mkdir(in_repository(gitignore, repository_folders[i]), S_IRWXU);
    return g_file_set_contents_full(in_repository(gitignore, "HEAD"), "ref: refs/heads/main\n", -1,
                                    G_FILE_SET_CONTENTS_NONE, S_IRUSR, error);
}

static void remove_repository(const Gitignore *gitignore) {
    for (size_t i = 0; i < G_N_ELEMENTS(repository_folders); i++)
        rmdir(in_repository(gitignore, repository_folders[i]));
    unlink(in_repository(gitignore, "HEAD"));
    rmdir(gitignore->repository);
}

static bool start_git(Gitignore *gitignore, const char *root, GError **error) {
    // Looked up before the change of folder, so that a `.` in PATH cannot pick a program from the tree.
    g_autofree char *git = g_find_program_in_path("git");
    int sockets[2];
    if (!git || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        g_set_error_literal(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
                            git ? strerror(errno) : "git is not installed");
        return false;
    }
    const char *const argv[] = {git,  "check-ignore", "--no-index",     "--stdin",
                                "-z", "--verbose",    "--non-matching", NULL};
    const char *const environment[] = {arena_printf(gitignore->arena, "GIT_DIR=%s", gitignore->repository),
                                       "GIT_WORK_TREE=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_FLUSH=1", NULL};
    gitignore->channel = fdopen(sockets[0], "r");
    const bool started = g_spawn_async_with_pipes_and_fds(
        root, argv, environment, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
        sockets[1], sockets[1], -1, NULL, NULL, 0, &gitignore->pid, NULL, NULL, NULL, error);
    close(sockets[1]);
    return started;
}

Gitignore *gitignore_open(const char *root, GError **error) {
    Arena *arena = arena_new();
    Gitignore *gitignore = ARENA_NEW(arena, Gitignore);
    gitignore->arena = arena;
    if (make_repository(gitignore, error) && start_git(gitignore, root, error))
        return gitignore;
    gitignore_close(gitignore);
    return NULL;
}

void gitignore_close(Gitignore *gitignore) {
    if (!gitignore)
        return;
    if (gitignore->channel)
        (void)fclose(gitignore->channel);
    if (gitignore->pid)
        waitpid(gitignore->pid, NULL, 0);
    if (gitignore->repository)
        remove_repository(gitignore);
    arena_free(gitignore->arena);
}

bool gitignore_excludes(Gitignore *gitignore, const char *path) {
    // Without the `./`, a leading colon would start pathspec magic.
    g_autofree char *question = g_strconcat("./", path, NULL);
    if (send(fileno(gitignore->channel), question, strlen(question) + 1, MSG_NOSIGNAL) < 0)
        return false;

    enum { FIELD_SOURCE, FIELD_LINE, FIELD_PATTERN, FIELD_PATH, FIELD_COUNT };
    g_autofree char *text = NULL;
    size_t capacity = 0;
    bool is_excluded = false;
    for (int field = FIELD_SOURCE; field < FIELD_COUNT; field++) {
        if (getdelim(&text, &capacity, '\0', gitignore->channel) < 0)
            return false;
        if (field == FIELD_PATTERN)
            is_excluded = *text && *text != '!';
    }
    return is_excluded;
}
