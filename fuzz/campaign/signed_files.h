/* The test files in directories of failures, each with the signature that it stands for. */
#pragma once

#include "harness/script/signature.h"

typedef struct SignedFile {
    const char *path;
    Bytes contents;
    const char *signature;
    bool is_saved; /* by Orrery, as a failure */
} SignedFile;

typedef LIST(SignedFile) SignedFileList;

/* Every *.test under the directories, which may hold none. */
Error *signed_files_read(Arena *arena, TextList directories, SignedFileList *files);

/* The smallest that has the signature, or NULL. */
const SignedFile *signed_files_find(SignedFileList files, const char *signature);
