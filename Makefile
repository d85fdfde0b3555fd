# `make demo` and `make test` install all that they need, on Debian with only Rust and make.

SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# $(call need,TEST,PACKAGES) installs Debian's PACKAGES unless the command TEST succeeds.
# One dead source fails an update, so only the installation decides.
need = @$(1) >/dev/null 2>&1 || { \
	command -v apt-get >/dev/null || { echo "Please install $(2)." >&2; exit 1; }; \
	echo "Installing $(2)"; \
	$(SUDO) apt-get update -qq; \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(2); }

.PHONY: demo test linker python

demo: linker
	cargo run --locked --release -- setup --yes
	cargo run --locked --release --example demo

test: linker
	$(call need,iverilog -V,iverilog)
	cargo run --locked -- setup --yes
	cargo test --locked --workspace

# cargo needs a C linker before it can build `kenyon setup`.
linker:
	$(call need,echo 'int main(void) { return 0; }' | cc -xc -o /dev/null -,gcc libc6-dev)

# For the linters of .ci/run.
python:
	$(call need,python3 -c 'import ensurepip',python3-venv)
