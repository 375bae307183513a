#include "sql/parse/join_kind.h"

const JoinTraits join_traits[JOIN_KIND_COUNT] = {
    /* name, shows, keeps unmatched, keeps matched, mirrored */
    [JOIN_INNER] = {"inner", {true, true}, {false, false}, true, JOIN_INNER},
    [JOIN_LEFT] = {"left", {true, true}, {true, false}, true, JOIN_RIGHT},
    [JOIN_RIGHT] = {"right", {true, true}, {false, true}, true, JOIN_LEFT},
    [JOIN_FULL] = {"full", {true, true}, {true, true}, true, JOIN_FULL},
    [JOIN_SEMI] = {"semi", {true, false}, {false, false}, true, JOIN_RIGHT_SEMI},
    [JOIN_ANTI] = {"anti", {true, false}, {true, false}, false, JOIN_RIGHT_ANTI},
    [JOIN_RIGHT_SEMI] = {"right-semi", {false, true}, {false, false}, true, JOIN_SEMI},
    [JOIN_RIGHT_ANTI] = {"right-anti", {false, true}, {false, true}, false, JOIN_ANTI},
    [JOIN_SINGLE] = {"single", {true, true}, {true, false}, true, JOIN_KIND_COUNT},
    [JOIN_FIRST] = {"first", {true, true}, {true, false}, true, JOIN_KIND_COUNT},
};
