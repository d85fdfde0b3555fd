// A C interface to a Verilated module. `ports.h` lists its ports as KENYON_PORTS(X).

#include <memory>
#include <string>

#include "Vtop.h"
#include "ports.h"
#include "verilated.h"

#if KENYON_FST
#include "verilated_fst_c.h"
using Waveform = VerilatedFstC;
#elif VM_TRACE
#include "verilated_vcd_c.h"
using Waveform = VerilatedVcdC;
#endif

namespace {

struct Simulation {
  VerilatedContext context;
  std::unique_ptr<Vtop> top;
#if VM_TRACE
  Waveform waveform;
#endif

  void evaluate() {
    top->eval();
#if VM_TRACE
    if (waveform.isOpen()) waveform.dump(context.time());
    context.timeInc(5);
#endif
  }
};

thread_local std::string memory_folder;

}  // namespace

extern "C" {

// Called from Verilog: memories load from the cache, whatever the working folder is.
const char* kenyon_memory_path(const char* name) {
  thread_local std::string path;
  path = memory_folder + "/" + name;
  return path.c_str();
}

// Every register and memory starts with random bits from `seed`.
void* kenyon_open(int seed, const char* folder, const char* waveform_path) {
  auto* simulation = new Simulation;
  memory_folder = folder;
  Verilated::threadContextp(&simulation->context);
  simulation->context.threads(1);
  simulation->context.randReset(2);
  simulation->context.randSeed(seed);
  simulation->context.traceEverOn(VM_TRACE);
  simulation->top = std::make_unique<Vtop>(&simulation->context);
#if VM_TRACE
  simulation->top->trace(&simulation->waveform, 99);
  simulation->waveform.open(waveform_path);
#endif
  simulation->top->clk = 0;
  simulation->top->eval();
  return simulation;
}

// Fills `pins` with where each port's bits are kept, least significant byte first.
void kenyon_pins(void* handle, void** pins) {
  Vtop& top = *static_cast<Simulation*>(handle)->top;
#define KENYON_PIN(name) *pins++ = &top.name;
  KENYON_PORTS(KENYON_PIN)
}

void kenyon_set_clock(void* handle, unsigned char level) {
  auto* simulation = static_cast<Simulation*>(handle);
  Verilated::threadContextp(&simulation->context);
  simulation->top->clk = level;
  simulation->evaluate();
}

void kenyon_close(void* handle) {
  auto* simulation = static_cast<Simulation*>(handle);
  Verilated::threadContextp(&simulation->context);
  simulation->top->final();
#if VM_TRACE
  simulation->waveform.close();
#endif
  delete simulation;
}
}
