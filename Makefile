# `make demo` and `make test` install all that they need, on Debian with only Rust and make.

TARGET := $(or $(CARGO_TARGET_DIR),target)
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# $(call need,TEST,PACKAGES) installs Debian's PACKAGES unless the command TEST succeeds.
# One dead source fails an update, so only the installation decides.
need = @$(1) >/dev/null 2>&1 || { \
	command -v apt-get >/dev/null || { echo "Please install $(2)." >&2; exit 1; }; \
	echo "Installing $(2)"; \
	$(SUDO) apt-get update -qq; \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(2); }

# FuseSoC, cocotb and its bus masters, which the tests run on generated cores.
CLIENTS := target/clients

.PHONY: demo test tools linker python

demo: linker
	cargo build --locked --release --bin kenyon --example demo
	$(TARGET)/release/kenyon setup --yes
	$(TARGET)/release/examples/demo

test: tools $(CLIENTS)/installed
	cargo test --locked --workspace --all-features

tools: linker
	$(call need,iverilog -V,iverilog)
	$(call need,command -v icebox_vlog,fpga-icestorm)
	$(call need,z3 -version,z3)
	cargo test --locked --workspace --all-features --no-run
	$(TARGET)/debug/kenyon setup --yes

# Checks that take too long for `make test`: see docs/verification.md.
.PHONY: random-designs netlists mutants
random-designs: tools
	cargo test --locked --workspace --all-features --test hardware -- --ignored random::

netlists: tools
	cargo test --locked --workspace --all-features --test hardware -- --ignored netlist::

mutants: tools
	for design in tests/mutants/*/; do $(TARGET)/debug/kenyon mutate $$design --seed 2 || exit; done

# Search and resonator sweeps beside their peers. The peers' kernels for other number types are left
# out, which shortens their build and changes no Hamming kernel.
UNUSED_KERNELS := $(patsubst %,NK_TARGET_%=0,GENOA SAPPHIRE SAPPHIREAMX GRANITEAMX DIAMOND TURIN ALDER SIERRA) \
	$(patsubst %,SIMSIMD_TARGET_%=0,GENOA SAPPHIRE TURIN SIERRA)

.PHONY: bench-search
bench-search: linker python
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet --disable-pip-version-check faiss-cpu==1.16.1 torch-hd==5.8.4
	$(UNUSED_KERNELS) cargo build --quiet --release \
		--manifest-path benchmarks/search/Cargo.toml --target-dir target/benchmarks
	target/peers/bin/python benchmarks/search.py target/benchmarks/release

.PHONY: bench-classifier
bench-classifier: linker python
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet --disable-pip-version-check torch-hd==5.8.4
	target/peers/bin/python benchmarks/classifier.py

# FlyHash asks for numpy 1, but runs on numpy 2, whose partitioning is faster.
.PHONY: bench-fly
bench-fly: linker python
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet --disable-pip-version-check numpy==2.4.6 scipy==1.17.1
	target/peers/bin/pip install --quiet --disable-pip-version-check --no-deps FlyHash==1.1.1
	OMP_NUM_THREADS=1 target/peers/bin/python benchmarks/fly.py

# The phasor resonator's sweep beside numpy's.
.PHONY: bench-phasors
bench-phasors: linker python
	python3 -m venv target/peers
	target/peers/bin/pip install --quiet --disable-pip-version-check numpy
	cargo build --quiet --locked --release
	target/peers/bin/python benchmarks/phasors.py target/release/kenyon

# cargo needs a C linker before it can build `kenyon setup`.
linker:
	$(call need,echo 'int main(void) { return 0; }' | cc -xc -o /dev/null -,gcc libc6-dev)

$(CLIENTS)/installed: integration/tests/requirements.txt | python
	python3 -m venv --clear $(CLIENTS)
	$(CLIENTS)/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	$(call need,$(CLIENTS)/bin/find_libpython,libpython3-dev)
	touch $@

# For those, and for the linters of .ci/run.
python:
	$(call need,python3 -c 'import ensurepip',python3-venv)
