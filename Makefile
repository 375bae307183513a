# make         builds build/orrery; installs nothing
# make run     runs an example
# make test    runs every test
# make lint    checks style, layers, determinism and the specification
# make install, make uninstall [PREFIX=/usr/local] [DESTDIR=]
# make deb     builds a Debian package
# make bench [ROWS='NAME...']    measures Orrery against PostgreSQL
# make coverage [FUZZ='OPTION...']    prints the lines that a campaign reaches
# make fuzz-targets [SECONDS=N] [TARGETS='NAME...']    runs the libFuzzer targets
#
# run, test, lint, deb, bench and fuzz-targets first install any missing Debian packages.
# VARIANT=sanitize, clang, coverage or fuzzer builds in a folder of that name under build/.
# See spec/development.md.

VARIANT ?= $(or $(filter coverage,$(MAKECMDGOALS)),$(if $(filter fuzz-targets,$(MAKECMDGOALS)),fuzzer),release)
MAKEFLAGS += --jobs=$(shell nproc) --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

ifeq ($(VARIANT),release)
  BUILD := build
  CC := gcc
  CFLAGS ?= -O2 -g
  # Or else gcc clears and copies small structures with `rep` instructions, which are slow to start.
  TUNING := $(if $(filter x86_64-%,$(MAKE_HOST)),-mstringop-strategy=libcall)
else ifeq ($(VARIANT),clang)
  BUILD := build/clang
  CC := clang
  CFLAGS ?= -O2 -gdwarf-4
else ifeq ($(VARIANT),sanitize)
  BUILD := build/sanitize
  CC := gcc
  CFLAGS ?= -O1 -g
  SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
else ifeq ($(VARIANT),coverage)
  BUILD := build/coverage
  CC := gcc
  CFLAGS ?= -O2 -g
  LDFLAGS += --coverage
else ifeq ($(VARIANT),fuzzer)
  BUILD := build/fuzzer
  CC := clang
  CFLAGS ?= -O1 -gline-tables-only
  # The checks on pointers take a third of the compiler's time, and the sanitize variant has them.
  SANITIZERS := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all \
      -fno-sanitize=null,alignment,object-size,pointer-overflow -fno-omit-frame-pointer
  # How deep the stack gets depends on where it lies, which would keep a run from repeating.
  SANITIZERS += -fno-sanitize-coverage=stack-depth
else
  $(error VARIANT is release, sanitize, clang, coverage or fuzzer)
endif

# Under the sanitizers a run takes several times as long.
TEST_SEEDS := $(if $(SANITIZERS),1,3)

PREFIX ?= /usr/local
DEB_FOLDER ?= build
GENERATED := build/generated
TZDATA ?= /usr/share/zoneinfo/tzdata.zi

# A fused multiply-add rounds differently, so compilers that use it would disagree on a trace.
LANGUAGE := -std=c17 -ffp-contract=off -D_GNU_SOURCE -DFIU_ENABLE -Isrc -iquote . \
    -isystem $(GENERATED)
WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla

# libpg_query bundles its own protobuf-c, so the system's comes first.
LIBRARIES := -l:libprotobuf-c.a -l:libpg_query.a -l:libboost_context.a -lfiu -lmpfr -lgmp -lpcre2-8 -lcsv -lmd -ljansson -lresolv -lpq -luv -lssl -lcrypto -lidn -lm
# These are internals of libpg_query, which is why tools/packages.txt fixes its version.
PARSER_HOOKS := pg_query__parse_result__get_packed_size pg_query__parse_result__pack errcode
# Symbols are bound once at the start, and not again in each forked run.
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -Wl,-z,now $(PARSER_HOOKS:%=-Wl,--wrap=%)

files_named = $(sort $(shell find $(wildcard src fuzz tools) -name '$(1)'))
C_FILES := $(call files_named,*.c)
TEST_SOURCES := $(filter %_test.c,$(C_FILES))
FIXTURE_SOURCES := $(filter %_fixture.c,$(C_FILES))
TARGET_SOURCES := $(filter-out $(TEST_SOURCES),$(filter fuzz/targets/%,$(C_FILES)))
SOURCES := $(filter-out $(TEST_SOURCES) $(FIXTURE_SOURCES) $(TARGET_SOURCES) src/cli/main.c tools/%,$(C_FILES))
PROTOS := $(sort $(wildcard spec/proto/*.proto))
PROTO_HEADERS := $(PROTOS:spec/proto/%.proto=$(GENERATED)/proto/%.pb-c.h)

OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(PROTOS:spec/proto/%.proto=$(BUILD)/proto/%.o)
ENGINE_OBJECTS := $(filter-out $(addprefix $(BUILD)/,src/host/% src/harness/% src/cli/% fuzz/%),$(OBJECTS))
FIXTURES := $(FIXTURE_SOURCES:%.c=$(BUILD)/%.o)
TARGET_OBJECTS := $(TARGET_SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(TEST_SOURCES:%.c=$(BUILD)/%)
ARCHIVES := $(BUILD)/liborrery.a $(GENERATED)/libdb.a
NODE_POSTGRES := build/drivers/node_modules/.package-lock.json

# Goals

.PHONY: all objects run test install uninstall deb bench coverage fuzz-targets lint clean packages
all: $(BUILD)/orrery
objects: $(OBJECTS) $(FIXTURES) $(GENERATED)/libdb.a

run: $(BUILD)/orrery
	$< test --verbose testdata/examples/tour.test

test: $(BUILD)/orrery $(UNIT_TESTS) $(NODE_POSTGRES)
	@ORRERY=$(abspath $<) TEST_SEEDS=$(TEST_SEEDS) \
	    tools/run_tests.py '$< test testdata --seeds $(TEST_SEEDS) --model --placement' \
	    $(patsubst %,'python3 %',$(wildcard tools/*_test.py)) \
	    $(UNIT_TESTS)

# Through the environment, so that the path may hold any character. Not every shell expands PREFIX=~.
install uninstall: export INSTALL_UNDER = $(DESTDIR)$(if $(filter ~ ~/%,$(firstword $(PREFIX))),$(subst ~,$(HOME),$(PREFIX)),$(PREFIX))
install: $(BUILD)/orrery
	@tools/install/install.sh install "$$INSTALL_UNDER" $<

uninstall:
	@tools/install/install.sh uninstall "$$INSTALL_UNDER"

deb: $(BUILD)/orrery
	@tools/install/deb.sh $< $(DEB_FOLDER)

bench: $(BUILD)/orrery
	@ORRERY=$(abspath $<) PYTHONPATH=tools python3 -m bench $(ROWS) \
	    --corpus '$(or $(CORPUS),../shared/corpus)' $(REPEATS:%=--repeats %)

coverage: $(BUILD)/orrery
	@tools/coverage.py $< $(FUZZ)

fuzz-targets: $(BUILD)/fuzz-target
	@tools/fuzz_targets.sh $< $(or $(SECONDS),0) $(TARGETS)

clean:
	rm -rf build

# Every rule that runs a tool waits for this one, so that it comes first even in a parallel make.
packages:
ifneq ($(filter lint fuzz-targets,$(MAKECMDGOALS)),)
	@tools/packages.sh install lint
else ifneq ($(filter test bench,$(MAKECMDGOALS)),)
	@tools/packages.sh install test
else ifneq ($(filter deb,$(MAKECMDGOALS)),)
	@tools/packages.sh install deb
else ifneq ($(filter run,$(MAKECMDGOALS)),)
	@tools/packages.sh install build
else
	@tools/packages.sh check build
endif

# Building

ifeq ($(VARIANT),coverage)
$(filter $(BUILD)/src/%,$(ENGINE_OBJECTS)): CFLAGS := -Og --coverage -Wno-maybe-uninitialized
endif

$(BUILD)/orrery: $(BUILD)/src/cli/main.o $(ARCHIVES)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(BUILD)/%_test: $(BUILD)/%_test.o $(BUILD)/libfixtures.a $(ARCHIVES)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/fuzz-target: $(TARGET_OBJECTS) $(ARCHIVES)
	@echo "  LINK $@"
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

$(BUILD)/fuzz/targets/%_test: $(BUILD)/fuzz/targets/%_test.o $(filter-out %/libfuzzer.o,$(TARGET_OBJECTS)) \
    $(BUILD)/libfixtures.a $(ARCHIVES)
	@echo "  LINK $@"
	@$(LINK) -o $@ $^ $(LIBRARIES) -lcmocka

$(BUILD)/liborrery.a: $(OBJECTS)
$(BUILD)/libfixtures.a: $(FIXTURES)
$(BUILD)/liborrery.a $(BUILD)/libfixtures.a: | packages
	@rm -f $@
	@ar qcs $@ $^

$(BUILD)/%.o: %.c | packages $(PROTO_HEADERS)
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(TUNING) -fno-plt $(SANITIZERS) -MD -MP -c -o $@ $<

$(BUILD)/proto/%.o: $(GENERATED)/proto/%.pb-c.c | $(PROTO_HEADERS)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CFLAGS) $(TUNING) -fno-plt $(SANITIZERS) -MD -MP -c -o $@ $<

$(GENERATED)/proto/%.pb-c.c $(GENERATED)/proto/%.pb-c.h: spec/proto/%.proto | packages
	@mkdir -p $(@D)
	@echo "  PROTOC $<"
	@protoc-c --proto_path=spec --c_out=$(GENERATED) $<

# Touched only if they change, so that editing prose rebuilds nothing.
$(BUILD)/src/harness/conform/clauses.o: $(GENERATED)/clauses.inc
$(BUILD)/src/harness/script/glossary.o: $(GENERATED)/glossary.inc
$(GENERATED)/glossary.inc $(GENERATED)/clauses.inc: $(GENERATED)/%.inc: tools/%.awk \
    $(sort $(wildcard spec/*.md)) | packages
	@mkdir -p $(@D)
	@awk -f $^ >$@.new
	@cmp -s $@.new $@ || cp $@.new $@

$(BUILD)/src/sql/types/time_zone_database.o: $(GENERATED)/time_zones.inc
$(GENERATED)/time_zones.inc: tools/time_zones.awk $(wildcard $(TZDATA)) | packages
	@mkdir -p $(@D)
	@echo "  AWK $@"
	@awk -f $< $(TZDATA) >$@

# The sources of replay's page, as the bytes of C strings. The scripts share one scope, in this order.
PAGE := src/harness/trace/page
PAGE_SCRIPTS := $(addprefix $(PAGE)/,trace.js timeline.js plan.js panels.js controls.js)
PAGE_PARTS := $(addprefix $(GENERATED)/page.,html.inc css.inc js.inc)
$(BUILD)/$(PAGE).o: $(PAGE_PARTS)
$(GENERATED)/page.html.inc: $(PAGE)/page.html
$(GENERATED)/page.css.inc: $(PAGE)/page.css
$(GENERATED)/page.js.inc: $(PAGE_SCRIPTS)
$(PAGE_PARTS): | packages
	@mkdir -p $(@D)
	@{ od -An -v -td1 $^ | sed 's/[0-9]\b/&,/g'; echo 0; } >$@

# Berkeley DB, with its calls to the operating system redirected to the node's host.
$(GENERATED)/libdb.a: src/kv/store/redirected_symbols.txt | packages
	@mkdir -p $(@D)
	@echo "  OBJCOPY $@"
	@objcopy $$(awk '/^#/ { next } { print "--redefine-sym", $$1 "=" $$2 } \
	    $$3 == "weak" { print "--weaken-symbol", $$2 }' $<) \
	    "$$($(CC) -print-file-name=libdb-5.3.a)" $@

# Debian's node-pg works only with Debian's Node.js, so the driver comes from npm.
$(NODE_POSTGRES): tools/drivers/package.json tools/drivers/package-lock.json | packages
	@mkdir -p build/drivers
	@echo "  NPM $<"
	@cp $^ build/drivers
	@npm ci --prefix build/drivers --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel error >/dev/null

-include $(C_FILES:%.c=$(BUILD)/%.d) $(PROTOS:spec/proto/%.proto=$(BUILD)/proto/%.d)

# Linting

CHECKS := $(addprefix lint-,format layers spec shell python page drivers symbols tidy self)
PYTHON_FILES = $(call files_named,*.py)

.PHONY: $(CHECKS)
lint: $(CHECKS)
$(CHECKS): | packages

lint-format:
	@clang-format --dry-run --Werror $(C_FILES) $(call files_named,*.h)

lint-layers:
	@tools/lint/layers.py

lint-spec:
	@tools/lint/spec.py

lint-shell:
	@shellcheck .ci/run $(call files_named,*.sh)

lint-python:
	@flake8 $(PYTHON_FILES)
	@mypy --strict --no-error-summary --cache-dir=build/mypy $(filter-out %_test.py,$(PYTHON_FILES))

lint-page:
	@tsc --noEmit --allowJs --checkJs --strict --noUnusedLocals --skipLibCheck --target es2020 \
	    --lib es2020,dom,dom.iterable --typeRoots $(PAGE) $(PAGE_SCRIPTS)

lint-drivers:
	@javac -Xlint:all,-path -Werror -cp /usr/share/java/postgresql.jar -d build/drivers/classes tools/drivers/*.java
	@node --check tools/drivers/with_node.js

lint-symbols: $(ENGINE_OBJECTS)
	@tools/lint/symbols.py $^

lint-tidy: $(C_FILES:%.c=$(BUILD)/%.tidy)

# The object file stands for the source and every header that it includes.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@echo "  TIDY $<"
	@clang-tidy --quiet $< -- $(LANGUAGE) -fno-caret-diagnostics
	@touch $@

lint-self:
	@tools/run_tests.py 'python3 tools/lint/lint_test.py'
