/* Running the cluster: ringing alarms until a goal is reached, or saying why it never will be. */
#include "host/sim/injection.h"
#include "host/sim/job.h"
#include "host/sim/life_cycle.h"
#include "runtime/progress.h"

/* A caller's predicate may be costly, so it is not asked after every step. */
#define PREDICATE_INTERVAL MILLISECONDS

enum {
    STEPS_BETWEEN_SPIN_CHECKS = 4096
};

typedef struct Goal {
    SimulatorPredicate *is_reached; /* asked before each step */
    void *context;
    Nanoseconds deadline;
} Goal;

static Error *report_stall(Simulator *simulator, Arena *arena, const char *reason)
{
    simulator->has_stalled = true;
    Buffer report = {.arena = arena};
    EACH_MACHINE(machine, simulator)
        runtime_describe_work(machine->runtime, &report);
    EACH_MACHINE(machine, simulator)
        if (machine->stop_reason)
            buffer_format(&report, "\n  n%u has stopped: %s", machine->host.node,
                          machine->stop_reason->message);
    faults_describe(simulator, &report);
    return error_new(arena, SQLSTATE_INTERNAL_ERROR, "the cluster stalled: %s%s", reason,
                     buffer_text(&report));
}

static void step(Simulator *simulator)
{
    simulator->is_stepping = true;
    agenda_ring_next(&simulator->agenda);
    simulator->is_stepping = false;
    if (simulator->has_downfalls)
        machines_finish_downfalls(simulator);
}

static Effort total_effort(const Simulator *simulator)
{
    Effort total = {0};
    EACH_MACHINE(machine, simulator) {
        Effort effort = runtime_effort(machine->runtime);
        total.turns += effort.turns;
        total.progress += effort.progress;
    }
    return total;
}

/* SIM-40. `*mark` is the effort as of the last progress. A node's counts end when it goes down. */
static bool only_spins(const Simulator *simulator, Effort *mark)
{
    Effort now = total_effort(simulator);
    if (now.progress != mark->progress || now.turns < mark->turns)
        *mark = now;
    uint64_t budget = simulator->options.spin_budget;
    return budget > 0 && now.turns - mark->turns > budget;
}

static Error *pursue(Simulator *simulator, Arena *arena, Goal goal)
{
    ASSERT(!simulator->is_stepping && simulator->interventions == 0);
    Agenda *agenda = &simulator->agenda;
    Nanoseconds start = agenda->now;
    machines_finish_downfalls(simulator);
    Effort mark = total_effort(simulator);
    for (uint64_t steps = 0; !simulator->violation && !goal.is_reached(goal.context); steps++) {
        Nanoseconds next = agenda_next_time(agenda);
        if (next > goal.deadline) {
            agenda->now = MAX(agenda->now, goal.deadline);
            break;
        }
        if (next == NO_DEADLINE)
            return report_stall(simulator, arena, "nothing can run");
        if (goal.deadline == NO_DEADLINE && next - start > simulator->options.time_budget)
            return report_stall(simulator, arena, "it used up its budget of virtual time");
        if (steps == simulator->options.step_budget)
            return report_stall(simulator, arena, "it used up its budget of steps");
        if (steps % STEPS_BETWEEN_SPIN_CHECKS == 0 && only_spins(simulator, &mark))
            return report_stall(simulator, arena, "its fibers spin and make no progress");
        step(simulator);
    }
    simulator->has_stalled |= simulator->violation != NULL;
    return error_copy(arena, simulator->violation);
}

typedef struct Race {
    const Simulator *simulator;
    Job *const *jobs;
    size_t count;
    size_t *ended;
    uint64_t jobs_ended; /* when the jobs were last looked at */
} Race;

static bool has_any_ended(void *context)
{
    Race *race = context;
    if (race->jobs_ended == race->simulator->jobs_ended)
        return false;
    race->jobs_ended = race->simulator->jobs_ended;
    for (size_t i = 0; i < race->count; i++) {
        if (race->jobs[i] && job_has_ended(race->jobs[i])) {
            *race->ended = i;
            return true;
        }
    }
    return false;
}

Error *simulator_await_any(Simulator *simulator, Arena *arena, Job *const *jobs, size_t count,
                           size_t *ended)
{
    Race race = {simulator, jobs, count, ended, .jobs_ended = 0};
    return pursue(simulator, arena, (Goal){has_any_ended, &race, NO_DEADLINE});
}

Error *simulator_await(Simulator *simulator, Arena *arena, Job *job)
{
    TRY(simulator_await_any(simulator, arena, &job, 1, &(size_t){0}));
    return job_collect(job, arena);
}

Error *simulator_run(Simulator *simulator, Arena *arena, NodeId node, uint64_t label,
                     SimulatorTask *task, void *argument)
{
    return simulator_await(simulator, arena,
                           simulator_start(simulator, node, label, task, argument));
}

static bool is_at_rest(void *context)
{
    const Simulator *simulator = context;
    if (simulator->frames_in_flight > 0)
        return false;
    EACH_MACHINE(machine, simulator)
        if (runtime_has_work(machine->runtime))
            return false;
    return true;
}

Error *simulator_settle(Simulator *simulator, Arena *arena)
{
    return pursue(simulator, arena, (Goal){is_at_rest, simulator, NO_DEADLINE});
}

static bool never(void *context)
{
    (void)context;
    return false;
}

Error *simulator_run_for(Simulator *simulator, Arena *arena, Nanoseconds duration)
{
    Nanoseconds now = simulator->agenda.now;
    ASSERT(duration >= 0 && duration < NO_DEADLINE - now);
    return pursue(simulator, arena, (Goal){never, NULL, now + duration});
}

typedef struct Poll {
    const Simulator *simulator;
    SimulatorPredicate *predicate;
    void *context;
    Nanoseconds due;
    uint64_t jobs_ended;
} Poll;

/* Looks at the next alarm's time, so that the clock never jumps far past a goal that is reached. */
static bool ask_if_due(void *context)
{
    Poll *poll = context;
    const Simulator *simulator = poll->simulator;
    Nanoseconds next = agenda_next_time(&simulator->agenda);
    if (next < poll->due && simulator->jobs_ended == poll->jobs_ended)
        return false;
    poll->due = next + MIN(PREDICATE_INTERVAL, NO_DEADLINE - next);
    poll->jobs_ended = simulator->jobs_ended;
    return poll->predicate(poll->context);
}

Error *simulator_run_until(Simulator *simulator, Arena *arena, SimulatorPredicate *predicate,
                           void *context, Nanoseconds deadline)
{
    Poll poll = {simulator, predicate, .context = context};
    return pursue(simulator, arena, (Goal){ask_if_due, &poll, deadline});
}

void simulator_halt(Simulator *simulator, const Error *reason)
{
    if (!simulator->violation)
        simulator->violation = error_copy(simulator->arena, reason);
}

bool simulator_has_stalled(const Simulator *simulator)
{
    return simulator->has_stalled;
}

Nanoseconds simulator_now(const Simulator *simulator)
{
    return simulator->agenda.now;
}

Nanoseconds simulator_next_time(const Simulator *simulator)
{
    return agenda_next_time(&simulator->agenda);
}
