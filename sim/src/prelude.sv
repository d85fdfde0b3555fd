// Read before a design, so that its memories load through the shim.
import "DPI-C" function string kenyon_memory_path(input string name);
`define KENYON_MEMORY_FILE(name) kenyon_memory_path(name)
