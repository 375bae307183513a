/* The file that the shrinker is working on, and all those that it has worked on. */
#pragma once

#include "fuzz/shrink/proposals.h"
#include "fuzz/shrink/soundness.h"

enum {
    MOST_CLIMBS = 20,
};

typedef struct Milestone {
    Bytes text;
    Evidence *evidence;
    double guess; /* at its share of seeds, from the file that it was made of */
    bool has_seeded_faults;
} Milestone;

typedef struct Search {
    Lab lab;
    Freedom freedom;
    const Sketch *original; /* after it has been cut and loosened */
    bool has_control;       /* the original passes when it is becalmed, as then must its heirs */

    Arena *current_arena;
    const Candidate *current;
    size_t current_milestone;
    LIST(Milestone) milestones;
    size_t first_milestone; /* that may be handed back; earlier ones have yet to be loosened */
    const Evidence *announced;

    const Evidence
        *tried_in_vain[MOST_CLIMBS]; /* the file on which each climb last gained nothing */
    unsigned persistence;
    size_t checkpoint; /* the milestone before fine reduction, which may have cost it its share */
    bool is_careful;   /* no edit is kept merely because some seed still fails */

    double bar;         /* the share of seeds that an edit should keep */
    size_t least_gain;  /* in bytes, of the edits that are being tried */
    size_t quick_seeds; /* that an edit must fail under, while the bar is at the top */
} Search;

/* Wants none of the edits yet. */
Proposals search_proposals(const Search *search, Arena *arena);

/* NULL if the edit of the current sketch is malformed, or may not be sound. */
Candidate *search_admit(Search *search, Arena *arena, const Sketch *sketch);

/* Makes it current, unless it has no witness or a last check shows it to be unsound. */
bool search_adopt(Search *search, const Candidate *candidate);

void search_return_to(Search *search, size_t milestone);

/* Sets `has_control` by the current file. */
void search_set_control(Search *search);

/* The milestone to hand back if the search ended now. */
size_t search_best(const Search *search);

Shrunk search_result(const Search *search, Arena *arena, size_t milestone);

/* Tells the caller if there is a new best file. */
void search_announce(Search *search);

/* Tells the caller what has been done, and how the current file stands. */
void search_report(const Search *search, const char *step);

bool search_runs_are_cheap(const Search *search);

/* How many seeds make a file robust. There are fewer where runs are dear. */
size_t search_proof_size(const Search *search);

/* Whether it fails under all the seeds of a proof, or all but one in a hundred. Runs what that
 * takes. */
bool search_prove(Search *search, const Candidate *candidate);

/* Measures the current file, and sets the bar to its share. Returns whether it is robust. */
bool search_take_stock(Search *search);

bool search_is_at_top(const Search *search);
