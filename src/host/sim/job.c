#include "host/sim/job.h"

#include "host/sim/nemesis.h"

struct Job {
    Arena *arena; /* which holds the job, and its result beyond the life of its node */
    Machine *machine;
    SimulatorTask *task;
    void *argument;
    TAILQ_ENTRY(Job) running;

    bool has_ended;
    bool was_lost;
    Error *result;
};

static void end(Job *job, const Error *result)
{
    Simulator *simulator = job->machine->simulator;
    TAILQ_REMOVE(&simulator->running_jobs, job, running);
    simulator->jobs_ended++;
    job->has_ended = true;
    job->result = error_copy(job->arena, result);
}

static void lose(Job *job)
{
    NodeId node = job->machine->host.node;
    const Error *reason = job->machine->stop_reason;
    job->was_lost = true;
    end(job, reason ? error_new(job->arena, SQLSTATE_CONNECTION_FAILURE, "n%u has stopped: %s",
                                node, reason->message)
                    : error_new(job->arena, SQLSTATE_CONNECTION_FAILURE, "n%u has crashed", node));
}

static void work(void *argument)
{
    Job *job = argument;
    Machine *machine = job->machine;
    Nanoseconds lull = nemesis_lull(machine->simulator);
    if (lull > 0)
        fiber_sleep(machine->runtime, lull);

    const Error *result = job->task(machine->runtime, job->argument);
    if (machine->is_paused)
        fiber_yield(machine->runtime); /* nobody hears from a node that is paused */
    if (machine->is_down)
        return;
    if (!result)
        nemesis_note_progress(machine->simulator);
    end(job, result);
}

Job *simulator_start(Simulator *simulator, NodeId node, uint64_t label, SimulatorTask *task,
                     void *argument)
{
    Arena *arena = arena_create(simulator->heap);
    Job *job = NEW(arena, Job);
    *job = (Job){arena, machine_numbered(simulator, node), .task = task, .argument = argument};
    TAILQ_INSERT_TAIL(&simulator->running_jobs, job, running);
    if (job->machine->is_down)
        lose(job);
    else
        runtime_spawn(job->machine->runtime, label, "task", work, job);
    return job;
}

void jobs_lose(Machine *machine)
{
    Job *next = NULL;
    for (Job *job = TAILQ_FIRST(&machine->simulator->running_jobs); job; job = next) {
        next = TAILQ_NEXT(job, running);
        if (job->machine == machine)
            lose(job);
    }
}

bool job_has_ended(const Job *job)
{
    return job->has_ended;
}

bool job_was_lost(const Job *job)
{
    return job->was_lost;
}

Error *job_collect(Job *job, Arena *arena)
{
    ASSERT(job->has_ended);
    Error *result = error_copy(arena, job->result);
    arena_destroy(job->arena);
    return result;
}
