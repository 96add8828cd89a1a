/* StatsD servers by name. The resolver is a mock, and knows only loopback addresses. */
#include <arpa/inet.h>
#include <netdb.h>
#include <semaphore.h>

#include "common.h"

static struct sockaddr_in addresses[2];
static struct addrinfo answers[2];
static unsigned known; /* a bit for each address that the name has */
static bool stalling;
static sem_t stalled, resumed;
static char target[32];

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    (void)name, (void)service, (void)req;
    if (__atomic_exchange_n(&stalling, false, __ATOMIC_RELAXED))
        require(sem_post(&stalled) == 0 && sem_wait(&resumed) == 0);
    *pai = NULL;
    for (size_t i = COUNT_OF(answers); i-- > 0;) {
        answers[i] = (struct addrinfo){.ai_addrlen = sizeof *addresses,
                                       .ai_addr = (struct sockaddr *)&addresses[i],
                                       .ai_next = *pai};
        if (__atomic_load_n(&known, __ATOMIC_RELAXED) & 1U << i)
            *pai = &answers[i];
    }
    return *pai ? 0 : EAI_NONAME;
}

void freeaddrinfo(struct addrinfo *ai)
{
    (void)ai;
}

static void name_has(unsigned bits)
{
    __atomic_store_n(&known, bits, __ATOMIC_RELAXED);
}

static int listen_at(size_t index)
{
    struct sockaddr_in *at = &addresses[index];
    *at = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    assert_ok(bind(fd, (struct sockaddr *)at, sizeof *at));
    assert_ok(getsockname(fd, (struct sockaddr *)at, &(socklen_t){sizeof *at}));
    snprintf(target, sizeof target, "statsd.invalid:%d", ntohs(at->sin_port));
    return fd;
}

/* Connected to itself, a server refuses everyone else but keeps its port. */
static void go_down(int fd, size_t index)
{
    assert_ok(connect(fd, (struct sockaddr *)&addresses[index], sizeof *addresses));
}

static int64_t hits_received(int fd)
{
    int64_t hits = 0;
    char text[2048];
    for (ssize_t size; (size = recv(fd, text, sizeof text - 1, MSG_DONTWAIT)) > 0;) {
        text[size] = '\0';
        hits += strncmp(text, "hits:", 5) == 0 ? strtoll(text + 5, NULL, 10) : 0;
    }
    return hits;
}

#define STATSD                                        \
    {                                                 \
        .type = STATREG_SINK_STATSD, .target = target \
    }

TEST(an_address_that_refuses_gives_way_to_the_next)
{
    int first = listen_at(0), second = listen_at(1);
    name_has(3);
    start(NEVER_MS, STATSD);
    count_hits(1);
    assert_ok(flush());
    assert_int_equal(hits_received(first), 1);
    go_down(first, 0);
    count_hits(2);
    assert_ok(stop());
    assert_int_equal(hits_received(second), 2);
    assert_ok(close(first) | close(second));
}

TEST(counts_wait_for_a_name_to_resolve_and_follow_it)
{
    int first = listen_at(0), second = listen_at(1);
    name_has(0);
    assert_int_equal(try_start(0, {.type = STATREG_SINK_STATSD, .target = "a b:1"}), -EHOSTUNREACH);
    start(NEVER_MS, STATSD);
    count_hits(1);
    assert_int_equal(flush(), -EHOSTUNREACH);
    assert_non_null(strstr(statreg_last_error(), "does not resolve"));
    name_has(1);
    count_hits(2);
    assert_ok(flush());
    assert_int_equal(hits_received(first), 3);

    /* The old address goes on taking datagrams, so nothing but time shows the move. */
    name_has(2);
    do {
        count_hits(1);
        assert_ok(flush());
    } while (hits_received(first) == 1 && usleep(50000) == 0);
    assert_int_equal(hits_received(second), 1);

    name_has(1);
    go_down(second, 1);
    count_hits(4);
    assert_ok(stop());
    assert_int_equal(hits_received(first), 4);
    assert_ok(close(first) | close(second));
}

static int stall_once(void *first, const statreg_snapshot *interval)
{
    (void)interval;
    if (*(bool *)first)
        require(sem_post(&stalled) == 0 && sem_wait(&resumed) == 0);
    *(bool *)first = false;
    return 0;
}

TEST(a_stuck_resolver_and_a_stuck_callback_stop_no_other_sink)
{
    static bool first = true;
    name_has(0);
    snprintf(target, sizeof target, "statsd.invalid:1");
    assert_ok(sem_init(&stalled, 0, 0) | sem_init(&resumed, 0, 0));
    start(1, STATSD, {.type = STATREG_SINK_CALLBACK, .callback = stall_once, .context = &first},
          {.type = STATREG_SINK_FILE, .target = "totals", .format = STATREG_JSON});
    __atomic_store_n(&stalling, true, __ATOMIC_RELAXED);
    assert_ok(sem_wait(&stalled) | sem_wait(&stalled));
    count_hits(7);
    while (json_counter(text_of("totals"), "hits") != 7)
        usleep(1000);
    assert_ok(sem_post(&resumed) | sem_post(&resumed));
    assert_int_equal(stop(), -EHOSTUNREACH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_DIRECTORY(an_address_that_refuses_gives_way_to_the_next),
        IN_DIRECTORY(counts_wait_for_a_name_to_resolve_and_follow_it),
        IN_DIRECTORY(a_stuck_resolver_and_a_stuck_callback_stop_no_other_sink),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
