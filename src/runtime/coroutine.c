#include "runtime/coroutine.h"

#include <sanitizer/asan_interface.h>

/* Boost.Context's assembly routines, which its headers declare for C++ only. */
typedef struct Transfer {
    void *context; /* of the side that jumped */
    void *data;
} Transfer;

Transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t stack_size, void (*enter)(Transfer));

/* The sanitizer must be told of each change of stack, before and after. */
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define BEFORE_SWITCH __sanitizer_start_switch_fiber
#define AFTER_SWITCH __sanitizer_finish_switch_fiber
#else
#define BEFORE_SWITCH(saved_frames, stack, size) (void)(saved_frames)
#define AFTER_SWITCH(saved_frames, old_stack, old_size) (void)(saved_frames)
#endif

static void enter(Transfer transfer)
{
    Coroutine *coroutine = transfer.data;
    AFTER_SWITCH(NULL, &coroutine->resumer_stack, &coroutine->resumer_stack_size);
    coroutine->resumed_from = transfer.context;

    coroutine->function(coroutine->argument);

    coroutine->has_returned = true;
    BEFORE_SWITCH(NULL, coroutine->resumer_stack, coroutine->resumer_stack_size);
    jump_fcontext(coroutine->resumed_from, NULL);
    UNREACHABLE();
}

void coroutine_prepare(Coroutine *coroutine, Mapping stack, FiberFunction *function, void *argument)
{
    *coroutine = (Coroutine){
        .function = function,
        .argument = argument,
        .stack = stack,
        .suspended_at = make_fcontext(stack.start + stack.size, stack.size, enter),
    };
}

void coroutine_resume(Coroutine *coroutine)
{
    ASSERT(!coroutine->has_returned);
    void *saved_frames = NULL;
    BEFORE_SWITCH(&saved_frames, coroutine->stack.start, coroutine->stack.size);
    coroutine->suspended_at = jump_fcontext(coroutine->suspended_at, coroutine).context;
    AFTER_SWITCH(saved_frames, NULL, NULL);
}

void coroutine_suspend(Coroutine *coroutine)
{
    void *saved_frames = NULL;
    BEFORE_SWITCH(&saved_frames, coroutine->resumer_stack, coroutine->resumer_stack_size);
    coroutine->resumed_from = jump_fcontext(coroutine->resumed_from, NULL).context;
    AFTER_SWITCH(saved_frames, &coroutine->resumer_stack, &coroutine->resumer_stack_size);
}

Mapping coroutine_discard(Coroutine *coroutine)
{
    /* Frames that never returned leave the guards between their variables poisoned. */
    Mapping stack = coroutine->stack;
    uint8_t *deepest = coroutine->suspended_at;
    ASAN_UNPOISON_MEMORY_REGION(deepest, (size_t)(stack.start + stack.size - deepest));
    return stack;
}
