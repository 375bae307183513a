# make         builds build/orrery; installs nothing
# make run     runs an example
# make test    runs the unit tests and the golden files
#
# VARIANT=sanitize or VARIANT=clang does the same in build/sanitize or build/clang.

VARIANT ?= release
MAKEFLAGS += --jobs=$(shell nproc) --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

ifeq ($(VARIANT),release)
  BUILD := build
  CC := gcc
  CFLAGS ?= -O2 -g
else ifeq ($(VARIANT),clang)
  BUILD := build/clang
  CC := clang
  CFLAGS ?= -O2 -gdwarf-4
else ifeq ($(VARIANT),sanitize)
  BUILD := build/sanitize
  CC := gcc
  CFLAGS ?= -O1 -g
  SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
else
  $(error VARIANT is release, sanitize or clang)
endif

GENERATED := build/generated

# A fused multiply-add rounds differently, so compilers that use it would disagree on a trace.
LANGUAGE := -std=c17 -ffp-contract=off -D_GNU_SOURCE -DFIU_ENABLE -Isrc -isystem $(GENERATED)
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla

# libpg_query bundles its own protobuf-c and xxHash, so the system's come first.
LIBRARIES := -lprotobuf-c -lxxhash -l:libpg_query.a -l:libboost_context.a -lfiu -lgmp -lcsv -lmd -lm
PARSER_HOOKS := pg_query__parse_result__get_packed_size pg_query__parse_result__pack errcode
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) $(PARSER_HOOKS:%=-Wl,--wrap=%)

C_FILES := $(sort $(shell find src tools -name '*.c'))
TEST_SOURCES := $(filter %_test.c,$(C_FILES))
FIXTURE_SOURCES := $(filter %_fixture.c,$(C_FILES))
SOURCES := $(filter-out $(TEST_SOURCES) $(FIXTURE_SOURCES) src/cli/main.c tools/%,$(C_FILES))
PROTOS := $(sort $(wildcard spec/proto/*.proto))
PROTO_HEADERS := $(PROTOS:spec/proto/%.proto=$(GENERATED)/proto/%.pb-c.h)

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(PROTOS:spec/proto/%.proto=$(BUILD)/proto/%.o)
FIXTURES := $(FIXTURE_SOURCES:%.c=$(BUILD)/%.o)
TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
ENGINE := $(BUILD)/liborrery.a $(GENERATED)/libdb.a

.PHONY: all objects clean
all: $(BUILD)/orrery
objects: $(OBJECTS) $(FIXTURES) $(GENERATED)/libdb.a

clean:
	rm -rf build

$(BUILD)/orrery: $(BUILD)/src/cli/main.o $(ENGINE)
	$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/%_test: $(BUILD)/%_test.o $(BUILD)/libfixtures.a $(ENGINE)
	$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/liborrery.a: $(OBJECTS)
$(BUILD)/libfixtures.a: $(FIXTURES)
$(BUILD)/liborrery.a $(BUILD)/libfixtures.a:
	@rm -f $@
	@ar qcs $@ $^

$(BUILD)/%.o: %.c | $(PROTO_HEADERS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -MD -MP -c -o $@ $<

$(BUILD)/proto/%.o: $(GENERATED)/proto/%.pb-c.c | $(PROTO_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CFLAGS) $(SANITIZERS) -MD -MP -c -o $@ $<

$(GENERATED)/proto/%.pb-c.c $(GENERATED)/proto/%.pb-c.h: spec/proto/%.proto
	@mkdir -p $(@D)
	@echo "  PROTOC $<"
	@protoc-c --proto_path=spec --c_out=$(GENERATED) $<

# Berkeley DB, with its calls to the operating system redirected to the node's host.
$(GENERATED)/libdb.a: src/kv/store/redirected_symbols.txt
	@mkdir -p $(@D)
	objcopy --redefine-syms=$< "$$($(CC) -print-file-name=libdb-5.3.a)" $@

-include $(C_FILES:%.c=$(BUILD)/%.d) $(PROTOS:spec/proto/%.proto=$(BUILD)/proto/%.d)
